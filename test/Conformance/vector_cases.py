"""Operations on vectors that touch no memory, against NumPy's on arrays."""

import functools

import numpy as np
from collective_cases import list_operators
from datatypes import FLOATS, scalar
from harness import Case, each

# Moving elements depends only on how they are held.
MOVED = ["i1", "i8", "i64", "index", "bf16", "f32", "f8E4M3FN"]
COMPUTED = ["i1", "i8", "i32", "i128", "index", "f16", "bf16", "f32", "f64", "f8E5M2"]
# Any sum of a few products of these is exact, even in 8 bits.
SMALL = [0, 0, 1, -1]


def typed(element, text, operands, results, function, **details):
    """A case in which T stands for `element`. A type that starts with a digit is a
    vector, {0} is the first operand's type, and so on through the results."""

    def spell(name):
        name = name.replace("T", element)
        return f"vector<{name}>" if name[0].isdigit() else name

    operands, results = ([*map(spell, x.split())] for x in (operands, results))
    text = text.replace("$T", element)
    for i, name in enumerate([*operands, *results]):
        text = text.replace(f"{{{i}}}", name)
    return Case(text, operands, results, each(function), samples=32, **details)


def replaced(array, where, values):
    array = array.copy()
    array[where] = values
    return array


def interleave(a, b):
    return np.stack([a, b], -1).reshape(*a.shape[:-1], -1)


def generate_moves(element):
    case = functools.partial(typed, element)
    broadcast = "%r = vector.broadcast %a : {0} to {1}"
    yield case(broadcast, "T", "2x3xT", lambda a: np.full((2, 3), a))
    yield case(broadcast, "3x1xT", "2x3x4xT", lambda a: np.broadcast_to(a, (2, 3, 4)))
    yield case(broadcast, "vector<T>", "3xT", lambda a: np.full(3, a))
    yield case(
        "%r = vector.extract %a[1] : {1} from {0}", "2x3xT", "3xT", lambda a: a[1]
    )
    yield case(
        "%r = vector.extract %a[1, %b] : {2} from {0}",
        "2x3xT index",
        "T",
        lambda a, b: a[1, b],
        choices={1: range(3)},
    )
    yield case(
        "%r = vector.extract %a[%b] : {2} from {0}",
        "2x3xT index",
        "3xT",
        lambda a, b: a[b],
        choices={1: range(2)},
    )
    yield case(
        "%r = vector.insert %a, %b[%c, %d] : {0} into {1}",
        "T 2x3xT index index",
        "2x3xT",
        lambda a, b, c, d: replaced(b, (c, d), a),
        choices={2: range(2), 3: range(3)},
    )
    yield case(
        "%r = vector.extract_strided_slice %a\n"
        "  {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : {0} to {1}",
        "3x5xT",
        "2x2xT",
        lambda a: a[1:, 2:4],
    )
    yield case(
        "%r = vector.insert_strided_slice %a, %b\n"
        "  {offsets = [1, 1, 2], strides = [1, 1]} : {0} into {1}",
        "2x2xT 2x3x5xT",
        "2x3x5xT",
        lambda a, b: replaced(b, np.s_[1, 1:, 2:4], a),
    )
    yield case(
        "%r = vector.shuffle %a, %b [4, 0, 2, 0] : {0}, {1}",
        "2xT 3xT",
        "4xT",
        lambda a, b: np.concatenate([a, b])[[4, 0, 2, 0]],
    )
    yield case(
        "%r = vector.shuffle %a, %b [2, 0] : {0}, {1}",
        "2x3xT 1x3xT",
        "2x3xT",
        lambda a, b: np.stack([b[0], a[0]]),
    )
    for shape, doubled in [("3xT", "6xT"), ("2x3xT", "2x6xT")]:
        yield case(
            "%r = vector.interleave %a, %b : {0} -> {2}",
            f"{shape} {shape}",
            doubled,
            interleave,
        )
        yield case(
            "%r, %s = vector.deinterleave %a : {0} -> {1}",
            doubled,
            f"{shape} {shape}",
            lambda a: (a[..., ::2], a[..., 1::2]),
        )
    yield case(
        "%r = vector.shape_cast %a : {0} to {1}",
        "2x3x2xT",
        "3x4xT",
        lambda a: a.reshape(3, 4),
    )
    yield case(
        "%r = vector.transpose %a, [2, 0, 1] : {0} to {1}",
        "2x3x4xT",
        "4x2x3xT",
        lambda a: a.transpose(2, 0, 1),
    )
    yield case(
        "%x:4 = vector.to_elements %a : {0}\n"
        "%r = vector.from_elements %x#3, %x#0, %b, %x#1 : {2}",
        "2x2xT T",
        "2x2xT",
        lambda a, b: np.array([[a[1, 1], a[0, 0]], [b, a[0, 1]]], a.dtype),
    )


def generate_masks():
    case = functools.partial(typed, "i1")
    rows, columns = np.indices((3, 5))
    yield case(
        "%r = vector.create_mask %a, %b : {2}",
        "index index",
        "3x5xT",
        lambda a, b: (rows < a) & (columns < b),
        choices=dict.fromkeys([0, 1], [-(2**40), -1, 0, 1, 2, 3, 5, 6, 2**32 + 1]),
    )
    yield case(
        "%r = vector.constant_mask [2, 3] : {1}",
        "T",
        "3x5xT",
        lambda _: (rows < 2) & (columns < 3),
    )
    yield case("%r = vector.step : {1}", "T", "5xindex", lambda _: np.arange(5))


