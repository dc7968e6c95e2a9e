"""What a call into the compiler reports: diagnostics, timings and errors."""

from __future__ import annotations

import warnings
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "remark", "note"]
_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "remark", "note")

# The data, or None for a failure; the diagnostics; and the timings.
NativeResult = tuple[
    bytes | None, list[tuple[int, str, str, int, int]], list[tuple[str, int, float]]
]


class Location(NamedTuple):
    """A place in a file. `line` and `column` count from 1, and are 0 if unknown."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


class Diagnostic(NamedTuple):
    severity: Severity
    message: str
    location: Location | None
    notes: tuple[Diagnostic, ...] = ()

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location else ""
        first = f"{place}{self.severity}: {self.message}"
        return "\n".join([first, *map(str, self.notes)])


class Timing(NamedTuple):
    """The wall time of a stage or pass. Those inside it follow, at a greater depth."""

    name: str
    depth: int
    seconds: float


class Log(NamedTuple):
    """What one successful call reported."""

    diagnostics: tuple[Diagnostic, ...] = ()
    timings: tuple[Timing, ...] = ()

    @property
    def remarks(self) -> list[Diagnostic]:
        return [item for item in self.diagnostics if item.severity == "remark"]


class Error(Exception):
    """kabi refused its input. `diagnostics` holds at least one error."""

    def __init__(self, diagnostics: tuple[Diagnostic, ...]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    @property
    def location(self) -> Location | None:
        """The place of the first error."""
        return next(d.location for d in self.diagnostics if d.severity == "error")

    def __str__(self) -> str:
        return "\n".join(str(d) for d in self.diagnostics if d.severity != "remark")


class CompileWarning(UserWarning):
    """The category in which the compiler's warnings reach `warnings`."""


def take(result: NativeResult) -> tuple[bytes, Log]:
    """Returns the data and the log of a call, or raises its errors."""
    data, reported, timings = result
    diagnostics: list[Diagnostic] = []
    for severity, message, file, line, column in reported:
        location = Location(file, line, column) if file else None
        item = Diagnostic(_SEVERITIES[severity], message, location)
        if item.severity == "note" and diagnostics:
            item = diagnostics[-1]._replace(notes=(*diagnostics.pop().notes, item))
        diagnostics.append(item)
    if data is None:
        raise Error(tuple(diagnostics))
    for item in diagnostics:
        if item.severity == "warning":
            warnings.warn(str(item), CompileWarning, stacklevel=3)
    return data, Log(tuple(diagnostics), tuple(map(Timing._make, timings)))


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def take_text(result: NativeResult) -> str:
    return decode(take(result)[0])
