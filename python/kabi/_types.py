"""What the compiler knows of a type, and which numbers suit it."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any, NamedTuple

from . import _native
from ._arrays import Scalars, UnsuitableError
from ._inputs import to_c_string
from ._results import take

_BYTES = frozenset({"int8", "uint8", "void"})


class Type(NamedTuple):
    """The result of `kabiDescribeType`. None stands for `?`."""

    kind: str
    size: int = 0
    align: int = 1
    bits: int = 0
    format: str = ""
    offsets: tuple[int, ...] = ()
    element: Type | None = None
    shape: tuple[int | None, ...] = ()
    strides: tuple[int | None, ...] = ()
    offset: int | None = 0
    dense: bool = False


def _to_type(facts: dict[str, Any]) -> Type:
    facts.update({k: tuple(v) for k, v in facts.items() if isinstance(v, list)})
    return Type(**facts)


@lru_cache(maxsize=1024)
def describe(spelling: str) -> Type:
    """Raises `Error` unless a kernel can take the type."""
    text, _ = take(_native.describe_type(to_c_string(spelling)))
    described: Type = json.loads(text, object_hook=_to_type)
    return described


def _suits(scalar: str, type: Type) -> bool:
    signed, unsigned = f"int{8 * type.size}", f"uint{8 * type.size}"
    if type.size > 8 and not type.element and type.kind != "struct":
        # No library has numbers so wide, whatever it calls them. They come in words.
        return scalar.startswith(("int", "uint"))
    if type.kind == "float":
        # A format that NumPy lacks may also come as its bits.
        is_bits = scalar == unsigned and type.format not in ("f16", "f32", "f64")
        spelling = scalar.replace("float", "f").replace("_", "")
        return is_bits or spelling == type.format.lower()
    if element := type.element:
        if type.kind == "complex" and scalar == f"complex{8 * type.size}":
            return element.format in ("f16", "f32", "f64")
        if type.kind == "vector" and element.bits != 8 * element.size:
            return scalar == unsigned
        return _suits(scalar, element)
    names = {"bool": ["bool"], "signed": [signed], "unsigned": [unsigned]}
    # A struct may stand for a union, so its fields say nothing for certain.
    return type.kind == "struct" or scalar in names.get(type.kind, [signed, unsigned])


def check_scalars(scalars: Scalars, type: Type) -> None:
    """Refuses numbers that a kernel would misread as values of `type`."""
    for scalar in sorted(scalars):
        if scalar != "void" and not _suits(scalar, type):
            raise UnsuitableError(f"{scalar} elements")


def check_storage(scalars: Scalars, type: Type) -> None:
    """As `check_scalars`, for memory that need not be an array of `type`."""
    inner = type
    while inner.element:
        inner = inner.element
    is_bytes = type.kind == "array" and inner.kind == "integer" and inner.size == 1
    # ctypes has no other way to hold a half.
    untyped = _BYTES | {"uint16"} if inner.format == "f16" else _BYTES
    if not is_bytes and not scalars <= untyped:
        check_scalars(scalars, type)
