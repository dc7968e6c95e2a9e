"""Writes a `kabi.kernel` whose signature is given in Python's terms."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from . import _arrays, _types


def _scalar(kind: str, size: int) -> str:
    """`kind` is a letter as NumPy has them, or P for a pointer."""
    spellings = {"b": "i1", "P": "!llvm.ptr<1>", "f": f"f{8 * size}"}
    if kind not in "biufP" or size > 8:
        raise TypeError(f"a scalar of kind {kind!r} and {size} bytes has no MLIR type")
    return spellings.get(kind, f"i{8 * size}")


def _array(item: str, shape: Sequence[int]) -> str:
    for count in reversed(shape):
        item = f"!llvm.array<{count} x {item}>"
    return item


def _struct(fields: Sequence[tuple[str, int]], size: int) -> str:
    """Takes each field with its offset, which the result is sure to keep."""
    members = ", ".join(field for field, _ in fields)
    offsets = tuple(offset for _, offset in fields)
    for spelling in (f"!llvm.struct<({members})>", f"!llvm.struct<packed ({members})>"):
        laid_out = _types.describe(spelling)
        if (laid_out.offsets, laid_out.size) == (offsets, size):
            return spelling
    raise TypeError(f"a struct of ({members}) is neither aligned as in C nor packed")


def _from_ctypes(type: Any) -> str:
    if issubclass(type, ctypes.Array):
        return _array(_from_ctypes(type._type_), [type._length_])
    if issubclass(type, ctypes.Structure) and all(len(f) == 2 for f in type._fields_):
        fields = [(_from_ctypes(t), getattr(type, n).offset) for n, t in type._fields_]
        return _struct(fields, ctypes.sizeof(type))
    if issubclass(type, ctypes._Pointer):
        return _scalar("P", 8)
    if not issubclass(type, ctypes._SimpleCData):
        raise TypeError(f"{type.__name__} is a union or has bit fields")
    try:
        _arrays.read_ctypes_type(type)
    except _arrays.UnsuitableError:
        raise TypeError(f"{type.__name__} is not little-endian") from None
    kinds = {"?": "b", "P": "P", "z": "P", "Z": "P", "f": "f", "d": "f", "g": "f"}
    return _scalar(kinds.get(type._type_, "i"), ctypes.sizeof(type))


def _from_dtype(dtype: Any) -> str:
    if not dtype.isnative:
        raise TypeError(f"{dtype} is not little-endian")
    if dtype.subdtype:
        return _array(_from_dtype(dtype.base), dtype.shape)
    if dtype.names is None:
        return _scalar(dtype.kind, dtype.itemsize)
    fields = [dtype.fields[name] for name in dtype.names]
    return _struct([(_from_dtype(f[0]), f[1]) for f in fields], dtype.itemsize)


def _spell_type(given: object) -> str:
    if isinstance(given, type) and hasattr(given, "from_buffer"):
        return _from_ctypes(given)
    if isinstance(given, type) and hasattr(given, "dtype"):
        given = given().dtype
    if hasattr(given, "subdtype"):
        return _from_dtype(given)
    # The types of MLIR's bindings have a context, and print as their spelling.
    if isinstance(given, str) or hasattr(given, "context"):
        return str(given)
    raise TypeError(f"{given!r} is not an MLIR, ctypes or NumPy type")


def _quote(text: str) -> str:
    plain = re.compile(rb"[ !#-\[\]-~]").fullmatch
    data = text.encode(errors="surrogateescape")
    return (
        '"' + "".join(chr(b) if plain(bytes([b])) else f"\\{b:02X}" for b in data) + '"'
    )


class Parameter(NamedTuple):
    """An argument that needs more than a type."""

    type: object
    byref: bool = False
    align: int | None = None
    attributes: Mapping[str, str | None] = {}
    """LLVM parameter attributes, with values in MLIR's syntax or None."""


class Signature:
    """The source signature of a kernel: a type or a `Parameter` for each name.

    A type is its MLIR spelling, a ctypes type, or a NumPy type or dtype.
    """

    def __init__(self, /, **parameters: object) -> None:
        self.parameters: dict[str, Parameter] = {}
        for name, given in parameters.items():
            if not (name.isascii() and name.isidentifier()):
                raise ValueError(f"{name!r} cannot name a value in MLIR")
            parameter = given if isinstance(given, Parameter) else Parameter(given)
            self.parameters[name] = parameter._replace(type=_spell_type(parameter.type))

    def __str__(self) -> str:
        return f"({', '.join(map(self._declare, self.parameters))})"

    def _declare(self, name: str) -> str:
        type, byref, align, attributes = self.parameters[name]
        text = f"{_quote(name)}: {'byref ' if byref else ''}{type}"
        if align is not None:
            text += f" align {align:d}"
        entries = [
            _quote(key) + ("" if value is None else f" = {value}")
            for key, value in attributes.items()
        ]
        return f"{text} {{{', '.join(entries)}}}" if entries else text

    def type_of(self, name: str) -> str:
        """Returns the type that `%name` has in the body of a kernel."""
        parameter = self.parameters[name]
        return (
            f"!kabi.ref<{parameter.type}>" if parameter.byref else str(parameter.type)
        )

    def kernel(self, name: str, body: str = "kabi.return") -> str:
        """Returns a `kabi.kernel`, whose `body` has each argument as `%name`."""
        reads = [
            f"  %{key} = kabi.{'byref' if parameter.byref else 'arg'} {index}"
            f" : {self.type_of(key)}"
            for index, (key, parameter) in enumerate(self.parameters.items())
        ]
        return "\n".join([f"kabi.kernel @{_quote(name)}{self} {{", *reads, body, "}"])

    def module(self, name: str, body: str = "kabi.return") -> str:
        """As `kernel`, inside a `gpu.module`: a source for `compile`."""
        return f"gpu.module @kernels {{\n{self.kernel(name, body)}\n}}\n"
