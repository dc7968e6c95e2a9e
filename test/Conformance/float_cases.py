"""Arithmetic on floats, against NumPy's long doubles or exact fractions."""

import itertools
import math
from fractions import Fraction

import numpy as np
from datatypes import (
    FLOATS,
    INTEGERS,
    NARROW_FLOATS,
    WIDE_FLOATS,
    Real,
    round_half_away,
    round_to_odd,
    scalar,
)
from elementwise import CONSTANTS, SCALAR, VECTORS, apply, shaped
from harness import GFX942, GFX950, GFX1100

MODES = ["to_nearest_even", "to_nearest_away", "toward_zero", "upward", "downward"]
# Enough for each pair of edge values.
SAMPLES = 768


def in_double(function):
    """A long double has too few more bits to round a result twice without harm.
    A double rounds once for f64, and has enough more for the other types."""
    return lambda *operands: function(*(a.astype(np.float64) for a in operands))


def maximum(a, b):
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def minimum(a, b):
    return -maximum(-a, -b)


@np.vectorize(otypes=[Real])
def fuse(a, b, c):
    if not np.isfinite([a, b, c]).all():
        return Real(a) * b + c
    exact = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    return round_to_odd(exact) if exact else Real(a) * b + c


def from_libm(function):
    return in_double(np.vectorize(function, otypes=[Real]))


