"""MLIR's types as NumPy arrays: their bits, their rounding and their edge values.

Integers are signed Python integers, and floats are long doubles, which hold any
value of any type here, and at least 11 more bits.
"""

import functools
import math
import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

Real = np.longdouble
assert np.finfo(Real).nmant >= 63, "the oracle needs a long double"
# Overflow and NaN are what is being tested.
np.seterr(all="ignore")


@dataclass(frozen=True)
class Integer:
    name: str
    width: int

    @property
    def size(self):
        """The bytes that a memref gives an element."""
        return 1 << max(0, (self.width - 1).bit_length() - 3)

    @property
    def least(self):
        return -(1 << self.width - 1)

    def unsigned(self, values):
        return values % (1 << self.width)

    def wrap(self, values):
        values = np.asarray(values)
        if values.dtype != object:
            values = values.astype(np.int64).astype(object)
        return self.unsigned(values - self.least) + self.least

    def encode(self, values):
        bits = self.unsigned(self.wrap(values)).ravel()
        if self.size <= 8:
            return bits.astype(f"<u{self.size}").view(np.uint8)
        return np.stack([bits % 2**64, bits >> 64], -1).astype("<u8").view(np.uint8)

    def decode(self, data):
        words = data.view(f"<u{min(self.size, 8)}").astype(object)
        return self.wrap(words if self.size <= 8 else words[::2] + (words[1::2] << 64))

    def edges(self):
        least, half = self.least, 1 << self.width // 2
        values = [0, 1, -1, 2, -2, 7, -7, self.width - 1, half, least, least + 1]
        return np.unique(self.wrap(np.array([*values, ~least], object)))

    def random(self, rng, count):
        bits = self.decode(rng.integers(256, size=count * self.size, dtype=np.uint8))
        shifts = rng.integers(self.width, size=count) * rng.integers(2, size=count)
        return bits >> shifts.astype(object)

    def agree(self, found, expected, ulps):
        return found == self.wrap(expected)


@dataclass(frozen=True)
class Float:
    name: str
    exponent_bits: int
    mantissa_bits: int
    bias: int
    # Where NaN is: "ieee", "ones" (all other bits set), "zero" (-0) or "none".
    nan: str = "ieee"

    @property
    def is_exponent(self):
        """Whether it has neither sign, nor zero, nor mantissa."""
        return self.mantissa_bits == 0

    @property
    def width(self):
        return (not self.is_exponent) + self.exponent_bits + self.mantissa_bits

    @property
    def bits(self):
        return Integer(f"i{self.width}", self.width)

    @property
    def size(self):
        return self.bits.size

    @property
    def min_exponent(self):
        return (not self.is_exponent) - self.bias

    @functools.cached_property
    def table(self):
        """The value of each bit pattern of a narrow type."""
        codes = np.arange(1 << self.width)
        field, mantissa = np.divmod(codes, 1 << self.mantissa_bits)
        negative, field = np.divmod(field, 1 << self.exponent_bits)
        is_normal = (field > 0) | self.is_exponent
        significand = is_normal + mantissa.astype(Real) / (1 << self.mantissa_bits)
        values = np.ldexp(significand, field + ~is_normal - self.bias)
        is_top = field == field.max()
        if self.nan == "ieee":
            values[is_top] = np.where(mantissa[is_top], np.nan, np.inf)
        if self.nan == "ones":
            values[is_top & (mantissa == mantissa.max())] = np.nan
        if self.nan == "zero":
            values[1 << self.width - 1] = np.nan
        return np.where(negative, -values, values)

    @functools.cached_property
    def largest(self):
        if self.width <= 8:
            return self.table[np.isfinite(self.table)].max()
        return np.ldexp(2 - np.ldexp(Real(1), -self.mantissa_bits), self.bias)

    def ulp(self, values):
        exponent = np.where(values == 0, self.min_exponent, np.frexp(values)[1] - 1)
        exponent = np.maximum(exponent, self.min_exponent)
        return np.ldexp(Real(1), exponent - self.mantissa_bits)

    def wrap(self, values, mode="to_nearest_even"):
        values = np.asarray(values, Real)
        unit = self.ulp(values)
        units = values / unit
        rounded = unit * {
            "to_nearest_even": np.rint,
            "to_nearest_away": round_half_away,
            "toward_zero": np.trunc,
            "upward": np.ceil,
            "downward": np.floor,
        }[mode](units)
        beyond = {"ieee": np.inf, "none": self.largest}.get(self.nan, np.nan)
        stops = {"toward_zero": True, "upward": values < 0, "downward": values > 0}
        beyond = np.where(
            stops.get(mode, False) & np.isfinite(values), self.largest, beyond
        )
        rounded = np.where(
            abs(rounded) > self.largest, np.copysign(beyond, values), rounded
        )
        if self.is_exponent:
            return np.maximum(rounded, self.table[0])
        return rounded + 0 if self.nan == "zero" else rounded

    def encode(self, values):
        values = self.wrap(values).ravel()
        if self.name == "bf16":
            return (values.astype("<f4").view("<u4") >> 16).astype("<u2").view(np.uint8)
        if self.width > 8:
            return values.astype(f"<f{self.size}").view(np.uint8)
        return is_same(values[:, None], self.table).argmax(1).astype(np.uint8)

    def decode(self, data):
        if self.name == "bf16":
            return (data.view("<u2").astype("<u4") << 16).view("<f4").astype(Real)
        if self.width > 8:
            return data.view(f"<f{self.size}").astype(Real)
        return self.table[data & len(self.table) - 1]

    def edges(self):
        one = Real(1)
        least, step = np.ldexp(one, self.min_exponent), self.ulp(one)
        sizes = [0, least * step, least, 0.5, 1, 1 + step, 2.5, 3, self.largest, np.inf]
        values = [*sizes, *(-Real(size) for size in sizes), np.nan, 1 - step / 2]
        return self.representable(np.array(values, Real))

    def representable(self, values):
        if self.nan == "none":
            values = np.where(np.isnan(values), 0, values)
        return self.wrap(abs(values) if self.is_exponent else values)

    def random(self, rng, count):
        anything = self.decode(rng.integers(256, size=count * self.size, dtype="u1"))
        moderate = rng.normal(size=count) * 2.0 ** rng.integers(-4, 6, size=count)
        return self.representable(np.where(rng.random(count) < 0.3, anything, moderate))

    def agree(self, found, expected, ulps):
        expected = np.asarray(expected, Real)
        is_rounded = is_same(found, self.wrap(expected))
        if ulps is None:
            return is_rounded
        return is_rounded | (abs(found - expected) <= ulps * self.ulp(expected))


