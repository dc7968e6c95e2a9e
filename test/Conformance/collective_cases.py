"""Operations in which the work-items of a wave or a group take part together."""

import dataclasses
import functools
import itertools

import numpy as np
from datatypes import FLOATS, Type
from float_cases import maximum, minimum
from harness import (
    GFX942,
    GFX950,
    GFX1030_WAVE64,
    GFX1100,
    GFX1100_WAVE64,
    GFX1250,
    Case,
    Launch,
)

SHAPES = [(5, 3, 1), (16, 12, 1), (1, 70, 1), (33, 3, 1), (7, 5, 3), (1, 1, 65)]
SOME_GROUPS = [Launch(shape) for shape in [(1, 1, 1), (45, 1, 1), (13, 5, 3)]]
MANY_GROUPS = [
    *(Launch((size, 1, 1)) for size in [1, 2, 31, 32, 33, 63, 64, 65, 129, 256]),
    *map(Launch, SHAPES),
]
ALL_GROUPS = [
    *(Launch((size, 1, 1)) for size in [*range(1, 257), *range(257, 1024, 37), 1024]),
    *map(Launch, [*SHAPES, (32, 32, 1), (10, 10, 10)]),
]


def list_operators(element):
    """Maps each operator to its meaning, and to values that any order sums alike."""
    if element.name in FLOATS:
        numbers = [*np.linspace(-6, 6, 97), -0.0, np.inf]
        return {
            "add": (np.add, [0] * 8 + [1, -1]),
            "mul": (np.multiply, [1, -1] * 30 + [2, 0.5]),
            "minnumf": (np.fmin, [*numbers, np.nan]),
            "maxnumf": (np.fmax, [*numbers, np.nan]),
            "minimumf": (minimum, [*numbers * 2, np.nan]),
            "maximumf": (maximum, [*numbers * 2, np.nan]),
        }
    u, rng = element.unsigned, np.random.default_rng(0)
    anything = element.random(rng, 300)
    one_bit = np.array([1 << bit for bit in range(element.width)] + [0] * 60, object)
    return {
        "add": (np.add, anything),
        "mul": (lambda a, b: u(a * b), anything | 1),
        "minsi": (np.minimum, abs(anything) >> 1 | 1),
        "maxsi": (np.maximum, ~(abs(anything) >> 1)),
        "minui": (lambda a, b: np.minimum(u(a), u(b)), anything | 1),
        "maxui": (lambda a, b: np.maximum(u(a), u(b)), anything),
        "and": (np.bitwise_and, ~one_bit),
        "or": (np.bitwise_or, one_bit),
        "xor": (np.bitwise_xor, anything),
    }


def reduce_by(keys, values, combine, active=True):
    """Gives each active work-item the total of the active ones that share its key."""
    results = values.copy()
    for key in np.unique(keys):
        members = np.flatnonzero((keys == key) & active)
        if not len(members):
            continue
        if isinstance(combine, np.ufunc):
            results[members] = combine.reduce(values[members])
        else:
            rows = (values[i : i + 1] for i in members)
            results[members] = functools.reduce(combine, rows)
    return results


def only_if_set(text, type):
    """Lets the work-items whose %b is set run `text`, which defines %x."""
    return f"""%r = scf.if %b -> {type} {{
      {text}
      scf.yield %x : {type}
    }} else {{
      scf.yield %a : {type}
    }}"""


def reduction(chip, scope, name, type, launches, mark="", cluster=None):
    """`mark` is "uniform", or "divergent" if only some work-items take part."""
    combine, values = list_operators(Type.parse(type).element)[name]
    size, stride = cluster or (chip.wave, 1)

    def oracle(launch, a, active=None):
        items = np.arange(launch.size)
        keys = items - items % (size * stride) + items % stride
        keys = keys * (scope == "subgroup")
        return reduce_by(keys, a, combine, True if active is None else active != 0)

    text = f"gpu.{scope}_reduce {name} %a {mark.replace('divergent', '')}"
    text += f" cluster(size = {size}, stride = {stride})" if cluster else ""
    text += f"{' {}' * (scope == 'all')} : ({type}) -> {type}"
    is_divergent = mark == "divergent"
    return Case(
        only_if_set(f"%x = {text}", type) if is_divergent else f"%r = {text}",
        [type, *["i1"] * is_divergent],
        [type],
        oracle,
        ulps=0 if name.endswith("numf") else None,
        choices={0: values, 1: [0, 0, 0, 1] if size > 8 else [0, 1]},
        launches=launches,
        chip=chip,
    )


