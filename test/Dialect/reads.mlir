// RUN: %round-trip

!job = !llvm.struct<(i32, array<4 x array<2 x f32>>)>

gpu.module @m {
  // Results take the names of their arguments.
  kabi.kernel @k(count: index, job: byref !job, "1 odd name": i8, memref<?xf32>) {
    // CHECK: %count = kabi.arg 0 : index
    %0 = kabi.arg 0 : index
    // CHECK: %_1_odd_name = kabi.arg 2 {test.a} : i8
    %1 = kabi.arg 2 {test.a} : i8
    // CHECK: %job = kabi.byref 1 : [[REF:!kabi.ref<!llvm.struct<\(i32, array<4 x array<2 x f32>>\)>>]]
    %2 = kabi.byref 1 : !kabi.ref<!job>

    // CHECK: kabi.field %job[0] : [[REF]] -> i32
    %3 = kabi.field %2[0] : !kabi.ref<!job> -> i32
    // CHECK: kabi.field %job[1, %count : index, %_1_odd_name : i8] : [[REF]] -> f32
    %4 = kabi.field %2[1, %0 : index, %1 : i8] : !kabi.ref<!job> -> f32
    // CHECK: kabi.field %job[] : [[REF]] -> !llvm.struct
    %5 = kabi.field %2[] : !kabi.ref<!job> -> !job
    // CHECK: kabi.address %job[] : [[REF]]
    %6 = kabi.address %2[] : !kabi.ref<!job>
    // CHECK: kabi.address %job[1, %count : index, 1] : [[REF]]
    %7 = kabi.address %2[1, %0 : index, 1] : !kabi.ref<!job>

    // CHECK: kabi.read 1[34] : i16
    %8 = kabi.read 1[34] : i16
    // CHECK: kabi.read 3[8] : !llvm.ptr<1>
    %9 = kabi.read 3[8] : !llvm.ptr<1>
    // CHECK: kabi.span 1[4, 36]
    %10 = kabi.span 1[4, 36]
    // CHECK: kabi.extended sext 2
    %11 = kabi.extended sext 2
    // CHECK: kabi.extended zext 2
    %12 = kabi.extended zext 2
    kabi.return
  }
}