@dataclass(frozen=True)
class Complex:
    name: str
    part: Float

    @property
    def size(self):
        return 2 * self.part.size

    def encode(self, values):
        return self.part.encode(np.stack([values.real, values.imag], -1))

    def decode(self, data):
        return self.part.decode(data).view(np.clongdouble)

    def edges(self):
        largest, least = self.part.largest, self.part.ulp(Real(0))
        parts = [0, 1, -0.75, 2**-12, largest, -largest / 3, largest**0.75, least * 9]
        return np.ravel(make_complex(*np.meshgrid(*[self.part.wrap(parts)] * 2)))

    def random(self, rng, count):
        return make_complex(*(self.part.random(rng, count) for _ in range(2)))

    def agree(self, found, expected, ulps):
        """An error is measured against the larger part."""
        expected = np.asarray(expected, np.clongdouble)
        is_rounded = self.part.agree(found.real, expected.real, None)
        is_rounded &= self.part.agree(found.imag, expected.imag, None)
        if ulps is None:
            return is_rounded
        size = np.maximum(abs(expected.real), abs(expected.imag))
        overflows = np.isinf(self.part.wrap(size)) & np.isinf(found) & ~np.isnan(found)
        is_near = np.isfinite(size) & (
            abs(found - expected) <= ulps * self.part.ulp(size)
        )
        return is_rounded | is_near | overflows & (ulps > 0)


FLOATS = {
    type.name: type
    for type in [
        Float("f16", 5, 10, 15),
        Float("bf16", 8, 7, 127),
        Float("f32", 8, 23, 127),
        Float("f64", 11, 52, 1023),
        Float("f8E5M2", 5, 2, 15),
        Float("f8E4M3", 4, 3, 7),
        Float("f8E3M4", 3, 4, 3),
        Float("f8E4M3FN", 4, 3, 7, "ones"),
        Float("f8E5M2FNUZ", 5, 2, 16, "zero"),
        Float("f8E4M3FNUZ", 4, 3, 8, "zero"),
        Float("f8E4M3B11FNUZ", 4, 3, 11, "zero"),
        Float("f8E8M0FNU", 8, 0, 127, "ones"),
        Float("f6E3M2FN", 3, 2, 3, "none"),
        Float("f6E2M3FN", 2, 3, 1, "none"),
        Float("f4E2M1FN", 2, 1, 1, "none"),
    ]
}
WIDE_FLOATS = [name for name, type in FLOATS.items() if type.width > 8]
NARROW_FLOATS = [name for name, type in FLOATS.items() if type.width <= 8]
INTEGERS = ["i1", "i8", "i16", "i24", "i32", "i64", "i128"]


def scalar(name):
    if name.startswith("complex"):
        return Complex(name, FLOATS[name[8:-1]])
    return FLOATS.get(name) or Integer(name, 64 if name == "index" else int(name[1:]))


@dataclass(frozen=True)
class Type:
    """A scalar, or a vector or dense memref of static shape."""

    name: str
    container: str | None
    shape: tuple
    element: Integer | Float | Complex

    @staticmethod
    @functools.cache
    def parse(name):
        match = re.fullmatch(r"(vector|memref)<((?:\d+x)*)(.*)>", name)
        if not match:
            return Type(name, None, (), scalar(name))
        shape = tuple(map(int, match[2].split("x")[:-1]))
        return Type(name, match[1], shape, scalar(match[3]))

    @property
    def count(self):
        return math.prod(self.shape)

    @property
    def size(self):
        return self.count * self.element.size


def is_same(a, b):
    """Zeros differ by their sign, but one NaN is as good as another."""
    return (a == b) & (np.signbit(a) == np.signbit(b)) | np.isnan(a) & np.isnan(b)


def round_half_away(values):
    whole = np.trunc(values)
    return whole + np.copysign(abs(values - whole) >= 0.5, values)


def make_complex(real, imaginary):
    parts = np.stack(np.broadcast_arrays(real, imaginary), -1).astype(Real)
    return parts.view(np.clongdouble)[..., 0]


def round_to_odd(number):
    """Returns a long double that rounds to each type as the exact `number` does."""
    size = abs(Fraction(number))
    scale = 62 - size.numerator.bit_length() + size.denominator.bit_length()
    whole, rest = divmod(size * Fraction(2) ** scale, 1)
    return np.ldexp(Real(np.uint64(whole | bool(rest))), -scale) * (
        -1 if number < 0 else 1
    )
