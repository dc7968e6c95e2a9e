"""What cannot be lowered, and must be refused at the operation, by its name."""

import re

from harness import GFX942, GFX1100, Chip, Refusal

MATRIX = '!gpu.mma_matrix<16x16xf16, "COp">'
INPUTS = ", ".join(
    [
        "%i: index, %n: i32, %x: f32, %wide: i128, %m: memref<16x16xf16>",
        "%row: memref<?xf32>, %tag: memref<1xi32>, %v: vector<4xf32>",
        "%h: vector<4xf16>, %half: f16, %double: f64, %p: !llvm.ptr<1>",
    ]
)

# The operation in the last line of each is the one to be refused.
ON_ANY_CHIP = [
    "%r = vector.vscale",
    "%r = vector.broadcast %x : f32 to vector<[4]xf32>",
    "%r = arith.extf %x : f32 to f128",
    "%r = arith.sitofp %n : i32 to f80",
    "%r = arith.truncf %x : f32 to tf32",
    "%z = ub.poison : complex<f128>\n%r = complex.mul %z, %z : complex<f128>",
    "%r = llvm.fpext %x : f32 to f128",
    "%r = memref.alloc() : memref<4xf32>",
    "memref.dealloc %row : memref<?xf32>",
    "%r = memref.realloc %row(%i) : memref<?xf32> to memref<?xf32>",
    "memref.dma_start %row[%i], %row[%i], %i, %tag[%i]"
    " : memref<?xf32>, memref<?xf32>, memref<1xi32>",
    "memref.dma_wait %tag[%i], %i : memref<1xi32>",
    "%any = memref.cast %row : memref<?xf32> to memref<*xf32>\n"
    "memref.copy %any, %any : memref<*xf32> to memref<*xf32>",
    "%odd = memref.alloca() : memref<2x3xf32>\n"
    "%r = vector.type_cast %odd : memref<2x3xf32> to memref<vector<2x3xf32>>",
    "%rows = memref.alloca() : memref<8xvector<4xf32>>\n"
    "%r = vector.transfer_read %rows[%i], %v : memref<8xvector<4xf32>>, vector<2x4xf32>"
    " vector.print %r : vector<2x4xf32>",
    "vector.print %wide : i128",
    'gpu.printf "%d", %wide : i128',
    "%r = gpu.subgroup_reduce add %x cluster(size = 64, stride = 2) : (f32) -> f32",
    "%r, %valid = gpu.rotate %x, 1, 128 : f32",
    "%r = gpu.cluster_id x",
    "%r = gpu.cluster_block_id x",
    "%r = gpu.cluster_dim x",
    "%r = gpu.cluster_dim_blocks x",
    "gpu.warp_execute_on_lane_0(%i)[64] { memref.store %x, %row[%i] : memref<?xf32> }",
    f"%r = gpu.subgroup_mma_constant_matrix %half : {MATRIX} "
    "gpu.subgroup_mma_store_matrix %r, %m[%i, %i] {leadDimension = 16 : index}"
    f" : {MATRIX}, memref<16x16xf16>",
    "%own = memref.alloca() : memref<i128>\n"
    "%r = memref.atomic_rmw addi %wide, %own[] : (i128, memref<i128>) -> i128",
    "%r = gpu.subgroup_broadcast %row, first_active_lane : memref<?xf32>",
    '%r = "llvm.intr.vscale"() : () -> i32',
    "%r = llvm.intr.coro.size : i64",
    "%r = llvm.va_arg %p : (!llvm.ptr<1>) -> i32",
    "%r = llvm.intr.matrix.transpose %v {rows = 2 : i32, columns = 2 : i32}"
    " : vector<4xf32> into vector<4xf32>",
    "%r = rocdl.ds_swizzle %n, %n : (i32, i32) -> i32",
    'llvm.call_intrinsic "llvm.amdgcn.s.sleep"(%n) : (i32) -> ()',
    "%r = rocdl.sin %double f64 -> f64",
    "%t = gpu.thread_id x\n"
    "scf.for %j = %i to %t step %i { %r = gpu.all_reduce add %x {} : (f32) -> f32 }",
]


def refuse(text, chip=GFX942, operation=None):
    last = text.splitlines()[-1]
    return Refusal(
        operation or re.search(r"[a-z]+\.[\w.]+", last)[0], INPUTS, text, chip
    )


def generate():
    for text in ON_ANY_CHIP:
        yield refuse(text, operation="gpu.all_reduce" * ("all_reduce" in text))
    gfx90a = Chip("gfx90a", 64)
    for chip, text in [
        (
            GFX1100,
            "%r = amdgpu.mfma 16x16x16 %h * %h + %v blgp = none"
            " : vector<4xf16>, vector<4xf16>, vector<4xf32>",
        ),
        (
            GFX1100,
            "%r = rocdl.mfma.f32.16x16x16f16 %h, %h, %v, %n, %n, %n : (vector<4xf16>,"
            " vector<4xf16>, vector<4xf32>, i32, i32, i32) -> vector<4xf32>",
        ),
        (GFX942, "%r = amdgpu.permlane_swap %x 16 : f32"),
        (GFX942, "%r = rocdl.cluster.id.x : i32"),
        (GFX942, "rocdl.s.wait.dscnt 0"),
        (GFX942, "rocdl.s.barrier.signal id = -1"),
        (GFX1100, "%r = amdgpu.dpp %x %x row_bcast_15 : f32"),
        (gfx90a, "%r = rocdl.cvt.f32.fp8 %n[0] : f32"),
    ]:
        yield refuse(text, chip)
