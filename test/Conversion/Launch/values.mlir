// Launches are run by stock mlir-runner, and each kernel's machine code copies
// what it received to a buffer. The values are the same in every mode.

// REQUIRES: mock-runtime
// DEFINE: %{options} =
// DEFINE: %{check} =
// DEFINE: %{late} = kabi-opt %s -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx942 %{options}}, convert-scf-to-cf, gpu-to-llvm)' \
// DEFINE:   | %run | FileCheck %s --check-prefixes=CHECK%{check}
// DEFINE: %{early} = kabi-opt %s -p 'builtin.module(kabi-raise, convert-scf-to-cf, gpu-to-llvm, kabi-lower-to-hsaco{chip=gfx942 %{options}}, reconcile-unrealized-casts)' \
// DEFINE:   | %run | FileCheck %s --check-prefixes=CHECK%{check}

// REDEFINE: %{check} = ,WHOLE
// RUN: %{late}
// REDEFINE: %{options} = abi=reorder
// RUN: %{late}
// RUN: %{early}
// REDEFINE: %{options} = abi=pack
// REDEFINE: %{check} = ,PACK
// RUN: %{late}
// RUN: %{early}
// REDEFINE: %{options} = abi=pack host-extension=true
// REDEFINE: %{check} = ,EXTENDED
// RUN: %{late}

