"""Reduces what callers give for an argument to an int, a float or bytes.

The packer converts those three itself, so only other objects and mistakes come
here.
"""

from __future__ import annotations

import ctypes
import operator
import reprlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from . import _arrays, _types
from ._results import Error

Kind = Literal["integer", "float", "bfloat16", "pointer", "bytes"]
_KINDS: tuple[Kind, ...] = ("integer", "float", "bfloat16", "pointer", "bytes")

_CTYPES_ADDRESSES = (
    ctypes.c_void_p,
    ctypes.c_char_p,
    ctypes.c_wchar_p,
    ctypes._Pointer,
    ctypes.Array,
    type(ctypes.byref(ctypes.c_int())),
)


class Argument(NamedTuple):
    """One argument of a source signature, as the launch plan describes it."""

    position: int
    name: str
    type: str
    kind: Kind
    size: int
    align: int
    bits: int
    memref_rank: int | None

    def __str__(self) -> str:
        detail = ": ".join(filter(None, [self.name, self.type]))
        return f"argument {self.position}" + (f" ({detail})" if detail else "")


def to_arguments(
    described: Iterable[tuple[str, str, int, int, int, int, int]],
) -> tuple[Argument, ...]:
    return tuple(
        Argument(
            i, name, type, _KINDS[kind], size, align, bits, None if rank < 0 else rank
        )
        for i, (name, type, kind, size, align, bits, rank) in enumerate(described)
    )


def _get_range(argument: Argument) -> range:
    low = 0 if argument.kind == "pointer" else -(1 << argument.bits) // 2
    return range(low, 1 << argument.bits)


def overflow(argument: Argument, value: object) -> OverflowError:
    # Python refuses to print an integer of thousands of digits.
    huge = isinstance(value, int) and value.bit_length() > 256
    message = f"{argument}: {'the value' if huge else reprlib.repr(value)} does not fit"
    if argument.kind in ("integer", "pointer") and argument.bits <= 64:
        fitting = _get_range(argument)
        message += f"; the range is {fitting.start} to {fitting.stop - 1}"
    return OverflowError(message)


def _mismatch(argument: Argument, expected: str, value: object) -> TypeError:
    return TypeError(f"{argument}: expected {expected}, not {type(value).__name__}")


@lru_cache(maxsize=1024)
def _get_value_type(spelling: str) -> _types.Type | None:
    try:
        return _types.describe(spelling)
    except Error:
        # Another compiler spells its types otherwise, or not at all.
        return None


def _check_pointee(
    arguments: Sequence[Argument], position: int, scalars: _arrays.Scalars
) -> None:
    """Of all pointers, only the two of a memref say what they point to."""
    for start in range(max(position - 1, 0), position + 1):
        if arguments[start].memref_rank is not None:
            element = _types.describe(arguments[start].type).element
            assert element
            _types.check_storage(scalars, element)


def view_pointer(
    arguments: Sequence[Argument], position: int, value: object
) -> _arrays.Array | None:
    """Returns the array that is given for a pointer, if one is."""
    if isinstance(value, ctypes.Array):
        _check_pointee(arguments, position, _arrays.get_scalars(value))
    elif array := _arrays.view(value):
        _check_pointee(arguments, position, array.scalars)
        return array
    return None


def _unbox(value: Any) -> Any:
    """Returns the number in a ctypes or NumPy scalar, or else the value."""
    if isinstance(value, ctypes._SimpleCData):
        return ord(value.value) if isinstance(value, ctypes.c_char) else value.value
    return value.item() if getattr(value, "shape", None) == () else value


def _to_bytes(argument: Argument, value: Any) -> bytes:
    try:
        data = memoryview(value).tobytes()
    except TypeError:
        expected = f"{argument.size} bytes, or a ctypes or NumPy value of that size"
        raise _mismatch(argument, expected, value) from None
    if len(data) != argument.size:
        raise ValueError(f"{argument}: expected {argument.size} bytes, not {len(data)}")
    if not isinstance(value, bytes):
        scalars = _arrays.get_scalars(value)
        if type := _get_value_type(argument.type):
            _types.check_storage(scalars, type)
    return data


def _to_address(value: Any) -> Any:
    """Returns the address that `value` stands for, or else the value."""
    if value is None:
        return 0
    if hasattr(value, "data_ptr"):
        return value.data_ptr()
    if isinstance(value, _CTYPES_ADDRESSES):
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    return value


def _to_integer(argument: Argument, value: Any) -> bytes:
    is_pointer = argument.kind == "pointer"
    if isinstance(value, bytes):
        data = _to_bytes(argument, value)
        number = int.from_bytes(data, "little")
        if number not in _get_range(argument):
            number = int.from_bytes(data, "little", signed=True)
    else:
        try:
            number = operator.index(_unbox(_to_address(value) if is_pointer else value))
        except TypeError:
            expected = "an address, a tensor or None" if is_pointer else "an integer"
            raise _mismatch(argument, expected, value) from None
    if number not in _get_range(argument):
        raise overflow(argument, value)
    return (number % (1 << argument.bits)).to_bytes(argument.size, "little")


def _round_to_odd(numerator: int, denominator: int) -> float:
    """Returns a double that rounds to a narrower format as the ratio itself does."""
    shift = 52 - (abs(numerator).bit_length() - denominator.bit_length())
    top, rest = divmod(abs(numerator) << max(shift, 0), denominator << max(-shift, 0))
    magnitude = (top | bool(rest)) * 2.0**-shift
    return -magnitude if numerator < 0 else magnitude


def _to_float(argument: Argument, value: Any) -> float | bytes:
    if isinstance(value, bytes):
        return _to_bytes(argument, value)
    number = _unbox(value)
    if isinstance(number, float):
        return float(number)
    if not hasattr(number, "as_integer_ratio"):
        raise _mismatch(argument, "a real number", value)
    if number == 0 or number != number or abs(number) == float("inf"):
        return float(number)
    numerator, denominator = number.as_integer_ratio()
    try:
        if argument.size == 8:
            return float(numerator / denominator)
        return _round_to_odd(numerator, denominator)
    except OverflowError:
        raise overflow(argument, value) from None


def reduce(
    arguments: Sequence[Argument], position: int, value: object
) -> float | bytes:
    """Returns an argument's bytes, or a float that is still to be rounded."""
    argument = arguments[position]
    try:
        if argument.kind == "bytes":
            return _to_bytes(argument, value)
        if argument.kind == "pointer":
            array = view_pointer(arguments, position, value)
            value = array.address if array else value
    except _arrays.UnsuitableError as error:
        raise error.about(argument) from None
    if argument.kind in ("integer", "pointer"):
        return _to_integer(argument, value)
    return _to_float(argument, value)
