"""The amdgpu and rocdl dialects, whose operations stand for instructions."""

import functools
import itertools

import numpy as np
from collective_cases import take_from_lanes
from datatypes import FLOATS
from harness import (
    GFX942,
    GFX950,
    GFX1030_WAVE64,
    GFX1100,
    GFX1250,
    Case,
    Chip,
    Compiled,
    Launch,
)
from memory_cases import assign, make_case

# Each lacks other atomic instructions.
CHIPS = [
    Chip("gfx908", 64),
    GFX942,
    GFX1030_WAVE64,
    GFX1100,
    Chip("gfx1201", 32),
    GFX1250,
]


def generate_buffer_accesses():
    case = functools.partial(make_case, choices={1: range(6)})
    for element in ["i8", "f16", "f32", "i64"]:
        # Past the end, a load gives zero and a store does nothing.
        yield case(
            element,
            "%r = amdgpu.raw_buffer_load %a[%b] : {0}, i32 -> {2}",
            "memref<4xT> i32",
            "T",
            lambda a, b: a[b] if b < 4 else type(a[0])(0),
        )
        yield case(
            element,
            "amdgpu.raw_buffer_store %c -> %a[%b] : {2} -> {0}, i32",
            "memref<4xT> i32 T",
            "",
            lambda a, b, c: assign(a, np.s_[b : b + 1], c),
        )
    yield case(
        "f16",
        "%r = amdgpu.raw_buffer_load {indexOffset = 2 : i32} %a[%b, %b]"
        " : {0}, i32, i32 -> {2}",
        "memref<7x12xT> i32",
        "4xT",
        lambda a, b: a[b, b + 2 : b + 6],
    )
    atomics = [
        ("fadd", "f32", np.add),
        ("fmax", "f32", np.fmax),
        ("fmax", "f64", np.fmax),
        ("smax", "i32", max),
        ("umin", "i32", lambda a, b: min(a % 2**32, b % 2**32)),
    ]
    for (name, element, combine), chip in itertools.product(atomics, CHIPS):
        yield case(
            element,
            f"amdgpu.raw_buffer_atomic_{name} %c -> %a[%b] : {{2}} -> {{0}}, i32",
            "memref<6xT> i32 T",
            "",
            lambda a, b, c, combine=combine: assign(a, b, combine(a[b], c)),
            ulps=0.5,
            chip=chip,
        )
    for element, chip in itertools.product(["f16", "bf16"], CHIPS):
        yield case(
            element,
            "amdgpu.raw_buffer_atomic_fadd %c -> %a[%b] : {2} -> {0}, i32",
            "memref<4xT> i32 2xT",
            "",
            lambda a, b, c: assign(a, np.s_[b : b + 2], a[b : b + 2] + c),
            choices={1: [0, 2]},
            chip=chip,
        )
    yield case(
        "i32",
        "%r = amdgpu.raw_buffer_atomic_cmpswap %c, %d -> %a[%b] : {2} -> {0}, i32",
        "memref<2xT> i32 T T",
        "T",
        lambda a, b, c, d: (a[b], assign(a, b, c if a[b] == d else a[b]))[0],
        choices={0: [4, 5], 1: range(2), 3: [4, 5]},
    )


def generate_exchanges():
    def moves(text, find_source, chip=GFX942, type="i32"):
        return Case(
            f"%r = {text} : {type}",
            [type],
            [type],
            lambda _, a: take_from_lanes(chip, a, lambda x: (find_source(x), True))[0],
            launches=[Launch((128, 1, 1))],
            chip=chip,
        )

    for type in ["i8", "f16", "i32", "f64"]:
        yield moves("amdgpu.dpp %a %a row_mirror", lambda x: x ^ 15, type=type)
        yield moves("amdgpu.swizzle_bitmode %a 30 0 4", lambda x: x & ~1 ^ 4, type=type)
        for size in [16, 32]:
            text = f"amdgpu.permlane_swap %a {size}"
            yield moves(text, lambda x, size=size: x ^ size, GFX950, type)
    yield moves(
        "amdgpu.dpp %a %a row_shr(3 : i32)", lambda x: np.where(x % 16 < 3, x, x - 3)
    )
    yield moves("rocdl.readfirstlane %a", lambda x: 0)
    yield Case(
        "%r = rocdl.ballot %a : i32",
        ["i1"],
        ["i32"],
        lambda _, a: np.array(sum(1 << i for i in range(32) if a[i]), object),
        launches=[Launch((32, 1, 1))],
        chip=GFX1100,
    )