// The host puts the i128 at 16 and gives the pointer 8 bytes. The device puts
// them at 8 and 24, and the i16 at 28.
!mixed = !llvm.struct<(i1, i128, ptr<3>, i16)>
!job = !llvm.struct<(i8, array<5 x i32>, i64)>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @narrow(%flag: i1, %none: !llvm.struct<()>, %signed: i8, %unsigned: i16,
                     %odd: i24, %out: memref<4xi32>) kernel {
      %0 = arith.extui %flag : i1 to i32
      %1 = arith.extsi %signed : i8 to i32
      %2 = arith.extui %unsigned : i16 to i32
      %3 = arith.extsi %odd : i24 to i32
      func.call @put(%out, %0, %1, %2, %3) : (memref<4xi32>, i32, i32, i32, i32) -> ()
      gpu.return
    }

    gpu.func @mixed(%s: !mixed, %out: memref<4xi32>) kernel {
      %flag = llvm.extractvalue %s[0] : !mixed
      %wide = llvm.extractvalue %s[1] : !mixed
      %local = llvm.extractvalue %s[2] : !mixed
      %last = llvm.extractvalue %s[3] : !mixed
      %c96 = arith.constant 96 : i128
      %top = arith.shrui %wide, %c96 : i128
      %0 = arith.extui %flag : i1 to i32
      %1 = arith.trunci %top : i128 to i32
      %2 = llvm.ptrtoint %local : !llvm.ptr<3> to i32
      %3 = arith.extui %last : i16 to i32
      func.call @put(%out, %0, %1, %2, %3) : (memref<4xi32>, i32, i32, i32, i32) -> ()
      gpu.return
    }

    llvm.func @byref(%job: !llvm.ptr<4> {llvm.byref = !job}, %out: !llvm.ptr)
        attributes {gpu.kernel} {
      %at = llvm.getelementptr inbounds %job[0, 1, 3] : (!llvm.ptr<4>) -> !llvm.ptr<4>, !job
      %four = llvm.load %at {alignment = 4} : !llvm.ptr<4> -> vector<4xi32>
      llvm.store %four, %out {alignment = 4} : vector<4xi32>, !llvm.ptr
      llvm.return
    }

    gpu.func @view(%view: memref<?x?xi32, strided<[?, ?], offset: ?>>, %n: index,
                   %out: memref<4xi32>) kernel {
      %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %view
          : memref<?x?xi32, strided<[?, ?], offset: ?>> -> memref<i32>, index, index, index, index, index
      %0 = arith.index_cast %offset : index to i32
      %1 = arith.index_cast %sizes#1 : index to i32
      %2 = arith.index_cast %strides#0 : index to i32
      %3 = arith.index_cast %n : index to i32
      func.call @put(%out, %0, %1, %2, %3) : (memref<4xi32>, i32, i32, i32, i32) -> ()
      gpu.return
    }

    func.func private @put(%out: memref<4xi32>, %0: i32, %1: i32, %2: i32, %3: i32) {
      %c0 = arith.constant 0 : index
      %all = vector.from_elements %0, %1, %2, %3 : vector<4xi32>
      vector.store %all, %out[%c0] : memref<4xi32>, vector<4xi32>
      return
    }
  }

  func.func @show(%out: memref<4xi32>) {
    %c0 = arith.constant 0 : index
    %all = memref.cast %out : memref<4xi32> to memref<*xi32>
    call @printMemrefI32(%all) : (memref<*xi32>) -> ()
    %zero = arith.constant dense<0> : vector<4xi32>
    vector.store %zero, %out[%c0] : memref<4xi32>, vector<4xi32>
    return
  }

  func.func private @printMemrefI32(memref<*xi32>)

  func.func @main() {
    %c1 = arith.constant 1 : index
    %out = gpu.alloc host_shared () : memref<4xi32>
    %true = arith.constant true
    %none = llvm.mlir.zero : !llvm.struct<()>
    %signed = arith.constant -3 : i8
    %unsigned = arith.constant 0xfffe : i16
    %odd = arith.constant -5 : i24
    gpu.launch_func @kernels::@narrow blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%true : i1, %none : !llvm.struct<()>, %signed : i8, %unsigned : i16, %odd : i24, %out : memref<4xi32>)
    call @show(%out) : (memref<4xi32>) -> ()
    // WHOLE:      launch narrow blocks
    // WHOLE-NEXT: param <01>
    // WHOLE-NEXT: param <>
    // WHOLE-NEXT: param <fd>
    // WHOLE-NEXT: param <feff>
    // WHOLE-NEXT: param <fbffff00>
    // PACK:       launch narrow.packed blocks
    // PACK-DAG:   param 0[0] <01>
    // PACK-DAG:   param 2[0] <fd>
    // EXTENDED-DAG: param 0[0] <01000000>
    // EXTENDED-DAG: param 2[0] <fdffffff>
    // EXTENDED-DAG: param 3[0] <feff0000>
    // CHECK: [1, -3, 65534, -5]

    %wide = arith.constant 0x2a0c0b0a090807060504030201 : i128
    %c64 = arith.constant 64 : i32
    %local = llvm.inttoptr %c64 : i32 to !llvm.ptr<3>
    %s0 = llvm.mlir.poison : !mixed
    %s1 = llvm.insertvalue %true, %s0[0] : !mixed
    %s2 = llvm.insertvalue %wide, %s1[1] : !mixed
    %s3 = llvm.insertvalue %local, %s2[2] : !mixed
    %s4 = llvm.insertvalue %unsigned, %s3[3] : !mixed
    gpu.launch_func @kernels::@mixed blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%s4 : !mixed, %out : memref<4xi32>)
    call @show(%out) : (memref<4xi32>) -> ()
    // WHOLE: param <01000000000000000102030405060708090a0b0c2a00000040000000feff0000>
    // CHECK: [1, 42, 64, 65534]

    %address = memref.extract_aligned_pointer_as_index %out : memref<4xi32> -> index
    %bits = arith.index_cast %address : index to i64
    %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
    %bytes = llvm.mlir.addressof @job : !llvm.ptr
    %job = llvm.load %bytes : !llvm.ptr -> !job
    gpu.launch_func @kernels::@byref blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%job : !job, %pointer : !llvm.ptr)
    call @show(%out) : (memref<4xi32>) -> ()
    // WHOLE: param <0100000002000000030000000400000005000000060000000700000008000000>
    // PACK:  param 0[16] <05000000060000000700000008000000>
    // CHECK: [5, 6, 7, 8]
    gpu.launch_func @kernels::@byref blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%bytes : !llvm.ptr, %pointer : !llvm.ptr)
    call @show(%out) : (memref<4xi32>) -> ()
    // CHECK: [5, 6, 7, 8]

    %n = arith.constant 77 : index
    %part = memref.reinterpret_cast %out to offset: [3], sizes: [5, 7], strides: [11, 13]
        : memref<4xi32> to memref<5x7xi32, strided<[11, 13], offset: 3>>
    %view = memref.cast %part
        : memref<5x7xi32, strided<[11, 13], offset: 3>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
    gpu.launch_func @kernels::@view blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%view : memref<?x?xi32, strided<[?, ?], offset: ?>>, %n : index, %out : memref<4xi32>)
    call @show(%out) : (memref<4xi32>) -> ()
    // CHECK: [3, 7, 11, 77]
    return
  }

  llvm.mlir.global constant @job(dense<[1, 2, 3, 4, 5, 6, 7, 8]> : tensor<8xi32>)
      {alignment = 8} : !llvm.array<8 x i32>
}