def generate_reductions(chip):
    for scope in ["all", "subgroup"]:
        yield reduction(chip, scope, "minsi", "i32", ALL_GROUPS, "uniform")
        yield reduction(chip, scope, "add", "i64", MANY_GROUPS, "divergent")
        yield reduction(chip, scope, "add", "f64", MANY_GROUPS)
        for type in ["i32", "f32"]:
            for name in list_operators(Type.parse(type).element):
                yield reduction(chip, scope, name, type, SOME_GROUPS, "uniform")
        for type in ["i1", "i8", "i16", "i24", "i64", "i128"]:
            yield reduction(chip, scope, "add", type, SOME_GROUPS, "uniform")
        for type in ["f16", "bf16", "f64", "f8E5M2", "f8E4M3FNUZ"]:
            yield reduction(chip, scope, "maxnumf", type, SOME_GROUPS, "uniform")
        for block in [(chip.wave, 3, 1), (chip.wave + 8, 1, 1)]:
            known = f"known_block_size = array<i32: {', '.join(map(str, block))}>"
            for mark in ["uniform", "divergent"]:
                case = reduction(chip, scope, "add", "i64", [Launch(block)], mark)
                yield dataclasses.replace(case, attributes=known)
    yield reduction(chip, "subgroup", "add", "i32", ALL_GROUPS)
    for type in ["vector<3xi8>", "vector<1xf32>", "vector<5xf16>", "vector<2xf64>"]:
        yield reduction(chip, "subgroup", "add", type, SOME_GROUPS)
    for size, stride in [(1, 1), (2, 1), (8, 1), (4, 2), (2, 16), (chip.wave // 4, 4)]:
        for mark in ["uniform", "divergent"]:
            cluster = size, stride
            yield reduction(chip, "subgroup", "add", "i32", MANY_GROUPS, mark, cluster)


def generate_group_programs(chip):
    def case(body, oracle, **details):
        details = {"launches": MANY_GROUPS, "chip": chip} | details
        return Case(body, ["i32"], ["i32"], oracle, **details)

    # The first that is odd: associative, but not commutative.
    yield case(
        """%r = gpu.all_reduce %a uniform {
        ^bb0(%x: i32, %y: i32):
          %isOdd = arith.trunci %x : i32 to i1
          cf.cond_br %isOdd, ^first, ^second
        ^first:
          gpu.yield %x : i32
        ^second:
          gpu.yield %y : i32
        } : (i32) -> i32""",
        lambda _, a: next((x for x in a if x % 2), a[-1]),
        choices={0: [*range(0, 80, 2), 101, 103]},
    )
    yield case(
        """%r = gpu.all_reduce %a uniform {
        ^bb0(%x: i32, %y: i32):
          %sum = arith.addi %x, %y : i32
          gpu.yield %sum : i32
        } : (i32) -> i32""",
        lambda _, a: np.array(a.sum(), object),
        launches=ALL_GROUPS,
    )

    def alternate(_, a):
        for _ in range(3):
            a = (a - a.sum() + 2**31) % 2**32 - 2**31
            a = a ^ a.max()
        return a

    step = """%sum = gpu.all_reduce add %x {} : (i32) -> i32
      %y = arith.subi %x, %sum : i32
      %most = gpu.all_reduce maxsi %y {} : (i32) -> i32
      %next = arith.xori %y, %most : i32"""
    loop = """%c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> i32 : i32 {{
        {}
        scf.yield %next : i32
      }}"""
    yield case(loop.format(step), alternate)
    yield case(
        loop.format("%next = func.call @_step(%x) : (i32) -> i32"),
        alternate,
        symbols=f"""func.func @_step(%x: i32) -> i32 attributes {{no_inline}} {{
          {step}
          return %next : i32
        }}""",
    )
    yield case(
        f"""%c0 = arith.constant 0 : i32
        %c1 = arith.constant 1 : i32
        %c3 = arith.constant 3 : i32
        cf.br ^loop(%c0, %a : i32, i32)
        ^loop(%i: i32, %x: i32):
          {step}
          %j = arith.addi %i, %c1 : i32
          %more = arith.cmpi slt, %j, %c3 : i32
          cf.cond_br %more, ^loop(%j, %next : i32, i32), ^done(%next : i32)
        ^done(%r: i32):""",
        alternate,
    )
    # Whole waves stay away.
    for first, end in [(0, 70), (100, 256), (130, 131)]:
        yield case(
            f"""%first = arith.constant {first} : i32
            %count = arith.constant {end - first} : i32
            %place = arith.subi %item, %first : i32
            %b = arith.cmpi ult, %place, %count : i32
            """
            + only_if_set("%x = gpu.all_reduce add %a {} : (i32) -> i32", "i32"),
            lambda _, a, first=first, end=end: reduce_by(
                np.zeros(256), a, np.add, np.isin(range(256), range(first, end))
            ),
            launches=[Launch((256, 1, 1))],
        )
    yield case(
        """%tile = memref.get_global @_tile : memref<256xi32, 3>
        %own = arith.index_cast %item : i32 to index
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %half = arith.shrui %own, %c1 : index
        memref.store %a, %tile[%own] : memref<256xi32, 3>
        gpu.barrier
        %x = memref.load %tile[%half] : memref<256xi32, 3>
        amdgpu.lds_barrier
        memref.store %x, %tile[%own] : memref<256xi32, 3>
        rocdl.barrier
        %r = memref.load %tile[%half] : memref<256xi32, 3>""",
        lambda _, a: a[np.arange(len(a)) // 4],
        symbols='memref.global "private" @_tile : memref<256xi32, 3> = uninitialized',
    )


def move_where_valid(text, type):
    """What is not valid is left open, so the lane keeps its own value there."""
    return f"%x, %s = {text} : {type}\n%r = arith.select %s, %x, %a : {type}"


def take_from_lanes(chip, a, find_source):
    items = np.arange(len(a))
    lanes = items % chip.wave
    source, valid = find_source(lanes)
    return a[np.where(valid, items - lanes + source, items)], valid


SHUFFLES = {
    "xor": np.bitwise_xor,
    "up": np.subtract,
    "down": np.add,
    "idx": lambda lanes, offset: offset,
}


def shuffle(chip, mode, type, offset=None, width=None):
    """Without an offset, each lane has its own, and each group its own width."""
    launch = Launch((16, chip.wave // 8, 1), (1 if width else chip.wave, 1, 1))

    def oracle(launch, a, b):
        widths = width or np.arange(len(a)) // launch.size + 1

        def find_source(lanes):
            source = SHUFFLES[mode](lanes, b.astype(int) if offset is None else offset)
            return source, (lanes < widths) & (source >= 0) & (source < widths)

        return take_from_lanes(chip, a, find_source)

    body = f"%offset = arith.constant {offset or 0} : i32\n"
    body += f"%width = arith.constant {width or 1} : i32\n"
    body += "%varying = arith.addi %item.id3, %width : i32\n"
    operands = "%offset, %width" if width else "%b, %varying"
    body += move_where_valid(f"gpu.shuffle {mode} %a, {operands}", type)
    choices = {1: range(chip.wave + 2)}
    return Case(
        body,
        [type, "i32"],
        [type, "i1"],
        oracle,
        choices=choices,
        launches=[launch],
        chip=chip,
    )


MOVED_TYPES = ["i1", "i8", "i24", "i64", "i128", "f16", "f64", "f8E5M2"]
MOVED_TYPES += ["vector<3xi8>", "vector<5xi1>", "vector<3xf16>", "vector<3xf32>"]


def generate_exchanges(chip, types):
    for mode in SHUFFLES:
        yield shuffle(chip, mode, "i32")
        for offset, width in [(3, chip.wave), (5, 16)]:
            yield shuffle(chip, mode, "f32", offset, width)
    for offset in [16, 32]:
        yield shuffle(chip, "xor", "i64", offset, chip.wave)
    launches = [Launch((chip.wave, 2, 1))]
    for type, (offset, width) in zip(
        ["i32", "i32", "i32", *types],
        itertools.cycle([(0, 1), (5, 8), (19, chip.wave)]),
    ):

        def rotate(lanes, offset=offset, width=width):
            return (lanes + offset) % width, lanes < width

        yield Case(
            move_where_valid(f"gpu.rotate %a, {offset}, {width}", type),
            [type],
            [type, "i1"],
            lambda _, a, rotate=rotate: take_from_lanes(chip, a, rotate),
            launches=launches,
            chip=chip,
        )
    for type in types:
        yield shuffle(chip, "down", type, 7, chip.wave)
    for type in [
        "i32",
        *types,
        *["index", "vector<2x2xi16>", "complex<f32>"] * bool(types),
    ]:
        yield Case(
            "%lane = arith.constant 9 : i32\n"
            f"%r = gpu.subgroup_broadcast %a, specific_lane %lane : {type}",
            [type],
            [type],
            lambda _, a: take_from_lanes(chip, a, lambda lanes: (9, True))[0],
            launches=launches,
            chip=chip,
        )
    yield Case(
        only_if_set("%x = gpu.subgroup_broadcast %a, first_active_lane : i64", "i64"),
        ["i64", "i1"],
        ["i64"],
        lambda _, a, b: reduce_by(
            np.arange(len(a)) // chip.wave, a, lambda first, _: first, b != 0
        ),
        launches=MANY_GROUPS,
        chip=chip,
    )


def get_places(launch):
    """Returns each work-item's place in its group, and its group's in the grid."""
    sizes = [*launch.block, *launch.grid]
    places = np.unravel_index(np.arange(np.prod(sizes)), sizes, order="F")
    return np.stack(places[:3], -1), np.stack(places[3:], -1)


def by_axis(text, oracle, launches, type="index", **details):
    body = "".join(f"%{axis} = {text.format(axis)}\n" for axis in "xyz")
    body += f"%r = vector.from_elements %x, %y, %z : vector<3x{type}>"
    return Case(
        body,
        [],
        [f"vector<3x{type}>"],
        lambda launch: np.asarray(oracle(launch, *get_places(launch))),
        launches=launches,
        **details,
    )


def generate_places(chip):
    launches = [Launch((5, 3, 2), (2, 3, 4)), Launch((70, 1, 1), (3, 1, 1))]
    for name, register, oracle in [
        ("thread_id", "workitem.id", lambda launch, item, group: item),
        ("block_id", "workgroup.id", lambda launch, item, group: group),
        ("block_dim", "workgroup.dim", lambda launch, *_: launch.block),
        ("grid_dim", "grid.dim", lambda launch, *_: launch.grid),
        ("global_id", None, lambda launch, item, group: group * launch.block + item),
    ]:
        yield by_axis(f"gpu.{name} {{}}", oracle, launches, chip=chip)
        if register:
            text = f"rocdl.{register}.{{}} : i64" if "dim" in name else None
            type = "i64" if text else "i32"
            text = text or f"rocdl.{register}.{{}} : i32"
            yield by_axis(text, oracle, launches, type, chip=chip)
    for text, oracle in {
        "gpu.lane_id": lambda launch: np.arange(launch.size) % chip.wave,
        "gpu.subgroup_id : index": lambda launch: np.arange(launch.size) // chip.wave,
        "gpu.subgroup_size : index": lambda launch: chip.wave,
        "gpu.num_subgroups : index": lambda launch: -(-launch.size // chip.wave),
    }.items():
        yield Case(
            f"%r = {text}", [], ["index"], oracle, launches=MANY_GROUPS, chip=chip
        )


def generate_clusters():
    size = np.array([2, 1, 3])
    for text, oracle in {
        "gpu.cluster_id {}": lambda launch, item, group: group // size,
        "gpu.cluster_block_id {}": lambda launch, item, group: group % size,
        "gpu.cluster_dim {}": lambda launch, *_: launch.grid // size,
        "gpu.cluster_dim_blocks {}": lambda *_: size,
        "rocdl.cluster.id.{} : i32": lambda launch, item, group: group // size,
    }.items():
        yield by_axis(
            text,
            oracle,
            [Launch((2, 1, 1), (6, 2, 6))],
            "index" if text.startswith("gpu") else "i32",
            chip=GFX1250,
            attributes="known_cluster_size = array<i32: 2, 1, 3>",
        )


def generate():
    for chip in [GFX942, GFX1100]:
        yield from generate_reductions(chip)
        yield from generate_group_programs(chip)
        yield from generate_exchanges(chip, MOVED_TYPES)
        yield from generate_places(chip)
    # These exchange values by other means, or not across the middle of a wave.
    for chip in [GFX950, GFX1030_WAVE64, GFX1100_WAVE64, GFX1250]:
        yield from generate_exchanges(chip, [])
        yield reduction(chip, "all", "add", "i64", MANY_GROUPS, "uniform")
        cluster = chip.wave // 4, 4
        launches = [Launch((128, 1, 1))]
        yield dataclasses.replace(
            reduction(chip, "subgroup", "add", "i32", launches, "uniform", cluster),
            attributes="known_block_size = array<i32: 128, 1, 1>",
        )
        yield reduction(
            chip, "subgroup", "add", "i32", MANY_GROUPS, "divergent", cluster
        )
    yield from generate_clusters()
