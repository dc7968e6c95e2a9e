// Each compile checks the descriptor, so these are the backend's counts too.
// DEFINE: %{chip} = gfx942
// DEFINE: %{preloads} = kabi-compile %s --abi=pack -o %t --chip=%{chip} \
// DEFINE:   && kabi-inspect --json %t | grep preload_length | tr -dc '0-9\n' | xargs | FileCheck %s
// RUN: %{preloads} --check-prefix=CDNA3
// REDEFINE: %{chip} = gfx950:sramecc+:xnack-
// RUN: %{preloads} --check-prefix=CDNA3
// REDEFINE: %{chip} = gfx90a:xnack+ --code-object-version=4
// RUN: %{preloads} --check-prefix=CDNA2
// REDEFINE: %{chip} = gfx1250
// RUN: %{preloads} --check-prefix=GFX1250
// REDEFINE: %{chip} = gfx942 --max-preload=9
// RUN: %{preloads} --check-prefix=CAPPED
// REDEFINE: %{chip} = gfx942 --max-preload=0
// RUN: %{preloads} --check-prefix=NONE
// REDEFINE: %{chip} = gfx908
// RUN: %{preloads} --check-prefix=NONE
// REDEFINE: %{chip} = gfx1030 --wave-size=64
// RUN: %{preloads} --check-prefix=NONE
// REDEFINE: %{chip} = gfx1100
// RUN: %{preloads} --check-prefix=NONE
// REDEFINE: %{chip} = gfx1201 --code-object-version=5
// RUN: %{preloads} --check-prefix=NONE
// RUN: kabi-compile %s --abi=pack --chip=gfx1100 --remarks -o %t 2>&1 | FileCheck %s --check-prefix=REMARK

// CDNA3: {{^}}14 8 12 13 3{{$}}
// CDNA2: {{^}}10 4 8 9 3{{$}}
// GFX1250: {{^}}29 23 27 28 3{{$}}
// CAPPED: {{^}}9 8 9 9 3{{$}}
// NONE: {{^}}0 0 0 0 0{{$}}
// REMARK: loaded from memory: gfx1100 cannot preload

!many = vector<32xi32>
gpu.module @kernels {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : i32

  llvm.func @keep(%values: !many) {
    llvm.inline_asm has_side_effects "", "v" %values : (!many) -> ()
    llvm.return
  }
  llvm.func @uses_lds() attributes {no_inline} {
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %v = llvm.load volatile %tile : !llvm.ptr<3> -> i32
    llvm.return
  }

  kabi.kernel @plain(!many) {
    %values = kabi.arg 0 : !many
    llvm.call @keep(%values) : (!many) -> ()
    kabi.return
  }

  kabi.kernel @all_registers(!many) {
    %values = kabi.arg 0 : !many
    llvm.call @keep(%values) : (!many) -> ()
    %id = kabi.implicit dispatch_id : i64
    %packet = kabi.implicit dispatch_ptr : !llvm.ptr<4>
    %queue = llvm.call_intrinsic "llvm.amdgcn.queue.ptr"() : () -> !llvm.ptr<4>
    llvm.inline_asm has_side_effects "", "s,s,s" %id, %packet, %queue : (i64, !llvm.ptr<4>, !llvm.ptr<4>) -> ()
    kabi.return
  }

  // The backend may move this to LDS, for which it reads the dispatch packet.
  kabi.kernel @stack(!many) {
    %values = kabi.arg 0 : !many
    llvm.call @keep(%values) : (!many) -> ()
    %size = llvm.mlir.constant(40 : i32) : i32
    %array = llvm.alloca %size x i32 : (i32) -> !llvm.ptr<5>
    %lane = rocdl.workitem.id.x : i32
    %group = rocdl.workgroup.id.x : i32
    %to = llvm.getelementptr inbounds %array[%lane] : (!llvm.ptr<5>, i32) -> !llvm.ptr<5>, i32
    %from = llvm.getelementptr inbounds %array[%group] : (!llvm.ptr<5>, i32) -> !llvm.ptr<5>, i32
    llvm.store %lane, %to : i32, !llvm.ptr<5>
    %v = llvm.load %from : !llvm.ptr<5> -> i32
    llvm.inline_asm has_side_effects "", "v" %v : (i32) -> ()
    kabi.return
  }

  kabi.kernel @lds_in_callee(!many) {
    %values = kabi.arg 0 : !many
    llvm.call @keep(%values) : (!many) -> ()
    llvm.call @uses_lds() : () -> ()
    kabi.return
  }

  kabi.kernel @capped(!many) max_preload 3 {
    %values = kabi.arg 0 : !many
    llvm.call @keep(%values) : (!many) -> ()
    kabi.return
  }
}
