!job = !llvm.struct<(array<14 x i64>, array<4 x f32>, i32, ptr)>

gpu.module @kernels {
  kabi.kernel @weigh(job: byref !job, tag: i64, bias: i8 {llvm.signext}) {
    %job = kabi.byref 0 : !kabi.ref<!job>
    %lane = gpu.thread_id x
    %weight = kabi.field %job[1, %lane : index] : !kabi.ref<!job> -> f32
    %out = kabi.field %job[3] : !kabi.ref<!job> -> !llvm.ptr
    %bias = kabi.arg 2 : i8
    %size = kabi.implicit group_size_x : i16
    %shift = arith.sitofp %bias : i8 to f32
    %count = arith.uitofp %size : i16 to f32
    %share = arith.divf %weight, %count : f32
    %result = arith.addf %share, %shift : f32
    llvm.store %result, %out : f32, !llvm.ptr
    kabi.return
  }
}
