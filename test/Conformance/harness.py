"""Makes a kernel of each case, runs it on the CPU, and compares with its oracle."""

import itertools
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from datatypes import Complex, Type


@dataclass(frozen=True)
class Chip:
    name: str
    wave: int


GFX942, GFX950 = Chip("gfx942", 64), Chip("gfx950", 64)
GFX1100, GFX1100_WAVE64 = Chip("gfx1100", 32), Chip("gfx1100", 64)
GFX1030_WAVE64, GFX1250 = Chip("gfx1030", 64), Chip("gfx1250", 32)


@dataclass(frozen=True)
class Launch:
    block: tuple
    grid: tuple = (1, 1, 1)

    @property
    def size(self):
        return math.prod(self.block)


@dataclass
class Case:
    """Operations on %a, %b, %c and %d that define %r, %s and %t.

    Each work-item has operands of its own. `oracle` takes them as arrays with a row
    for each, returns the results likewise, and changes memrefs in place.
    """

    body: str
    operands: Sequence[str]
    results: Sequence[str]
    oracle: Callable
    # How far a float may be from the exact result. None asks for it rounded to
    # nearest, and 0 allows a zero of either sign too.
    ulps: float | None = None
    # Says for which operands the result is defined.
    domain: Callable | None = None
    # Values to choose from for some operands, by position.
    choices: dict = field(default_factory=dict)
    # The operands are constants, so that folders do the work.
    is_constant: bool = False
    # If there are any, `oracle` takes the launch first.
    launches: Sequence[Launch] = ()
    chip: Chip = GFX942
    # Functions and globals. In these and in the body, @_ starts a private name.
    symbols: str = ""
    attributes: str = ""
    samples: int = 256


@dataclass
class Compiled:
    """Operations that only the chip can run, and the instruction that they give."""

    body: str
    operands: Sequence[str]
    results: Sequence[str]
    instruction: str
    chip: Chip = GFX942
    symbols: str = ""
    attributes: str = ""
    launches = ()
    is_constant = False


@dataclass
class Refusal:
    """A kernel's arguments and body, for which `operation` is to be refused."""

    operation: str
    arguments: str
    body: str
    chip: Chip = GFX942


def each(function):
    """Makes an oracle of a function of one work-item's operands."""

    def oracle(*operands):
        rows = [function(*row) for row in zip(*operands, strict=True)]
        if rows[0] is None:
            return ()
        if isinstance(rows[0], tuple):
            return tuple(stack(column) for column in zip(*rows, strict=True))
        return stack(rows)

    def stack(rows):
        is_integer = np.asarray(rows[0]).dtype.kind in "Oiu"
        return np.array(rows, object if is_integer else None)

    return oracle


def _get_casts(type):
    """Lists the types between memory and `type`, with the casts down and up."""
    element = type.element
    is_complex = isinstance(element, Complex)
    element = element.part if is_complex else element
    count = 2 if is_complex else type.count

    def flat(name):
        return f"vector<{count}x{name}>" if type.container or is_complex else name

    steps = [(flat(f"i{8 * element.size}"), None, None)]
    if element.width < 8 * element.size:
        steps.append((flat(f"i{element.width}"), "arith.trunci", "arith.extui"))
    if element.name != f"i{element.width}":
        cast = "arith.index_cast" if element.name == "index" else "arith.bitcast"
        steps.append((flat(element.name), cast, cast))
    if type.container and len(type.shape) != 1:
        steps.append((type.name, "vector.shape_cast", "vector.shape_cast"))
    return steps


def _write_address(name, type):
    return (
        f"%{name}.at = llvm.getelementptr %{name}.data[%item] : "
        f"(!llvm.ptr<1>, i32) -> !llvm.ptr<1>, !llvm.array<{type.size} x i8>"
    )