def generate_conversions():
    for chip, name in [(GFX942, "f8E4M3FNUZ"), (GFX950, "f8E5M2")]:
        case = functools.partial(make_case, name, chip=chip)
        text = "%r = amdgpu.ext_packed_fp8 %a[1] : {0} to {1}"
        yield case(text, "3xT", "f32", lambda a: a[1])
        yield case(text, "4xT", "2xf32", lambda a: a[2:])
        yield case(
            "%r = amdgpu.packed_trunc_2xfp8 %a, %b into %c[word 1]"
            " : f32 to {2} into {2}",
            "f32 f32 4xT",
            "4xT",
            lambda a, b, c, name=name: np.append(c[:2], FLOATS[name].wrap([a, b])),
        )


def vectors(*shapes):
    return [f"vector<{shape}>" for shape in shapes]


def generate_compiled():
    lds = "memref<64xf16, #gpu.address_space<workgroup>>"
    tile = f"""%tile = memref.get_global @_tile : {lds}
    %i = gpu.thread_id x
    """
    in_lds = {"symbols": f'memref.global "private" @_tile : {lds} = uninitialized'}
    in_global = "memref<64xf16, #gpu.address_space<global>>"
    fat = "memref<4xf32, #amdgpu.address_space<fat_raw_buffer>>"
    yield Compiled(
        "%r = amdgpu.mfma 16x16x16 %a * %a + %b blgp = none\n"
        "  : vector<4xf16>, vector<4xf16>, vector<4xf32>",
        vectors("4xf16", "4xf32"),
        vectors("4xf32"),
        "v_mfma_f32_16x16x16_f16",
    )
    yield Compiled(
        "%r = amdgpu.sparse_mfma 16x16x32 %a * %b + %c sparse(%d : vector<4xi8>)\n"
        "  : vector<4xf16>, vector<8xf16>, vector<4xf32>",
        vectors("4xf16", "8xf16", "4xf32", "4xi8"),
        vectors("4xf32"),
        "v_smfmac_f32_16x16x32_f16",
    )
    yield Compiled(
        "%r = amdgpu.scaled_mfma 16x16x128 (%b[0] * %a) * (%b[0] * %a) + %c\n"
        "  : f8E8M0FNU, vector<32xf8E5M2>, f8E8M0FNU, vector<32xf8E5M2>, vector<4xf32>",
        ["vector<32xf8E5M2>", "f8E8M0FNU", "vector<4xf32>"],
        vectors("4xf32"),
        "v_mfma_scale_f32_16x16x128_f8f6f4",
        GFX950,
    )
    yield Compiled(
        "%r = amdgpu.wmma 16x16x16 %a * %a + %b\n"
        "  : vector<16xf16>, vector<16xf16>, vector<8xf32>",
        vectors("16xf16", "8xf32"),
        vectors("8xf32"),
        "v_wmma_f32_16x16x16_f16",
        GFX1100,
    )
    yield Compiled(
        "%r = amdgpu.scaled_wmma 16x16x128 (%b * %a) * (%b * %a) + %c\n"
        "  {a_first_scale_lane = 0 : i32, b_first_scale_lane = 0 : i32}\n"
        "  : vector<4xf8E8M0FNU>, vector<64xf8E5M2>, vector<4xf8E8M0FNU>,\n"
        "    vector<64xf8E5M2>, vector<8xf32>",
        vectors("64xf8E5M2", "4xf8E8M0FNU", "8xf32"),
        vectors("8xf32"),
        "v_wmma_scale_f32_16x16x128_f8f6f4",
        GFX1250,
    )
    yield Compiled(
        "%r = amdgpu.packed_stoch_round_fp8 %a + %b into undef[0]\n"
        "  : f32 to vector<4xf8E4M3FNUZ>",
        ["f32", "i32"],
        vectors("4xf8E4M3FNUZ"),
        "v_cvt_sr_fp8_f32",
    )
    yield Compiled(
        "%r = amdgpu.scaled_ext_packed %a[0], %b : vector<4xf8E5M2> to vector<2xf32>",
        ["vector<4xf8E5M2>", "f32"],
        vectors("2xf32"),
        "v_cvt_scalef32_pk_f32_bf8",
        GFX950,
    )
    yield Compiled(
        "%r = amdgpu.packed_scaled_trunc %a into undef[0], %b\n"
        "  : vector<2xf32> to vector<4xf8E5M2>",
        ["vector<2xf32>", "f32"],
        vectors("4xf8E5M2"),
        "v_cvt_scalef32_pk_bf8_f32",
        GFX950,
    )
    yield Compiled(
        "%r = amdgpu.scaled_ext_packed_matrix %a scale(%b) blockSize(32)\n"
        "  firstScaleLane(0) firstScaleByte(0)\n"
        "  : vector<8xf8E5M2>, vector<4xf8E8M0FNU> -> vector<8xf32>",
        vectors("8xf8E5M2", "4xf8E8M0FNU"),
        vectors("8xf32"),
        "v_cvt_scale_pk8_f32_bf8",
        GFX1250,
    )
    yield Compiled(
        f"""%fat = amdgpu.fat_raw_buffer_cast %a : memref<4xf32> to {fat}
        %r = memref.load %fat[%b] : {fat}""",
        ["memref<4xf32>", "index"],
        ["f32"],
        "buffer_load_dword",
    )
    from_global = f"%from = memref.memory_space_cast %a : memref<64xf16> to {in_global}"
    yield Compiled(
        f"""{tile}{from_global}
        amdgpu.gather_to_lds %from[%i], %tile[%i] : vector<2xf16>, {in_global}, {lds}
        amdgpu.memory_counter_wait load(0)
        amdgpu.sched_barrier allow = <none>
        %r = amdgpu.transpose_load %tile[%i] : {lds} -> vector<4xf16>""",
        ["memref<64xf16>"],
        vectors("4xf16"),
        r"(?s)global_load_lds_dword.*vmcnt\(0\).*sched_barrier.*ds_read_b64_tr_b16",
        GFX950,
        **in_lds,
    )
    sizes = "globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8]"
    base, gather_base = "!amdgpu.tdm_base<f16>", "!amdgpu.tdm_gather_base<f16, i32>"
    yield Compiled(
        f"""{tile}{from_global}
        %base = amdgpu.make_dma_base %from[%i], %tile[%i] : {in_global}, {lds} -> {base}
        %whole = amdgpu.make_dma_descriptor %base {sizes}
            : {base} -> !amdgpu.tdm_descriptor
        amdgpu.tensor_load_to_lds %whole : !amdgpu.tdm_descriptor
        %rows = amdgpu.make_gather_dma_base %from[%i], %tile[%i]
            : {in_global}, {lds} -> {gather_base}
        %some = amdgpu.make_gather_dma_descriptor %rows[%b] {sizes}
            : {gather_base}, vector<4xi32> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_store_from_lds %some : !amdgpu.tdm_descriptor""",
        ["memref<64xf16>", "vector<4xi32>"],
        [],
        "(?s)tensor_load_to_lds.*tensor_store_from_lds",
        GFX1250,
        **in_lds,
    )


def generate():
    yield from generate_buffer_accesses()
    yield from generate_exchanges()
    yield from generate_conversions()
    yield from generate_compiled()
