; Names stay text in every output.

; RUN: llc -mcpu=gfx942 -filetype=obj %s -o %t
; RUN: kabi-inspect %t | FileCheck %s --check-prefix=TEXT --strict-whitespace
; RUN: kabi-inspect %t --html | FileCheck %s --check-prefix=HTML --implicit-check-not='<img'
; RUN: kabi-inspect %t --json | %python -m json.tool | FileCheck %s --check-prefix=JSON

target triple = "amdgcn-amd-amdhsa"

; TEXT: {{^}}<img src=x>\x1b[2J\x9b{{$}}
; TEXT: 0  [名前          ][größ"><img>   ][名]....
; HTML: &lt;img src=x&gt;\x1b[2J\x9b</h2>
; HTML: title="größ&quot;&gt;&lt;img&gt;: 4 bytes at 4
; JSON: "name": "<img src=x>\u001b[2J\u009b",
define amdgpu_kernel void @"<img src=x>\1B[2J\C2\9B"(i32 %"名前", i32 %"größ\22><img>", i8 %"名字") {
  ret void
}

; Each type has the one before it twice, so this would demangle to 2^35 of them.
; TEXT: {{^}}_Z1f1AIiiES_IS0_S0_E
define amdgpu_kernel void @_Z1f1AIiiES_IS0_S0_ES_IS1_S1_ES_IS2_S2_ES_IS3_S3_ES_IS4_S4_ES_IS5_S5_ES_IS6_S6_ES_IS7_S7_ES_IS8_S8_ES_IS9_S9_ES_ISA_SA_ES_ISB_SB_ES_ISC_SC_ES_ISD_SD_ES_ISE_SE_ES_ISF_SF_ES_ISG_SG_ES_ISH_SH_ES_ISI_SI_ES_ISJ_SJ_ES_ISK_SK_ES_ISL_SL_ES_ISM_SM_ES_ISN_SN_ES_ISO_SO_ES_ISP_SP_ES_ISQ_SQ_ES_ISR_SR_ES_ISS_SS_ES_IST_ST_ES_ISU_SU_ES_ISV_SV_ES_ISW_SW_ES_ISX_SX_ES_ISY_SY_E() {
  ret void
}
