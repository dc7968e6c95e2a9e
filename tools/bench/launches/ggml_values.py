"""What ggml's host code would pass for a contiguous tensor of a million floats."""

import math
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

from .launch import FLOATS, INDICES, Argument, Launch, address

# The innermost dimension comes first, and holds whole quantised blocks.
SHAPE = W, H, C, B = 768, 40, 11, 3
STRIDES = [math.prod(SHAPE[:axis]) for axis in range(4)]
COUNT = math.prod(SHAPE)

Values = dict[str, float]


def fastdiv(*divisors: int) -> list[bytes]:
    """ggml's own division constants: a multiplier, a shift and the divisor."""
    shifts = [(divisor - 1).bit_length() for divisor in divisors]
    return [
        struct.pack("<3I", (2**shift - divisor << 32) // divisor + 1, shift, divisor)
        for divisor, shift in zip(divisors, shifts, strict=True)
    ]


def each(names: str, value: float) -> Values:
    return dict.fromkeys(names.split(), value)


def spread(count: int) -> int:
    """The groups of 256 that `count` work-items need."""
    return math.ceil(count / 256)


@dataclass
class Recipe:
    grid: Sequence[int] = (spread(COUNT),)
    block: Sequence[int] = (256,)
    values: Values = field(default_factory=dict)
    # The arguments that are structs, which have no names in the bitcode.
    structs: list[bytes] = field(default_factory=list)
    # The pointers to integers.
    indices: str = "ids pos rows row_indices"


COMMON: Values = {
    **each("ne k ne_total ne_elements output_size parallel_elements", COUNT),
    **each("ncols ne00v n o0 o1 dim", W),
    **each("stride_row mul_stride_row add_stride_row", W),
    **each("stride_channel mul_stride_channel add_stride_channel", W * H),
    **each("stride_sample mul_stride_sample add_stride_sample", W * H * C),
    **each("offset circular inplace is_imrope is_neox set_rows_stride n_offs", 0),
    **each("ext_factor sinks", 0),
    **each("sf0 sf1", 2),
    **{"nchannels": C, "nsamples": B, "ne0203": C * B, "nb32": COUNT // 32},
    **{"k4": COUNT // 4, "n_dims": W, "n_expert_used": 4, "max_period": 10000},
    **{"eps": 1e-5, "theta_scale": 0.98, "pixel_offset": 0.5},
}

ROWS = H, C, B
ROW_PARTS = spread(W), H, C * B
YARN = struct.pack("<2f", 20, 45)
SOFTMAX = struct.pack(
    "<qI4x12q4f",
    *(C, 8, W, H * C * B, H, *SHAPE, 4 * W, 4 * W * H, 4 * W * H, 1, 1, 0.125, 0, 1, 1),
)
# Three rows and columns of weights, one step apart, with a border of one.
WINDOW: Values = {
    **each("kernel_w kernel_h kw kh KW KH KD", 3),
    **each("stride stride_x stride_y sw sh s0 s1 s2", 1),
    **each("dilation_x dilation_y d0 d1 d2 padding_x padding_y pw ph p0 p1 p2", 1),
    **each("in_w out_w iw ow IW OW", 120),
    **each("in_h out_h ih oh IH OH", 88),
    **each("channels c_in c_out IC OC", 32),
    **each("batches N", 3),
    **each("ID OD", 10),
    "op": 1,
}
GATHERED: Values = {"s10": 1, "s11": H, "s12": H * C}
SOURCES = "src1 src1_ptr"

# The first pattern that matches a template's whole name gives its launch.
RECIPES = {
    "add_id_kernel": Recipe((H, C * B), (W,), {"nb21": 4 * H}, indices="src2"),
    "arange_f32": Recipe(values={"ne0": COUNT}),
    "argmax_f32": Recipe((H * C * B,), (W,)),
    "k_bin_bcast_unravel": Recipe(
        structs=fastdiv(W, H, C, W * H * C, W * H, W, 1, 1, 1)
    ),
    "k_bin_bcast": Recipe(ROW_PARTS, (128,), structs=fastdiv(B, W, 1, 1, 1)),
    "k_repeat_back": Recipe(ROW_PARTS, values={"ne03": 2 * B}),
    "op_clamp_kernel|scale_f32": Recipe(structs=fastdiv(W, H, C)),
    "concat_cont": Recipe(values={"ne00": W // 2, "ne2": C * B, "ne02": C * B}),
    "concat_non_cont": Recipe(ROWS, values={"ne00": W // 2}),
    "conv_transpose_1d_kernel": Recipe(
        values={"s0": 2, "p0": 0, "d0": 1, "src0_ne0": 4, "src1_ne0": W // 2}
    ),
    "conv2d_.*|pool2d_nchw_kernel": Recipe(values=WINDOW),
    "pool2d_nchw_kernel_warp": Recipe((spread(32 * COUNT),), values=WINDOW),
    "convert_unary|dequantize_block": Recipe(ROW_PARTS, structs=fastdiv(C)),
    "convert_unary_cont_vec4": Recipe((spread(COUNT // 4),)),
    "dequantize_block_q8_0_f16": Recipe((COUNT // 2048,), (32,)),
    "dequantize_block_.*": Recipe((COUNT // 256,), (32,)),
    "cpy_f32_q|cpy_q_f32": Recipe((COUNT // 32,), (1,)),
    "cpy_scalar_transpose": Recipe((2, W // 32, 5), (32, 8)),
    "k_get_rows_back_float": Recipe(
        (spread(W), 1320), values={"nrows_grad": H, "nrows_dst": 1320}
    ),
    "k_get_rows.*": Recipe(
        (H, spread(W), C * B), (256,), {**GATHERED, "ne11": C}, fastdiv(B), SOURCES
    ),
    "im2col_kernel": Recipe((120, 88 * 3), values=WINDOW),
    "im2col_3d_kernel": Recipe(
        (spread(32 * 27), 120, 88 * 10 * 3),
        values=WINDOW | {"stride_y": 120, "stride_z": 10560, "stride_q": 105600},
    ),
    "group_norm_f32": Recipe((H * C * B,), (32,), {"group_size": W}),
    "rms_norm_back_f32|soft_max_back_f32": Recipe((H * C * B,), (32,)),
    "rms_norm_mul_rope_f32": Recipe(ROWS, structs=[*fastdiv(W, 1, 1, 1), YARN]),
    ".*norm_f32": Recipe(ROWS, structs=fastdiv(W, 1, 1, 1) * 2),
    "pad_f32": Recipe(
        ROW_PARTS, values=each("lp0 lp1 lp2 lp3 rp2 rp3", 0) | each("rp0 rp1", 4)
    ),
    "quantize_q8_1": Recipe(ROW_PARTS, structs=fastdiv(C)),
    "quantize_mmq_few_id_q8_1": Recipe(
        (H, 1), values={"n_experts": 32, "si1": 4, "npairs_max": H}
    ),
    "quantize_mmq_.*": Recipe((H, 2, C * B), (128,)),
    "roll_f32_cuda": Recipe(values=each("s0 s1 s2 s3", 1)),
    "rope_.*": Recipe(
        (H * C * B, 2), (1, 256), structs=[YARN, struct.pack("<4i", 96, 144, 144, 0)]
    ),
    "k_set_rows": Recipe(
        values=GATHERED, structs=fastdiv(W, H, C, C, B), indices=SOURCES
    ),
    "k_set_rows_quant": Recipe(
        (spread(COUNT // 32),),
        values=GATHERED | {"ne_total": COUNT // 32},
        structs=fastdiv(W, H, C, C, B),
        indices=SOURCES,
    ),
    "soft_max_f32": Recipe(ROWS, structs=[SOFTMAX]),
    "reduce_rows_f32.*": Recipe((H * C * B,)),
    "timestep_embedding_f32": Recipe((2, H * C * B)),
    ".*": Recipe(),
}


def guess(name: str, values: Values) -> float:
    """ggml's names tell: `ne` counts elements, `s` strides in them, `nb` in bytes."""
    if name in values:
        return values[name]
    if re.fullmatch(r"arg\d+", name):
        return 0  # It has no name in the source, so nothing reads it.
    if match := re.fullmatch(r"(?:\w+_)?(ne|nb|s)\d?(\d)(?:_src|_dst)?", name):
        axis = int(match[2])
        return {"ne": SHAPE[axis], "s": STRIDES[axis], "nb": 4 * STRIDES[axis]}[
            match[1]
        ]
    return math.prod(values[factor] for factor in name.split("_"))


def make_launch(template: str, signature: list[Argument]) -> Launch:
    recipe = next(r for key, r in RECIPES.items() if re.fullmatch(key, template))
    values, structs = COMMON | recipe.values, iter(recipe.structs)
    launch = Launch([], recipe.grid, recipe.block)
    for index, argument in enumerate(signature):
        name, size = argument["name"].removesuffix(".coerce"), argument["size"]
        if argument["kind"] == "bytes":
            launch.arguments.append(next(structs))
        elif argument["kind"] == "float":
            launch.arguments.append(struct.pack("<f", values.get(name, 1)))
        else:
            if argument["kind"] == "pointer":
                value = values.get(name, address(index))
                holds_indices = name in recipe.indices.split()
                launch.memory[address(index)] = INDICES if holds_indices else FLOATS
            else:
                value = guess(name, values)
            launch.arguments.append(int(value).to_bytes(size, "little"))
    return launch
