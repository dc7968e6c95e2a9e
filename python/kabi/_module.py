"""A module that scripts run passes on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._code_object import CodeObject
from ._inputs import (
    Format,
    Options,
    Source,
    spell,
    to_c_string,
    to_input,
    to_options,
    to_output,
)
from ._inspect import load_json
from ._native import ModuleFormat
from ._results import Log, take, take_text

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Slot(NamedTuple):
    """Bytes of the kernarg segment: a hidden `field`, or part of an `argument`."""

    offset: int
    size: int
    preloaded: bool
    argument: int | None = None
    argument_offset: int | None = None
    extension: str | None = None
    field: str | None = None
    step: int | None = None


class Layout(NamedTuple):
    """A `#kabi.layout`."""

    abi: str
    size: int
    align: int
    preload_dwords: int
    slots: tuple[Slot, ...]


class KernelInfo(NamedTuple):
    """A kernel in the IR, where a memref is one argument."""

    module: str
    name: str
    types: tuple[str, ...]
    layout: Layout | None
    """None until `kabi-assign-layout` has run."""


def _to_kernel_info(kernel: dict[str, Any]) -> KernelInfo:
    if layout := kernel.get("layout"):
        slots = tuple(Slot(**slot) for slot in layout.pop("slots"))
        layout = Layout(**layout, slots=slots)
    return KernelInfo(kernel["module"], kernel["name"], tuple(kernel["types"]), layout)


def _quote(value: object) -> str:
    """Returns a pass option's value in a form that MLIR reads as one word."""
    if isinstance(value, list | tuple):
        return "{" + ",".join(map(_quote, value)) + "}"
    text = spell(value)
    quote = "'" if '"' in text else '"'
    # MLIR has no escapes, and matches braces even between quotes.
    if quote in text or "{" in text or "}" in text:
        raise ValueError(f"a pass option cannot hold braces or both quotes: {text!r}")
    return quote + text + quote


def _add_options(pipeline: str, options: Mapping[str, object]) -> str:
    words = [
        f"{name.replace('_', '-')}={_quote(value)}"
        for name, value in options.items()
        if value not in (None, [], ())
    ]
    if words and set(pipeline) & set("{(,"):
        raise ValueError(f"keyword options need one pass's name, not {pipeline!r}")
    return f"{pipeline}{{{' '.join(words)}}}" if words else pipeline


class Module:
    """What `parse` returns. A call that fails leaves it as it was."""

    def __init__(self, handle: _native.Module, options: Options, log: Log) -> None:
        self._handle = handle
        self._options = options
        self.log = log
        """The remarks and timings of reading the source."""

    def run(self, pipeline: str, /, **options: object) -> Log:
        """Runs a pass with keyword options, or a pipeline as mlir-opt takes it.

        Returns its remarks and timings.
        """
        text = to_c_string(_add_options(pipeline, options))
        threads = self._options.get("threads")
        settings = to_options({"threads": threads, "remarks": True, "timing": True})
        return take(self._handle.run(text, settings))[1]

    def compile(self, **options: Unpack[Options]) -> CodeObject:
        """Runs the rest of the pipeline on a copy. `options` add to `parse`'s."""
        settings = to_options(self._options | options)
        return CodeObject(*take(self._handle.compile(_native.Output.hsaco, settings)))

    def emit(self, format: Format, **options: Unpack[Options]) -> str:
        """As `compile`, but returns what `kabi-compile --emit=FORMAT` prints."""
        settings = to_options(self._options | options)
        return take_text(self._handle.compile(to_output(format), settings))

    def text(self, *, locations: bool = False) -> str:
        format = ModuleFormat.located_text if locations else ModuleFormat.text
        return take_text(self._handle.print(format))

    def bytecode(self) -> bytes:
        return take(self._handle.print(ModuleFormat.bytecode))[0]

    def _get_contents(self) -> Any:
        return load_json(take(self._handle.print(ModuleFormat.contents))[0])

    @property
    def kernels(self) -> list[KernelInfo]:
        """The kernels of all `gpu.module`s, as they are now."""
        return list(map(_to_kernel_info, self._get_contents()["kernels"]))

    @property
    def binaries(self) -> dict[str, CodeObject]:
        """The code object of each `gpu.binary`, by its name."""
        return {
            name: CodeObject(take(self._handle.binary(to_c_string(name)))[0])
            for name in self._get_contents()["binaries"]
        }

    def __repr__(self) -> str:
        return self.text()


def parse(
    source: Source, *, name: str | None = None, **options: Unpack[Options]
) -> Module:
    """Reads what `compile` does, and runs no pass on MLIR.

    With a `chip`, which LLVM IR needs, the options become the target of each
    `gpu.module`.
    """
    handle, result = _native.parse(to_input(source, name), to_options(options))
    return Module(handle, options, take(result)[1])
