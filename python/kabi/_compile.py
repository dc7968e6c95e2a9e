"""Compiling in one call."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._code_object import CodeObject
from ._inputs import Format, Options, Source, to_input, to_options, to_output
from ._results import take, take_text

if TYPE_CHECKING:
    from typing_extensions import Unpack


def compile(
    source: Source, *, name: str | None = None, **options: Unpack[Options]
) -> CodeObject:
    """Compiles MLIR or LLVM IR, as text or in binary, to a code object.

    A `str` is the text itself; a `pathlib.Path` is read. `name` is what
    diagnostics call the source. Other threads run meanwhile.
    """
    given = to_input(source, name)
    hsaco, log = take(_native.compile(given, _native.Output.hsaco, to_options(options)))
    return CodeObject(hsaco, log)


def emit(
    source: Source,
    format: Format,
    *,
    name: str | None = None,
    **options: Unpack[Options],
) -> str:
    """Returns what `kabi-compile --emit=FORMAT` prints."""
    given = to_input(source, name)
    return take_text(_native.compile(given, to_output(format), to_options(options)))


def rewrite_boundary(
    source: Source, *, name: str | None = None, **options: Unpack[Options]
) -> str:
    """Gives the kernels their layouts, and leaves their bodies as they are.

    `source` is optimised LLVM IR, as text, of LLVM 22 or any later release. So is
    the result, which that release's backend compiles.
    """
    given = to_input(source, name)
    return take_text(_native.rewrite_boundary(given, to_options(options)))


def finish_object(source: Source, *, name: str | None = None) -> CodeObject:
    """Finishes what a backend made of the IR of `rewrite_boundary` or `emit`."""
    return CodeObject(*take(_native.finish_object(to_input(source, name))))
