// A whole program. Its tests fill in the chips, and which of them is embedded.
!job = !llvm.struct<(i8, array<17 x i32>)>
// The host lays this out in another way than the device.
!mixed = !llvm.struct<(i8, i128)>

module attributes {gpu.container_module} {
  gpu.module @kernels <#gpu.select_object<SELECTED>>
      [#rocdl.target<chip = "FIRST">, #rocdl.target<chip = "SECOND">, #rocdl.target<chip = "THIRD">] {
    // All that this needs is preloaded, or else loaded, so its order is the same on every chip.
    gpu.func @small(%n: i32, %unused: i64, %d: i32, %out: memref<i32>) kernel {
      %x = gpu.thread_id x
      %id = arith.index_cast %x : index to i32
      %sum = arith.addi %n, %id : i32
      %quotient = arith.divui %sum, %d : i32
      memref.store %quotient, %out[] : memref<i32>
      gpu.return
    }

    // Here a chip that preloads puts %a and %b before the wider values.
    gpu.func @large(%a: i32, %b: i32, %v: vector<8xi64>, %out: memref<i32>) kernel {
      %x = gpu.thread_id x
      %id = arith.index_cast %x : index to i32
      %sum = arith.addi %a, %id : i32
      %quotient = arith.divui %sum, %b : i32
      %all = vector.reduction <add>, %v : vector<8xi64> into i64
      %low = arith.trunci %all : i64 to i32
      %result = arith.addi %quotient, %low : i32
      memref.store %result, %out[] : memref<i32>
      gpu.return
    }

    // This reads what the wave size decides, so chips differ in which bytes they need.
    llvm.func @byref(%job: !llvm.ptr<4> {llvm.byref = !job}, %out: !llvm.ptr) attributes {gpu.kernel} {
      %size = rocdl.wavefrontsize : i32
      %c4 = llvm.mlir.constant(4 : i32) : i32
      %index = llvm.udiv %size, %c4 : i32
      %at = llvm.getelementptr inbounds %job[0, 1, %index] : (!llvm.ptr<4>, i32) -> !llvm.ptr<4>, !job
      %value = llvm.load %at : !llvm.ptr<4> -> i32
      %result = llvm.sub %value, %size : i32
      llvm.store %result, %out : i32, !llvm.ptr
      llvm.return
    }

    gpu.func @mixed(%s: !mixed, %folded: i32, %out: memref<i32>) kernel attributes {sym_visibility = "private"} {
      %wide = llvm.extractvalue %s[1] : !mixed
      %low = arith.trunci %wide : i128 to i32
      %result = arith.addi %low, %folded : i32
      memref.store %result, %out[] : memref<i32>
      gpu.return
    }
  }

  func.func private @show(%out: memref<i32>) {
    %value = memref.load %out[] : memref<i32>
    %format = llvm.mlir.addressof @format : !llvm.ptr
    llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    return
  }

  func.func @main() -> i32 {
    %one = arith.constant 1 : index
    %n = arith.constant 1000 : i32
    %d = arith.constant 7 : i32
    %unused = arith.constant -1 : i64
    %out = memref.alloc() : memref<i32>
    gpu.launch_func @kernels::@small blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%n : i32, %unused : i64, %d : i32, %out : memref<i32>)
    call @show(%out) : (memref<i32>) -> ()
    // CHECK: result 142{{$}}

    %v = arith.constant dense<[1, 2, 4, 8, 16, 32, 64, 10000]> : vector<8xi64>
    gpu.launch_func @kernels::@large blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%n : i32, %d : i32, %v : vector<8xi64>, %out : memref<i32>)
    call @show(%out) : (memref<i32>) -> ()
    // CHECK: result 10269{{$}}

    %job = llvm.mlir.addressof @job : !llvm.ptr
    gpu.launch_func @kernels::@byref blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%job : !llvm.ptr, %out : memref<i32>)
    call @show(%out) : (memref<i32>) -> ()
    // CHECK: result 500{{$}}

    %wide = arith.constant 77 : i128
    %zero = llvm.mlir.zero : !mixed
    %s = llvm.insertvalue %wide, %zero[1] : !mixed
    gpu.launch_func @kernels::@mixed blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%s : !mixed, %n : i32, %out : memref<i32>)
    call @show(%out) : (memref<i32>) -> ()
    // CHECK: result 1077{{$}}
    %success = arith.constant 0 : i32
    return %success : i32
  }

  llvm.mlir.global private constant @job(dense<[0, 0, 0, 0, 0, 0, 0, 0, 0, 532, 0, 0, 0, 0, 0, 0, 0, 564]> : tensor<18xi32>)
      : !llvm.array<18 x i32>
  llvm.mlir.global private constant @format("result %d\0A\00")
  llvm.func @printf(!llvm.ptr, ...) -> i32
}
