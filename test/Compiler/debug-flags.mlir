// Each tool counts, logs and prints the IR, and is silent unless asked to.
// RUN: kabi-compile %s -o %t.plain 2>&1 | count 0

// RUN: kabi-compile %s -o %t --mlir-pass-statistics 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: kabi-run %s --check --mlir-pass-statistics 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: kabi-opt %s --kabi-lower-to-hsaco -o /dev/null --mlir-pass-statistics 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: kabi-compile %s -o %t --mlir-pass-statistics=false 2>&1 | count 0
// COUNT-DAG: {{ }}1 kabi-assign-layout {{ *}}- Kernels laid out
// COUNT-DAG: {{ }}1 kabi-extend-arguments {{ *}}- Reads of narrow integers extended
// COUNT-DAG: {{ }}1 kabi-promote-pointers {{ *}}- Reads of pointers promoted
// COUNT-DAG: {{ }}1 kabi-resolve-implicit-arguments {{ *}}- Sizes and loads raised
// COUNT-DAG: {{ }}1 kabi-split-arguments {{ *}}- Reads narrowed

// RUN: kabi-compile %s -o %t --log-decisions 2>&1 | FileCheck %s --check-prefix=LOG
// RUN: kabi-run %s --check --log-decisions 2>&1 | FileCheck %s --check-prefix=LOG
// RUN: kabi-opt %s --kabi-lower-to-hsaco -o /dev/null --log-decisions 2>&1 | FileCheck %s --check-prefix=LOG
// LOG: [kabi] @k: replaced kabi.arg at loc({{.*}}debug-flags.mlir
// LOG: [kabi] @k: declined at loc({{.*}}): both halves are used
// LOG: [kabi] @k: uses group_size_x; gets #kabi.layout<pack, size 16,

// RUN: kabi-compile %s -o %t --mlir-print-ir-after-all 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: kabi-run %s --check --mlir-print-ir-after-all 2>&1 | FileCheck %s --check-prefix=ALL
// ALL: IR Dump After {{.*}}(kabi-attach-target)
// ALL: IR Dump After {{.*}}(kabi-assign-layout)
// ALL-NEXT: gpu.module
// ALL-NEXT: kabi.kernel @k({{.*}}) layout <pack

// RUN: kabi-compile %s -o %t --mlir-print-ir-before=kabi-assign-layout 2>&1 | \
// RUN:   FileCheck %s --check-prefix=ONE --implicit-check-not='IR Dump'
// ONE: IR Dump Before {{.*}}(kabi-assign-layout)

// RUN: not kabi-compile %s -o %t --mlir-print-ir-before=nothing 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: Cannot find option named 'nothing'

// Looking changes nothing.
// RUN: kabi-compile %s -o %t --mlir-pass-statistics --log-decisions --mlir-print-ir-after-all \
// RUN:   --mlir-print-ir-module-scope --threads=1 2> /dev/null
// RUN: cmp %t.plain %t

gpu.module @kernels [#kabi.target<chip = "gfx942", abi = pack>] {
  gpu.func @k(%out: !llvm.ptr, %wide: i64, %narrow: i8) kernel {
    %low = llvm.trunc %wide : i64 to i32
    %extended = llvm.sext %narrow : i8 to i32
    %threads = gpu.block_dim x
    %size = arith.index_cast %threads : index to i32
    %sum = llvm.add %low, %extended : i32
    %all = llvm.add %sum, %size : i32
    llvm.store %all, %out : i32, !llvm.ptr
    gpu.return
  }
}
