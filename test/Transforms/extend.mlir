// RUN: kabi-opt %s --kabi-extend-arguments --remarks-filter=kabi 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=kabi | FileCheck %s --check-prefix=KERNEL
// RUN: kabi-compile %s --chip=gfx942 --abi=pack --host-extension -o %t.hsaco
// RUN: llvm-readelf --notes %t.hsaco | FileCheck %s --check-prefix=HOST
// RUN: not kabi-compile %s --chip=gfx942 --host-extension -o %t.hsaco 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ERROR

// CHECK: kabi.extended sext 1
// CHECK: kabi.extended zext 2
// CHECK: %[[STEP:.*]] = kabi.extended sext 3
// CHECK: llvm.sext %[[STEP]] : i32 to i64
// CHECK: kabi.read 4[0] : i8
// CHECK: kabi.read 5[0] : vector<2xi8>

// REMARK: argument 4 ('either') keeps its size
// REMARK-NOT: remark

// KERNEL-DAG: size 1 align 1 = arg 1[0] preloaded
// KERNEL-DAG: size 1 align 1 = arg 2[0] preloaded
// KERNEL-DAG: size 2 align 2 = arg 3[0] preloaded

// HOST: .kabi.extension: sign
// HOST-NEXT: .name: bias
// HOST: .size: 4
// HOST: .kabi.extension: zero
// HOST-NEXT: .name: flag
// HOST: .size: 4
// HOST: .kabi.extension: sign
// HOST-NEXT: .name: step
// HOST: .size: 4
// HOST-NOT: .kabi.extension

// ERROR: error: host extension changes argument sizes, so it needs the 'pack' ABI, not 'preserve'

gpu.module @kernels {
  kabi.kernel @k(!llvm.ptr, bias: i8 {llvm.signext}, flag: i1 {llvm.zeroext}, step: i16,
                 either: i8, pair: vector<2xi8>, whole: i32 {llvm.signext}) {
    %out = kabi.arg 0 : !llvm.ptr
    %bias = kabi.arg 1 : i8
    %flag = kabi.arg 2 : i1
    %step = kabi.arg 3 : i16
    %either = kabi.arg 4 : i8
    %pair = kabi.arg 5 : vector<2xi8>
    %whole = kabi.arg 6 : i32
    %wide = llvm.sext %step : i16 to i64
    %signed = llvm.sext %either : i8 to i32
    %unsigned = llvm.zext %either : i8 to i32
    llvm.store volatile %bias, %out : i8, !llvm.ptr
    llvm.store volatile %flag, %out : i1, !llvm.ptr
    llvm.store volatile %wide, %out : i64, !llvm.ptr
    llvm.store volatile %signed, %out : i32, !llvm.ptr
    llvm.store volatile %unsigned, %out : i32, !llvm.ptr
    llvm.store volatile %pair, %out : vector<2xi8>, !llvm.ptr
    llvm.store volatile %whole, %out : i32, !llvm.ptr
    kabi.return
  }
}
