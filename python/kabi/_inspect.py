"""Reports on code objects, as kabi-inspect prints them."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from ._inputs import Path, to_input, to_options
from ._native import ReportFormat
from ._results import decode, take, take_text

if TYPE_CHECKING:
    from ._code_object import CodeObject

    Binary = bytes | bytearray | memoryview | Path | CodeObject


def read_binary(binary: Binary) -> tuple[bytes, bytes]:
    """Returns the bytes and the name of a file. A binary is never text."""
    if isinstance(binary, str | os.PathLike):
        with open(binary, "rb") as file:
            return to_input(file.read(), os.fspath(binary))
    if hasattr(binary, "report"):
        return binary.report._file
    return to_input(binary, "<code object>")


def load_json(data: bytes) -> Any:
    import json  # Takes longer to import than a small kernel does to load.

    return json.loads(data)


class Report:
    """What is known about the kernels of a file. It draws itself in a notebook."""

    def __init__(self, file: tuple[bytes, bytes], **options: object) -> None:
        self._file = file
        self._options = options

    def _print(self, format: ReportFormat, **more: object) -> bytes:
        options = to_options(self._options | more)
        return take(_native.inspect(self._file, format, options))[0]

    def __str__(self) -> str:
        return decode(self._print(ReportFormat.text))

    def _repr_html_(self) -> str:
        return decode(self._print(ReportFormat.fragments))

    def summary(self) -> str:
        """Returns one line for each kernel, and the totals."""
        return decode(self._print(ReportFormat.summary))

    def html(self) -> str:
        """Returns a page that needs no other file."""
        return decode(self._print(ReportFormat.html))

    def header(self, prefix: str = "") -> str:
        """Returns a C and C++ header that packs launches."""
        return decode(self._print(ReportFormat.header, header_prefix=prefix))

    @cached_property
    def plan(self) -> dict[str, Any]:
        """The launch plan, in its JSON form."""
        return dict(load_json(self._print(ReportFormat.plan)))

    @cached_property
    def kernels(self) -> list[dict[str, Any]]:
        """Each kernel's figures and layout, as `kabi-inspect --json` has them."""
        return list(load_json(self._print(ReportFormat.json))["kernels"])


def inspect(
    binary: Binary,
    *,
    chip: str | None = None,
    filter: str | None = None,
    disassemble: bool = True,
) -> Report:
    """Reads a code object of any compiler, a fat binary, or a host file with one.

    `filter` keeps the kernels whose mangled or demangled name contains it.
    Without `disassemble`, the figures that need the machine code are left out.
    """
    report = Report(
        read_binary(binary), chip=chip, filter=filter, no_disassembly=not disassemble
    )
    # A bad file is refused here, not when it is first shown.
    report._print(ReportFormat.summary, no_disassembly=True)
    return report


class Difference:
    """What changed between two files."""

    def __init__(self, before: Binary, after: Binary, **options: object) -> None:
        self._files = read_binary(before), read_binary(after)
        self._options = to_options(options)
        self._text = self._print(ReportFormat.text)

    def _print(self, format: ReportFormat) -> str:
        return take_text(_native.diff(*self._files, format, self._options))

    def __repr__(self) -> str:
        return self._text

    def html(self) -> str:
        """Returns a page that needs no other file."""
        return self._print(ReportFormat.html)


def diff(
    before: Binary, after: Binary, *, chip: str | None = None, filter: str | None = None
) -> Difference:
    """Compares the kernels of two files, which `inspect` could read, by name."""
    return Difference(before, after, chip=chip, filter=filter)
