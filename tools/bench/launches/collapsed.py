"""MLIR kernels that take one index apart, as fused element-wise code does."""

import itertools
import math
import struct
from pathlib import Path

from .launch import Corpus, Launch, Signatures, address

SHAPES = [(1000, 1000), (96, 100, 104), (22, 24, 40, 48)]
KINDS = ["add", "bias", "transpose", "strided", "reduce"]
TERMS = 16


def operand_shapes(kind: str, shape: tuple[int, ...]) -> dict[str, tuple[int, ...]]:
    return {
        "a": {"transpose": shape[::-1], "reduce": (TERMS, *shape)}.get(kind, shape),
        "b": shape[1:2] if kind == "bias" else shape,
        "out": shape,
    }


def is_view(kind: str, operand: str) -> bool:
    return kind == "strided" and operand != "out"


def write_kernel(name: str, kind: str, shape: tuple[int, ...]) -> str:
    rank = len(shape)
    layout = f", strided<[{', '.join('?' * rank)}], offset: ?>"
    types = {
        operand: f"memref<{'?x' * len(sizes)}f32{layout * is_view(kind, operand)}>"
        for operand, sizes in operand_shapes(kind, shape).items()
    }
    point = [f"%point#{axis}" for axis in range(rank)]

    def element(operand: str, indices: list[str]) -> str:
        return f"%{operand}[{', '.join(indices)}] : {types[operand]}"

    left = f"memref.load {element('a', point[::-1] if kind == 'transpose' else point)}"
    if kind == "reduce":
        left = f"""scf.for %k = %axis0 to %depth step %axis1
            iter_args(%partial = %nothing) -> f32 {{
          %term = memref.load {element("a", ["%k", *point])}
          %more = arith.addf %partial, %term : f32
          scf.yield %more : f32
        }}"""
    sizes = "\n".join(
        f"""%axis{axis} = arith.constant {axis} : index
        %size{axis} = memref.dim %out, %axis{axis} : {types["out"]}
        %volume{axis + 1} = arith.muli %volume{axis}, %size{axis} : index"""
        for axis in range(rank)
    )
    return f"""
    gpu.func @{name}({", ".join(f"%{k}: {v}" for k, v in types.items())}) kernel {{
      %volume0 = arith.constant 1 : index
      %nothing = arith.constant 0.0 : f32
      {sizes}
      %depth = memref.dim %a, %axis0 : {types["a"]}
      %id = gpu.global_id x
      %has_work = arith.cmpi ult, %id, %volume{rank} : index
      scf.if %has_work {{
        %point:{rank} = affine.delinearize_index %id
            into ({", ".join(f"%size{axis}" for axis in range(rank))})
            : {", ".join(["index"] * rank)}
        %left = {left}
        %right = memref.load {element("b", point[1:2] if kind == "bias" else point)}
        %sum = arith.addf %left, %right : f32
        memref.store %sum, {element("out", point)}
      }}
      gpu.return
    }}"""


def make_launch(kind: str, shape: tuple[int, ...]) -> Launch:
    fields: list[int] = []
    for index, (operand, sizes) in enumerate(operand_shapes(kind, shape).items()):
        # A view is the middle of an array that is larger in each dimension.
        margin = 4 * is_view(kind, operand)
        whole = [size + 2 * margin for size in sizes]
        strides = [math.prod(whole[axis + 1 :]) for axis in range(len(sizes))]
        fields += [address(index)] * 2 + [margin * sum(strides), *sizes, *strides]
    arguments = [struct.pack("<q", value) for value in fields]
    return Launch(arguments, [math.ceil(math.prod(shape) / 256)], [256])


def load(folder: Path) -> Corpus:
    cases = {
        f"{kind}{len(shape)}": (kind, shape)
        for kind, shape in itertools.product(KINDS, SHAPES)
    }
    kernels = "".join(write_kernel(name, *case) for name, case in cases.items())
    source = folder / "collapsed.mlir"
    source.write_text(
        f"module attributes {{gpu.container_module}} {{ gpu.module @m {{{kernels}}}}}\n"
    )

    def get_launches(_: Signatures) -> dict[str, Launch]:
        return {name: make_launch(*case) for name, case in cases.items()}

    return Corpus(source, {name: name for name in cases}, get_launches)