# The names, arity, meaning and tolerance of each operation. The tolerances of the
# device library's functions are those of OpenCL.
BASIC = [
    ("arith.addf llvm.fadd", 2, in_double(np.add), None),
    ("arith.subf llvm.fsub", 2, in_double(np.subtract), None),
    ("arith.mulf llvm.fmul", 2, in_double(np.multiply), None),
    ("arith.divf llvm.fdiv", 2, in_double(np.divide), None),
    ("arith.remf llvm.frem", 2, np.fmod, None),
    ("arith.negf llvm.fneg", 1, np.negative, None),
    ("arith.maximumf llvm.intr.maximum", 2, maximum, None),
    ("arith.minimumf llvm.intr.minimum", 2, minimum, None),
    ("arith.maxnumf llvm.intr.maxnum", 2, np.fmax, 0),
    ("arith.minnumf llvm.intr.minnum", 2, np.fmin, 0),
    ("math.absf llvm.intr.fabs", 1, np.abs, None),
    ("math.sqrt llvm.intr.sqrt", 1, in_double(np.sqrt), None),
    ("math.fma llvm.intr.fma", 3, fuse, None),
]
FUNCTIONS = [
    ("math.ceil llvm.intr.ceil", 1, np.ceil, None),
    ("math.floor llvm.intr.floor", 1, np.floor, None),
    ("math.trunc llvm.intr.trunc", 1, np.trunc, None),
    ("math.round llvm.intr.round", 1, round_half_away, None),
    (
        "math.roundeven llvm.intr.roundeven llvm.intr.rint llvm.intr.nearbyint",
        1,
        np.rint,
        None,
    ),
    ("math.acos llvm.intr.acos", 1, np.arccos, 4),
    ("math.acosh", 1, np.arccosh, 4),
    ("math.asin llvm.intr.asin", 1, np.arcsin, 4),
    ("math.asinh", 1, np.arcsinh, 4),
    ("math.atan llvm.intr.atan", 1, np.arctan, 5),
    ("math.atan2 llvm.intr.atan2", 2, np.arctan2, 6),
    ("math.atanh", 1, np.arctanh, 5),
    ("math.cbrt", 1, np.cbrt, 2),
    ("math.cos llvm.intr.cos", 1, np.cos, 4),
    ("math.cosh llvm.intr.cosh", 1, np.cosh, 4),
    ("math.erf", 1, from_libm(math.erf), 16),
    ("math.erfc", 1, from_libm(math.erfc), 16),
    ("math.exp llvm.intr.exp", 1, np.exp, 3),
    ("math.exp2 llvm.intr.exp2", 1, np.exp2, 3),
    ("llvm.intr.exp10", 1, lambda a: 10**a, 3),
    ("math.expm1", 1, np.expm1, 3),
    ("math.log llvm.intr.log", 1, np.log, 3),
    ("math.log10 llvm.intr.log10", 1, np.log10, 3),
    ("math.log1p", 1, np.log1p, 2),
    ("math.log2 llvm.intr.log2", 1, np.log2, 3),
    ("math.powf llvm.intr.pow", 2, np.power, 16),
    ("math.rsqrt", 1, lambda a: 1 / np.sqrt(a), 2),
    ("math.sin llvm.intr.sin", 1, np.sin, 4),
    ("math.sinh llvm.intr.sinh", 1, np.sinh, 4),
    ("math.tan llvm.intr.tan", 1, np.tan, 5),
    ("math.tanh llvm.intr.tanh", 1, np.tanh, 5),
]
ORDERS = {
    "eq": np.equal,
    "ne": lambda a, b: (a < b) | (a > b),
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def is_unordered(a, b):
    return np.isnan(a) | np.isnan(b)


PREDICATES = {
    "false": lambda a, b: False,
    "true": lambda a, b: True,
    "uno": is_unordered,
    "ord": lambda a, b: ~is_unordered(a, b),
    **{f"o{name}": order for name, order in ORDERS.items()},
    **{
        f"u{name}": lambda a, b, order=order: order(a, b) | is_unordered(a, b)
        for name, order in ORDERS.items()
    },
}


def get_domain(type, meaning):
    """Leaves out results for which `type` has no code."""
    if type.is_exponent:
        return lambda *operands: ~(meaning(*operands) <= 0)
    if type.nan == "none":
        return lambda *operands: ~np.isnan(meaning(*operands))
    return None


def get_shapes(name, is_basic=True):
    if name == "f16":
        return [
            SCALAR,
            *([*VECTORS, "vector<7x{}>"] if is_basic else ["vector<1x2x{}>"]),
        ]
    if is_basic and name == "f32":
        return [SCALAR, CONSTANTS]
    return [SCALAR, *VECTORS[:1] * (is_basic and name in ("bf16", "f8E4M3FNUZ"))]


def generate_arithmetic(name):
    type = FLOATS[name]
    # All narrow types take one road, so one of them stands for the rest.
    functions = FUNCTIONS if name in [*WIDE_FLOATS, "f8E5M2"] else []
    for row in BASIC + functions:
        names, arity, meaning, ulps = row
        for operation in names.split():
            text, shapes = apply(operation, arity), get_shapes(name, row in BASIC)
            if operation.startswith("llvm"):
                operands, types = ", ".join(["%a", "%b", "%c"][:arity]), ["{0}"] * arity
                text = f'%r = "{operation}"({operands}) : ({", ".join(types)}) -> {{0}}'
                shapes = [SCALAR] * (name in ("f32", "f64"))
            if "remf" in operation:
                shapes = [shape for shape in shapes if shape != CONSTANTS]
            if type.is_exponent and "negf" in operation:
                continue
            yield from shaped(
                text,
                [name] * arity,
                [name],
                meaning,
                shapes,
                ulps=min(ulps, 2) if ulps and type.width < 32 else ulps,
                domain=get_domain(type, meaning),
                samples=256 if arity == 3 else SAMPLES,
            )


def generate_classes(name):
    type, shapes = FLOATS[name], get_shapes(name)
    least = np.ldexp(Real(1), type.min_exponent)
    for operation, oracle in {
        "isfinite": np.isfinite,
        "isinf": np.isinf,
        "isnan": np.isnan,
        "isnormal": lambda a: np.isfinite(a) & (abs(a) >= least),
    }.items():
        yield from shaped(apply(f"math.{operation}", 1), [name], ["i1"], oracle, shapes)
    for predicate, oracle in PREDICATES.items():
        if name in WIDE_FLOATS or predicate == "ult":
            yield from shaped(
                f"%r = arith.cmpf {predicate}, %a, %b : {{0}}",
                [name] * 2,
                ["i1"],
                oracle,
                shapes if predicate == "ult" else [SCALAR],
                samples=SAMPLES,
            )


def generate_others(name):
    shapes = get_shapes(name, is_basic=False)
    yield from shaped(
        apply("math.copysign", 2),
        [name] * 2,
        [name],
        np.copysign,
        shapes,
        domain=lambda a, b: ~np.isnan(b),
    )
    yield from shaped(
        "%r = math.clampf %a to [%b, %c] : {0}",
        [name] * 3,
        [name],
        np.clip,
        shapes,
        ulps=0,
        domain=lambda a, b, c: b <= c,
    )
    yield from shaped(
        "%r, %s = math.sincos %a : {0}",
        [name],
        [name] * 2,
        lambda a: (np.sin(a), np.cos(a)),
        shapes,
        ulps=4,
    )
    for integer in ["i8", "i32", "i64", "index"]:
        yield from shaped(
            "%r = math.fpowi %a, %b : {0}, {1}",
            [name, integer],
            [name],
            raise_to_integer,
            shapes if integer == "i64" else [SCALAR],
            ulps=16,
        )


def raise_to_integer(a, b):
    return abs(a) ** to_real(b) * np.where(np.signbit(a) & (b % 2 == 1), -1, 1)


to_real = np.vectorize(round_to_odd, otypes=[Real])


def list_boundaries(source, target):
    """Numbers of `source` at and around those at which rounding to `target` turns."""
    values = target.table if target.width <= 8 else target.edges()
    if target.width > 8:
        values = np.append(values, target.random(np.random.default_rng(0), 50))
    middles = values + np.copysign(target.ulp(values), values) / 2
    middles = source.representable(middles)
    step = source.ulp(middles)
    return source.representable(
        np.concatenate(
            [values, middles, middles - step, middles + step, source.edges()]
        )
    )


def generate_float_cast(source, target, shapes=(SCALAR,), mode=None, chip=GFX942):
    source, target = FLOATS[source], FLOATS[target]
    operation = "extf" if source.width < target.width else "truncf"
    values = source.table if source.width <= 8 else list_boundaries(source, target)
    yield from shaped(
        f"%r = arith.{operation} %a {mode or ''} : {{0}} to {{1}}",
        [source.name],
        [target.name],
        lambda a: target.wrap(a, mode or MODES[0]),
        shapes,
        domain=get_domain(target, lambda a: a),
        choices={0: values},
        samples=len(values) * 3 // 2 + 2,
        chip=chip,
    )


def generate_float_casts():
    for source, target in itertools.permutations(FLOATS, 2):
        widths = sorted(FLOATS[name].width for name in (source, target))
        if widths[0] != widths[1] and (widths[1] > 8 or "f8E5M2" in (source, target)):
            yield from generate_float_cast(source, target)
    # Each chip has instructions for other formats, or for none.
    shapes = [SCALAR, *VECTORS, "vector<7x{}>"]
    for chip, names in {
        GFX942: ["f8E4M3FNUZ", "f8E5M2FNUZ", "f16"],
        GFX950: ["f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f4E2M1FN"],
        GFX1100: ["f8E4M3FNUZ", "bf16"],
    }.items():
        for name in names:
            for pair in itertools.permutations([name, "f32"]):
                yield from generate_float_cast(*pair, shapes, chip=chip)
    for name in ["f16", "f8E4M3FNUZ", "f8E5M2", "f4E2M1FN"]:
        for pair in itertools.permutations([name, "f32"]):
            yield from generate_float_cast(*pair, [CONSTANTS])
    for mode in MODES:
        for target in ["f16", "bf16", "f8E4M3FNUZ", "f8E5M2", "f8E8M0FNU", "f4E2M1FN"]:
            yield from generate_float_cast("f32", target, mode=mode)
        yield from generate_float_cast("f64", "f32", [SCALAR, VECTORS[0]], mode)
    for first, second in itertools.permutations(["f16", "bf16"]):
        yield from shaped(
            "%wide = arith.extf %a : {0} to f32\n%r = arith.truncf %wide : f32 to {1}",
            [first],
            [second],
            lambda a: a,
        )


def generate_integer_casts(name, integer, dialect="arith"):
    type, bits = FLOATS[name], scalar(integer)
    shapes = get_shapes(name) if integer == "i32" and dialect == "arith" else [SCALAR]
    # Just past a tie, by a bit that a conversion by way of f32 or f64 would lose.
    tie = (2 << type.mantissa_bits) + 1 << max(bits.width - type.mantissa_bits - 3, 0)
    edges = [tie, tie + 1, -tie - 1, *bits.edges()]
    edges += list(bits.random(np.random.default_rng(0), 100))
    for sign, view in {"si": bits.wrap, "ui": bits.unsigned}.items():
        yield from shaped(
            f"%r = {dialect}.{sign}tofp %a : {{0}} to {{1}}",
            [integer],
            [name],
            lambda a, view=view: to_real(view(a)),
            shapes,
            choices={0: np.array(edges, object)},
        )
        least = np.ldexp(Real(-1), bits.width - 1) * (sign == "si")
        end = least + np.ldexp(Real(1), bits.width)
        yield from shaped(
            f"%r = {dialect}.fpto{sign} %a : {{0}} to {{1}}",
            [name],
            [integer],
            np.frompyfunc(int, 1, 1),
            shapes,
            domain=lambda a, least=least, end=end: (np.trunc(a) >= least) & (a < end),
        )


def generate_scaling():
    def get_scale(b):
        return np.where(np.isfinite(b), np.ldexp(Real(0.5), np.frexp(b)[1]), np.nan)

    for narrow, wide, scale, chip in [
        ("f4E2M1FN", "f16", "f8E8M0FNU", GFX950),
        ("f8E4M3FN", "f32", "f8E8M0FNU", GFX950),
        ("f8E5M2", "bf16", "f32", GFX942),
        ("f6E3M2FN", "f64", "f8E8M0FNU", GFX942),
    ]:
        for operation, source, target, meaning in [
            ("extf", narrow, wide, lambda a, b: a * get_scale(b)),
            ("truncf", wide, narrow, lambda a, b: a / get_scale(b)),
        ]:
            has_code = get_domain(FLOATS[target], meaning) or (lambda a, b: True)
            yield from shaped(
                f"%r = arith.scaling_{operation} %a, %b : {{0}}, {{1}} to {{2}}",
                [source, scale],
                [target],
                meaning,
                [SCALAR, VECTORS[0]],
                domain=lambda a, b, has_code=has_code: (
                    ~(b < 2.0**-127) & has_code(a, b)
                ),
                chip=chip,
            )


def generate():
    for name, type in FLOATS.items():
        yield from generate_arithmetic(name)
        yield from generate_classes(name)
        yield from shaped(
            "%r = arith.bitcast %a : {0} to {1}",
            [type.bits.name],
            [name],
            lambda a, type=type: type.decode(type.bits.encode(a)),
        )
        yield from shaped(f"%r = arith.constant 2.0 : {name}", [], [name], lambda: 2)
    for name in [*WIDE_FLOATS, "f8E5M2"]:
        yield from generate_others(name)
    for name, integer in itertools.product(WIDE_FLOATS, INTEGERS):
        yield from generate_integer_casts(name, integer)
    for name in NARROW_FLOATS:
        if not FLOATS[name].is_exponent:
            yield from generate_integer_casts(name, "i32")
    yield from generate_integer_casts("f32", "i32", "llvm")
    yield from generate_float_casts()
    yield from generate_scaling()
    for text, operands, result, oracle, ulps in [
        ("llvm.fpext %a : f16 to f32", ["f16"], "f32", lambda a: a, None),
        ("llvm.fptrunc %a : f64 to f16", ["f64"], "f16", lambda a: a, None),
        ('llvm.fcmp "ult" %a, %b : f32', ["f32"] * 2, "i1", PREDICATES["ult"], None),
        (
            "llvm.intr.powi(%a, %b) : (f32, i32) -> f32",
            ["f32", "i32"],
            "f32",
            raise_to_integer,
            16,
        ),
    ]:
        yield from shaped(f"%r = {text}", operands, [result], oracle, ulps=ulps)
