; RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=llvm | FileCheck %s
; RUN: kabi-compile %s --chip=gfx942 --abi=pack -o %t.hsaco
; RUN: llvm-dwarfdump --verify %t.hsaco
; RUN: llvm-dwarfdump --debug-info %t.hsaco | FileCheck %s --check-prefix=DWARF
; RUN: llvm-nm -D %t.hsaco | FileCheck %s --check-prefix=SYMBOLS

; RUN: kabi-compile %s --chip=gfx942 --emit=asm | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o %t.o

; The raised form is whole: stored and read again, it gives the same object.
; RUN: kabi-compile %s --chip=gfx942 --emit=raised -o %t.mlir
; RUN: kabi-opt %t.mlir --emit-bytecode -o %t.mlirbc
; RUN: kabi-compile %t.mlirbc --abi=pack -o %t.again.hsaco
; RUN: cmp %t.hsaco %t.again.hsaco

; CHECK: module asm "; kept"
; CHECK: @counter = {{.*}}externally_initialized global i32 7
; CHECK: @k.packed.lowered(ptr addrspace(1) inreg noalias {{.*}} !dbg
; CHECK: #dbg_value(i{{16|32}} %
; CHECK: load i32, {{.*}} !range {{.*}} !nontemporal
; CHECK: @llvm.read_register.i64
; CHECK: asm sideeffect "s_nop 3"
; CHECK: atomicrmw fadd {{.*}} !amdgpu.no.fine.grained.memory
; CHECK: store {{.*}} !dbg {{.*}} !tbaa
; CHECK: "amdgpu-waves-per-eu"="2"

; DWARF: DW_AT_name ("k")
; DWARF: DW_AT_name ("x")

; SYMBOLS: counter
; SYMBOLS: k.packed.kd

target triple = "amdgcn-amd-amdhsa"
module asm "; kept"

@counter = protected addrspace(1) externally_initialized global i32 7

define amdgpu_kernel void @k(ptr addrspace(1) noalias %p, ptr addrspace(4) byref({i64, float}) %s, i16 %narrow) #0 !dbg !4 {
    #dbg_value(i16 %narrow, !12, !DIExpression(), !7)
  %wide = sext i16 %narrow to i32
  store volatile i32 %wide, ptr addrspace(1) %p
  %at = getelementptr i8, ptr addrspace(4) %s, i64 8
  %x = load float, ptr addrspace(4) %at, !dbg !7
    #dbg_value(float %x, !8, !DIExpression(), !7)
  %i = load i32, ptr addrspace(1) @counter, !range !{i32 0, i32 9}, !nontemporal !{i32 1}
  %exec = call i64 @llvm.read_register.i64(metadata !{!"exec"}) convergent
  call void asm sideeffect "s_nop 3", ""()
  %q = getelementptr float, ptr addrspace(1) %p, i32 %i
  %old = atomicrmw fadd ptr addrspace(1) %q, float %x monotonic, !amdgpu.no.fine.grained.memory !{}
  store i64 %exec, ptr addrspace(1) %p, !tbaa !10, !dbg !7
  ret void
}

attributes #0 = { "amdgpu-waves-per-eu"="2" }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "k.c", directory: "/")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "k", file: !2, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !1, retainedNodes: !{!8})
!5 = !DISubroutineType(types: !{null})
!7 = !DILocation(line: 2, scope: !4)
!8 = !DILocalVariable(name: "x", scope: !4, file: !2, type: !9)
!9 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!12 = !DILocalVariable(name: "narrow", scope: !4, file: !2, type: !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed))
!10 = !{!11, !11, i64 0}
!11 = !{!"long", !{!"root"}, i64 0}