def _write_operand(name, type, constant):
    if type.container == "memref":
        yield f"%{name}.size = arith.constant {type.size} : i32"
        yield f"%{name}.byte = arith.muli %item, %{name}.size : i32"
        yield f"%{name}.at = arith.index_cast %{name}.byte : i32 to index"
        yield f"%{name} = memref.view %{name}.data[%{name}.at][]"
        yield f"  : memref<?xi8> to {type.name}"
        return
    steps = _get_casts(type)
    is_complex = isinstance(type.element, Complex)
    names = [f"%{name}.{i}" for i in range(len(steps))]
    if not is_complex:
        names[-1] = f"%{name}"
    if constant is None:
        yield _write_address(name, type)
        yield f"{names[0]} = llvm.load %{name}.at {{alignment = 1}}"
        yield f"  : !llvm.ptr<1> -> {steps[0][0]}"
    else:
        digits = constant.tobytes().hex()
        yield f'{names[0]} = arith.constant dense<"0x{digits}"> : {steps[0][0]}'
    for i, (to, cast, _) in enumerate(steps[1:]):
        yield f"{names[i + 1]} = {cast} {names[i]} : {steps[i][0]} to {to}"
    if is_complex:
        yield f"%{name}.parts:2 = vector.to_elements {names[-1]} : {steps[-1][0]}"
        yield f"%{name} = complex.create %{name}.parts#0, %{name}.parts#1 : {type.name}"


def _write_result(name, type):
    steps = _get_casts(type)
    value = f"%{name}"
    if isinstance(type.element, Complex):
        yield f"%{name}.re = complex.re {value} : {type.name}"
        yield f"%{name}.im = complex.im {value} : {type.name}"
        value = f"%{name}.parts"
        yield f"{value} = vector.from_elements %{name}.re, %{name}.im : {steps[-1][0]}"
    for i in reversed(range(1, len(steps))):
        source, _, cast = steps[i]
        yield f"%{name}.{i} = {cast} {value} : {source} to {steps[i - 1][0]}"
        value = f"%{name}.{i}"
    yield _write_address(name, type)
    yield f"llvm.store {value}, %{name}.at {{alignment = 1}}"
    yield f"  : {steps[0][0]}, !llvm.ptr<1>"


_ITEM_IN_ROW = """
%item.x = rocdl.workitem.id.x : i32
%item.group = rocdl.workgroup.id.x : i32
%item.size = llvm.mlir.constant(256 : i32) : i32
%item.first = llvm.mul %item.group, %item.size : i32
%item = llvm.add %item.first, %item.x : i32"""


def _write_item():
    """Numbers the work-items of any launch, by strides that the host works out."""
    yield "%item.0 = llvm.mlir.constant(0 : i32) : i32"
    ids = itertools.product(["workitem", "workgroup"], "xyz")
    for i, (level, axis) in enumerate(ids):
        total = "%item" if i == 5 else f"%item.{i + 1}"
        yield f"%item.id{i} = rocdl.{level}.id.{axis} : i32"
        yield f"%item.step{i} = llvm.mul %item.id{i}, %item.stride{i} : i32"
        yield f"{total} = llvm.add %item.{i}, %item.step{i} : i32"


def write_kernel(case, name):
    operands = dict(zip("abcd", map(Type.parse, case.operands), strict=False))
    results = dict(zip("rst", map(Type.parse, case.results), strict=False))
    arguments = [
        f"%{key}.data: "
        + ("memref<?xi8>" if type.container == "memref" else "!llvm.ptr<1>")
        for key, type in (operands | results).items()
    ]
    lines, attributes = [_ITEM_IN_ROW], [case.attributes] * bool(case.attributes)
    if case.launches:
        arguments += [f"%item.stride{i}: i32" for i in range(6)]
        if "known_block_size" not in case.attributes:
            attributes.append('rocdl.flat_work_group_size = "1,1024"')
        lines = list(_write_item())
    constants = _choose_operands(case, 1) if case.is_constant else None
    for i, (key, type) in enumerate(operands.items()):
        constant = constants and type.element.encode(constants[i])
        lines += _write_operand(key, type, constant)
    lines.append(case.body)
    for key, type in results.items():
        lines += _write_result(key, type)
    header = f"gpu.func @{name}({', '.join(arguments)}) kernel"
    header += f" attributes {{{', '.join(attributes)}}} {{"
    text = "\n".join([case.symbols, header, *lines, "gpu.return", "}"])
    return text.replace("@_", f"@{name}_")


