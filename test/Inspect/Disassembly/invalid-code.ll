; Encodings on which LLVM's decoder would crash are counted, not decoded.

; A buffer access with a literal offset.
; RUN: sed 's/WORDS/0xe110b302, 0xff002a21, 0, 0xbf810000/' %s | llc -mcpu=gfx942 -filetype=obj | \
; RUN:   kabi-inspect - | FileCheck %s --check-prefix=ANY
; A matrix product of a constant.
; RUN: sed 's/WORDS/0xd3ad00a7, 0x81b008f8/' %s | llc -mcpu=gfx950 -filetype=obj | \
; RUN:   kabi-inspect - | FileCheck %s --check-prefix=ANY
; ANY: instructions {{[0-9]+}}

; A move whose literal is past the end of the code.
; RUN: sed 's/WORDS/0xbe8000ff/' %s | llc -mcpu=gfx942 -filetype=obj | kabi-inspect - | FileCheck %s
; A barrier with a literal.
; RUN: sed 's/WORDS/0xbe9f4fff, 0xbfb00000/' %s | llc -mcpu=gfx1250 -filetype=obj | kabi-inspect - | FileCheck %s
; CHECK: 1 word of the code did not decode

; LLVM has no decoder for this chip, but the layout needs none.
; RUN: sed 's/WORDS/0/' %s | llc -mcpu=gfx700 -filetype=obj | kabi-inspect --json - | FileCheck %s --check-prefix=OLD
; OLD: "kernarg_size": 256,
; OLD: "kernarg_loads": null,

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @invalid() {
  call void asm sideeffect ".long WORDS", ""()
  unreachable
}
