"""Functions of complex numbers, against NumPy's on long doubles."""

import numpy as np
from datatypes import FLOATS, WIDE_FLOATS, Real, make_complex, scalar
from elementwise import apply, shaped
from float_cases import in_double


def log1p(z):
    x, y = z.real, z.imag
    near = make_complex(np.log1p(x * (2 + x) + y * y) / 2, np.arctan2(y, 1 + x))
    return np.where(abs(z) < 0.25, near, np.log(make_complex(1 + x, y)))


def expm1(z):
    return np.where(abs(z) < 1, 2 * np.exp(z / 2) * np.sinh(z / 2), np.exp(z) - 1)


def atan2(y, x):
    return -1j * np.log((x + 1j * y) / np.sqrt((x + 1j * y) * (x - 1j * y)))


def by_parts(function):
    function = in_double(function)
    return lambda a, b: make_complex(function(a.real, b.real), function(a.imag, b.imag))


# The name, arity, meaning and tolerance of each function.
FUNCTIONS = [
    ("add", 2, by_parts(np.add), None),
    ("sub", 2, by_parts(np.subtract), None),
    ("neg", 1, np.negative, None),
    ("conj", 1, np.conj, None),
    ("div", 2, np.divide, 4),
    ("sign", 1, lambda z: np.where(z == 0, 0, z / abs(z)), 4),
    ("sqrt", 1, np.sqrt, 4),
    ("rsqrt", 1, lambda z: 1 / np.sqrt(z), 8),
    ("exp", 1, np.exp, 8),
    ("expm1", 1, expm1, 8),
    ("log", 1, np.log, 8),
    ("log1p", 1, log1p, 8),
    ("sin", 1, np.sin, 8),
    ("cos", 1, np.cos, 8),
    ("tan", 1, np.tan, 8),
    ("tanh", 1, np.tanh, 8),
]


def generate_functions(name):
    part, type = FLOATS[name], f"complex<{name}>"

    def case(operation, arity, result, meaning, ulps, domain=None):
        def is_defined(*operands):
            return np.isfinite(operands).all(0) & (
                domain(*operands) if domain else True
            )

        return shaped(
            apply(f"complex.{operation}", arity),
            [type] * arity,
            [result],
            meaning,
            ulps=min(ulps, 2) if ulps and part.width < 32 else ulps,
            domain=is_defined,
            samples=768 * arity**2,
        )

    for operation, arity, meaning, ulps in FUNCTIONS:
        domain = {"div": lambda a, b: b != 0, "rsqrt": lambda a: a != 0}
        yield from case(operation, arity, type, meaning, ulps, domain.get(operation))
    yield from case(
        "mul", 2, type, np.multiply, 3, lambda a, b: abs(a * b) <= part.largest
    )
    yield from case("abs", 1, name, np.abs, 2)
    yield from case("angle", 1, name, np.angle, 6)
    yield from case("re", 1, name, np.real, None)
    yield from case("im", 1, name, np.imag, None)
    yield from case("eq", 2, "i1", np.equal, None)
    yield from case("neq", 2, "i1", np.not_equal, None)
    # The error of these grows with the exponent, and near the branch points.
    yield from case(
        "pow",
        2,
        type,
        np.power,
        32,
        lambda z, w: (z == 0) & (w.real > 0) | (abs(w * np.log(z)) < 4),
    )
    yield from case(
        "atan2",
        2,
        type,
        atan2,
        32,
        lambda y, x: (
            (abs(atan2(y, x)) > 0.5)
            & (abs(atan2(y, x).imag) < 1)
            & (abs(np.angle(x * x + y * y)) < 3)
            & (abs(atan2(y, x).real) < 3)
        ),
    )
    for integer in ["i8", "i64"]:
        yield from shaped(
            "%r = complex.powi %a, %b : {0}, {1}",
            [type, integer],
            [type],
            lambda z, n: z ** n.astype(int),
            ulps=32,
            choices={1: range(-6, 7)},
            domain=lambda z, n: (
                np.isfinite(z) & (abs(z ** n.astype(int)) <= part.largest)
            ),
        )


def generate_special_values(name):
    """Results that C's Annex G fixes, or that are exact."""
    type, inf, nan = f"complex<{name}>", np.inf, np.nan
    large, small = FLOATS[name].largest, FLOATS[name].ulp(Real(0))
    for operation, operands, result in [
        ("abs", [(nan, -inf)], inf),
        ("abs", [(large, large)], inf),
        ("abs", [(3 * small, 4 * small)], 5 * small),
        ("div", [(1, -1), (0, 0)], (inf, -inf)),
        ("div", [(1, 1), (inf, 0)], (0, 0)),
        ("div", [(small, 2 * small), (small, 0)], (1, 2)),
        ("exp", [(-inf, 1)], (0, 0)),
        ("exp", [(large, 0)], (inf, 0)),
        ("log", [(0, 0)], (-inf, 0)),
        ("powi", [(0, 1)], (0, -1)),
        ("sqrt", [(-4, -0.0)], (0, -2)),
        ("sqrt", [(nan, inf)], (inf, inf)),
        ("tanh", [(-inf, 0)], (-1, 0)),
    ]:
        text = apply(f"complex.{operation}", len(operands))
        if operation == "powi":
            text = "%n = arith.constant 7 : i32\n%r = complex.powi %a, %n : {0}, i32"
        yield from shaped(
            text,
            [type] * len(operands),
            [name if operation == "abs" else type],
            lambda *_, x=result: make_complex(*x) if isinstance(x, tuple) else x,
            ulps=0,
            choices={i: [make_complex(*z)] for i, z in enumerate(operands)},
            samples=1,
        )


def generate():
    for name in ["f32", "f64"]:
        yield from generate_special_values(name)
    for name in WIDE_FLOATS:
        yield from generate_functions(name)
        type, bits = scalar(f"complex<{name}>"), scalar(f"i{2 * FLOATS[name].width}")
        text = "%r = complex.bitcast %a : {0} to {1}"
        yield from shaped(
            text,
            [bits.name],
            [type.name],
            lambda a, type=type, bits=bits: type.decode(bits.encode(a).ravel()),
        )
        yield from shaped(
            text,
            [type.name],
            [bits.name],
            lambda a, type=type, bits=bits: bits.decode(type.encode(a)),
            domain=lambda a: ~np.isnan(a),
        )
        yield from shaped(
            f"%r = complex.constant [1.5 : {name}, -2.0 : {name}] : {{0}}",
            [],
            [type.name],
            lambda: 1.5 - 2j,
        )
        yield from shaped(
            "%r = complex.create %a, %b : {2}", [name] * 2, [type.name], make_complex
        )