def _choose_operands(case, items, seed=0):
    """Returns combinations of edge values, and then random ones."""
    rng = np.random.default_rng([zlib.crc32(case.body.encode()), seed])
    types = [Type.parse(name) for name in case.operands]
    is_elementwise = len({type.shape for type in types}) == 1
    edges = [case.choices.get(i, type.element.edges()) for i, type in enumerate(types)]
    total = math.prod(map(len, edges))
    room = items * types[0].count * 2 // 3 if is_elementwise else 0
    picks = rng.permutation(total)[:room] if room and not case.launches else []
    combinations = np.unravel_index(np.array(picks, int), list(map(len, edges)) or 1)

    operands = []
    for i, type in enumerate(types):
        count = items * type.count
        if i in case.choices:
            edges[i] = np.asarray(edges[i])
            if hasattr(type.element, "wrap"):
                edges[i] = type.element.wrap(edges[i])
        values = rng.choice(edges[i], count)
        if i not in case.choices:
            is_edge = rng.random(count) < 0.1
            values = np.where(is_edge, values, type.element.random(rng, count))
        values[: len(picks)] = edges[i][combinations[i]]
        operands.append(values)

    if case.domain:
        defined = np.asarray(case.domain(*operands), bool)
        assert defined.any(), f"no operand is in the domain {case}"
        order = np.where(
            defined,
            np.arange(len(defined)),
            rng.choice(np.flatnonzero(defined), len(defined)),
        )
        operands = [values[order] for values in operands]
    return [
        values.reshape(items, *type.shape)
        for values, type in zip(operands, types, strict=True)
    ]


def _run_launch(program, name, case, launch, check):
    items = launch.size * math.prod(launch.grid)
    types = [Type.parse(name) for name in [*case.operands, *case.results]]
    operands = _choose_operands(case, items, items if case.launches else 0)
    data = [
        type.element.encode(values).ravel().copy()
        for type, values in zip(types, operands, strict=False)
    ]
    data += [np.full(items * type.size, 0x5A, "u1") for type in types[len(data) :]]
    strides = np.cumprod([1, *launch.block, *launch.grid[:2]]).tolist()
    program.run(
        name,
        *data,
        *(strides if case.launches else []),
        grid=launch.grid,
        block=launch.block,
        dynamic_lds=1024,
        check=check,
    )

    after = [values.copy() for values in operands]
    results = case.oracle(*[launch] * bool(case.launches), *after)
    expected = [*after, *(results if isinstance(results, tuple) else [results])]
    for position, (type, raw, right) in enumerate(
        zip(types, data, expected, strict=True)
    ):
        if position < len(operands) and type.container != "memref":
            continue
        found = type.element.decode(raw).reshape(items, *type.shape)
        right = np.broadcast_to(right, found.shape)
        wrong = np.argwhere(~type.element.agree(found, right, case.ulps))
        if len(wrong):
            at = tuple(wrong[0])
            given = [v[at] if v.shape == found.shape else v[at[0]] for v in operands]
            return (
                f"{len(wrong)} wrong in {launch}, first at {list(map(int, at))}: "
                f"{', '.join(map(str, given))} gave {found[at]!s}, not {right[at]!s}"
            )
    return None


def run_case(program, name, case, check):
    """Describes the first wrong value, if there is one."""
    count = max(Type.parse(name).count for name in [*case.operands, "i1"])
    items = 1 if case.is_constant else max(case.samples // count, 16)
    row = Launch((min(items, 256), 1, 1), (math.ceil(items / 256), 1, 1))
    faults = (
        _run_launch(program, name, case, x, check) for x in case.launches or [row]
    )
    return next(filter(None, faults), None)