def generate_bitcasts():
    for source, target in [
        ("2x8xi8", "2x2xi32"),
        ("1xi64", "4xi16"),
        ("8xi4", "1xi32"),
    ]:
        widths = [scalar(name.rpartition("x")[2]).width for name in (source, target)]

        def regroup(a, widths=widths):
            bits = a[..., None] >> np.arange(widths[0]).astype(object) & 1
            bits = bits.reshape(*a.shape[:-1], -1, widths[1])
            return (bits << np.arange(widths[1]).astype(object)).sum(-1)

        yield typed("", "%r = vector.bitcast %a : {0} to {1}", source, target, regroup)


def generate_reductions(element):
    case = functools.partial(typed, element)
    for name, (combine, values) in list_operators(scalar(element)).items():
        if element not in ("i32", "f32") and name not in ("add", "maxsi", "maximumf"):
            continue
        details = {
            "choices": dict.fromkeys([0, 1], values),
            "ulps": 0 if name.endswith("numf") or name == "add" else None,
        }

        def fold(rows, combine=combine):
            return functools.reduce(combine, rows)

        def fold_row(values, fold=fold):
            return fold(
                np.asarray(values, object if element not in FLOATS else None)[:, None]
            )[0]

        yield case(
            f"%r = vector.reduction <{name}>, %a : {{0}} into {{1}}",
            "5xT",
            "T",
            fold_row,
            **details,
        )
        yield case(
            f"%r = vector.mask %c {{ vector.reduction <{name}>, %a, %b"
            " : {0} into {1} } : {2} -> {1}",
            "5xT T 5xi1",
            "T",
            lambda a, b, c, fold_row=fold_row: fold_row([b, *a[c != 0]]),
            **details,
        )
        yield case(
            f"%r = vector.multi_reduction <{name}>, %a, %b [0, 2] : {{0}} to {{1}}",
            "2x3x2xT 3xT",
            "3xT",
            lambda a, b, fold=fold: fold([b, *a.transpose(0, 2, 1).reshape(4, 3)]),
            **details,
        )
        for is_inclusive in [True, False]:

            def scan(a, b, fold=fold, is_inclusive=is_inclusive):
                rows = list(a) if is_inclusive else [b, *a[:-1]]
                return np.stack([fold(rows[: i + 1]) for i in range(len(a))])

            yield case(
                f"%r, %last = vector.scan <{name}>, %a, %b\n"
                f"  {{inclusive = {str(is_inclusive).lower()}, reduction_dim = 0}}"
                " : {0}, {1}",
                "3x2xT 2xT",
                "3x2xT",
                scan,
                **details,
            )


def contract(maps, iterators, kind="add"):
    maps = ", ".join(f"affine_map<(i, j, k) -> ({map})>" for map in maps)
    iterators = ", ".join(f'"{name}"' for name in iterators.split())
    return (
        f"vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}],"
        f" kind = #vector.kind<{kind}>}} %a, %b, %c : {{0}}, {{1}} into {{2}}"
    )


PRODUCT = ["i, k", "k, j", "i, j"], "parallel parallel reduction"


def generate_products(element):
    is_float = element in FLOATS
    choices = dict.fromkeys(range(3), SMALL) if is_float else {}
    case = functools.partial(typed, element, choices=choices, ulps=0)
    matrices = "2x3xT 3x2xT 2x2xT"
    yield case(
        f"%r = {contract(*PRODUCT)}", matrices, "2x2xT", lambda a, b, c: a @ b + c
    )
    yield case(
        f"%r = {contract(['i, j, k', 'k, j', 'i'], 'parallel reduction reduction')}",
        "2x2x3xT 3x2xT 2xT",
        "2xT",
        lambda a, b, c: (a * b.T).sum((1, 2)) + c,
    )
    yield case(
        f"%r = vector.mask %d {{ {contract(*PRODUCT)} }} : {{3}} -> {{2}}",
        f"{matrices} 2x2x3xi1",
        "2x2xT",
        lambda a, b, c, d: np.where(d != 0, a[:, None] * b.T, 0).sum(2) + c,
    )
    kind = "maxnumf" if is_float else "maxsi"
    wrap = scalar(element).wrap
    yield case(
        f"%r = {contract(*PRODUCT, kind)}",
        matrices,
        "2x2xT",
        lambda a, b, c: np.maximum(wrap(a[:, None] * b.T).max(2), c),
    )
    yield case(
        "%r = vector.outerproduct %a, %b, %c : {0}, {1}",
        "2xT 3xT 2x3xT",
        "2x3xT",
        lambda a, b, c: np.outer(a, b) + c,
    )
    yield case(
        f"%r = vector.outerproduct %a, %b, %c {{kind = #vector.kind<{kind}>}}"
        " : {0}, {1}",
        "3xT T 3xT",
        "3xT",
        lambda a, b, c: np.maximum(wrap(a * b), c),
    )
    if is_float:
        yield case(
            "%r = vector.fma %a, %b, %c : {0}",
            "2x3xT 2x3xT 2x3xT",
            "2x3xT",
            lambda a, b, c: a * b + c,
        )


def generate():
    for element in MOVED:
        yield from generate_moves(element)
    yield from generate_masks()
    yield from generate_bitcasts()
    for element in COMPUTED:
        yield from generate_reductions(element)
        yield from generate_products(element)
    # The products do not fit the operands' type.
    for narrow, wide, values in [
        ("i8", "i32", [-128, 127, 90]),
        ("f16", "f32", [300, 1025, -3]),
        ("f8E4M3FN", "f32", [448, 13, -3]),
    ]:
        yield typed(
            narrow,
            f"%r = {contract(*PRODUCT)}",
            f"2x3xT 3x2xT 2x2x{wide}",
            f"2x2x{wide}",
            lambda a, b, c: a @ b + c,
            choices=dict.fromkeys(range(3), values),
        )
