"""What a call into the compiler is given: sources and options."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict

from . import _native

Path = str | os.PathLike[str]
Format = Literal["asm", "llvm", "mlir", "kabi", "raised", "plan", "header"]


class MlirObject(Protocol):
    """A module or an operation of any build of MLIR's Python bindings."""

    @property
    def operation(self) -> Any: ...


Source = str | bytes | bytearray | memoryview | os.PathLike[str] | MlirObject


class Options(TypedDict, total=False):
    """The flags of kabi-compile. None leaves an option to the input."""

    chip: str | None
    abi: str | None
    code_object_version: int | None
    wave_size: int | None
    opt_level: int | None
    max_preload: int | None
    host_extension: bool | None
    keep_flat: bool | None
    allow_recursion: bool | None
    features: str | None
    device_libs: Path | None
    link: Sequence[Path] | None
    threads: int | None
    remarks: bool | None
    timing: bool | None


def to_c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} has a NUL character")
    return text.encode(errors="surrogateescape")


def spell(value: object) -> str:
    """Returns an option's value as a command line has it."""
    if isinstance(value, bool):
        return str(value).lower()
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def to_options(options: Mapping[str, object]) -> list[tuple[bytes, bytes]]:
    return [
        (to_c_string(name.replace("_", "-")), to_c_string(spell(item)))
        for name, value in options.items()
        if value is not None
        for item in (value if isinstance(value, list | tuple) else [value])
    ]


def to_input(source: Source, name: str | None = None) -> tuple[bytes, bytes]:
    """Returns the bytes of `source`, and the name that diagnostics give them."""
    if isinstance(source, os.PathLike):
        with open(source, "rb") as file:
            return file.read(), to_c_string(name or os.fspath(source))
    if hasattr(source, "operation"):
        # Text reads across MLIR versions more often than bytecode does.
        source = source.operation.get_asm(enable_debug_info=True)
    if isinstance(source, str):
        source = source.encode(errors="surrogateescape")
    if not isinstance(source, bytes | bytearray | memoryview):
        raise TypeError(
            "expected text, bytes, a pathlib.Path or an MLIR module, "
            f"not {type(source).__name__}"
        )
    return bytes(source), to_c_string(name or "<input>")


def to_output(format: Format) -> _native.Output:
    formats = [name for name in _native.Output.__members__ if name != "hsaco"]
    if format not in formats:
        raise ValueError(f"unknown format {format!r}; the formats are {formats}")
    return _native.Output[format]
