"""Running kernels on the CPU, with host arrays as their memory."""

from __future__ import annotations

import ctypes
from _thread import RLock
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _arrays, _memrefs, _native
from ._arrays import Array, UnsuitableError
from ._inputs import Options, Source, to_c_string, to_input, to_options
from ._packer import Packer
from ._results import take
from ._values import Argument, view_pointer

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _is_writable(array: Array) -> bool:
    # NumPy's flag can change after an array is placed.
    flags = getattr(array.owner, "flags", None)
    return getattr(flags, "writeable", array.is_writable)


class _Span(NamedTuple):
    """Host bytes, and the arrays that lie in them and keep them alive."""

    start: int
    end: int
    name: str
    arrays: tuple[Array, ...]

    @property
    def is_writable(self) -> bool:
        return any(map(_is_writable, self.arrays))

    def view(self) -> memoryview:
        data = (ctypes.c_char * (self.end - self.start)).from_address(self.start)
        return memoryview(data).cast("B")


def _get_span(name: str, array: Array | None) -> _Span:
    if not array or not array.is_on_host or "object" in array.scalars:
        raise TypeError(f"{name}: expected an array of plain data, in host memory")
    start = end = array.address
    if 0 not in array.shape:
        reaches = [(n - 1) * s for n, s in zip(array.shape, array.strides, strict=True)]
        start += sum(reach for reach in reaches if reach < 0)
        end += sum(reach for reach in reaches if reach > 0) + (array.item_size or 0)
    return _Span(start, end, name, (array,))


def _view_span(name: str, value: object) -> _Span:
    try:
        return _get_span(name, _arrays.view(value))
    except UnsuitableError as error:
        raise error.about(name) from None


def _find_spans(
    arguments: Sequence[Argument], values: Sequence[object]
) -> dict[int, _Span]:
    """Returns the arrays that are given for pointers, by their positions."""
    spans = {}
    for argument, value in zip(arguments, values, strict=True):
        if argument.kind != "pointer":
            continue
        try:
            array = view_pointer(arguments, argument.position, value)
        except UnsuitableError as error:
            raise error.about(argument) from None
        # An object that only wraps an address may have it from `Memory.address`.
        if array and array.item_size:
            spans[argument.position] = _get_span(argument.name, array)
    return spans


def _merge(spans: Iterable[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            last = merged.pop()
            end, arrays = max(last.end, span.end), last.arrays + span.arrays
            span = last._replace(end=end, arrays=arrays)
        merged.append(span)
    return merged


class Memory:
    """Gives arrays device addresses, to put into structs and into other arrays.

    Each run copies the arrays in, and back out. Arrays that overlap on the host
    overlap on the device. A module's variables last from one run to the next.
    """

    def __init__(self, /, **arrays: Any) -> None:
        self._handle = _native.Memory()
        self._buffers: dict[int, _Span] = {}
        self._lock = RLock()
        self._add([_view_span(name, array) for name, array in arrays.items()])

    def address(self, array: Any) -> int:
        """Returns the device address of the first element of `array`."""
        with self._lock:
            return self._locate(_view_span(f"array {len(self._buffers)}", array))

    def _locate(self, span: _Span) -> int:
        address = self._place(span)
        return address + span.arrays[0].address - self._buffers[address].start

    def _add(self, spans: Sequence[_Span]) -> None:
        # Addresses follow the order of the arguments, so that runs repeat.
        order = {span.name: position for position, span in enumerate(spans)}
        for span in sorted(_merge(spans), key=lambda span: order[span.name]):
            self._place(span)

    def _place(self, span: _Span) -> int:
        """Returns the address of the buffer, old or new, that holds `span`."""
        for address, buffer in self._buffers.items():
            if buffer.start <= span.start and span.end <= buffer.end:
                if span.is_writable and not buffer.is_writable:
                    arrays = buffer.arrays + span.arrays
                    self._buffers[address] = buffer._replace(arrays=arrays)
                return address
            if buffer.start < span.end and span.start < buffer.end:
                raise ValueError(
                    f"{span.name} overlaps {buffer.name} in part; give both to Memory()"
                )
        address = self._handle.allocate(to_c_string(span.name), span.end - span.start)
        self._buffers[address] = span
        return address

    def _pair_views(self) -> Iterable[tuple[_Span, memoryview, memoryview]]:
        for address, span in self._buffers.items():
            if size := span.end - span.start:
                yield span, span.view(), self._handle.view(address, size)

    def _copy_in(self) -> None:
        for _, host, device in self._pair_views():
            device[:] = host

    def _copy_out(self) -> None:
        for span, host, device in self._pair_views():
            if span.is_writable:
                host[:] = device
            elif bytes(host) != bytes(device):
                raise ValueError(f"the kernel wrote to {span.name}, which is read-only")


class Program:
    """Compiles what `compile` does, to run its kernels on the CPU."""

    def __init__(
        self, source: Source, *, name: str | None = None, **options: Unpack[Options]
    ) -> None:
        given = to_input(source, name)
        self._handle, result = _native.create_program(given, to_options(options))
        stored_plan, self.log = take(result)
        self._plan = _native.Plan(stored_plan)
        self._indices = {name: i for i, name in enumerate(self._plan.names())}

    @property
    def kernel_names(self) -> list[str]:
        return list(self._indices)

    def run(
        self,
        kernel: str,
        /,
        *arguments: object,
        grid: int | Sequence[int] = 1,
        block: int | Sequence[int] = 1,
        dynamic_lds: int = 0,
        global_offset: int | Sequence[int] = (),
        memory: Memory | None = None,
        check: bool = False,
        max_steps: int | None = None,
    ) -> None:
        """Runs `grid` groups of `block` work-items, and updates arrays in place.

        The arguments are those of `Kernel.pack`. A fault raises `Error` and
        leaves the arrays as they were. With `check`, so does any difference from
        what the untouched source kernel does.
        """
        packer = Packer(self._plan, self._indices[kernel])
        dispatch = packer._dispatch(
            grid=grid,
            block=block,
            dynamic_lds=dynamic_lds,
            global_offset=global_offset,
            runtime=dict.fromkeys(packer.runtime_fields, 0),
        )
        if len(arguments) != len(packer.arguments):
            arguments = _memrefs.flatten(
                kernel, packer.arguments, arguments, keep_arrays=True
            )
        spans = _find_spans(packer.arguments, arguments)
        options = to_options({"check": check, "max_steps": max_steps})
        memory = memory or Memory()
        with memory._lock:
            memory._add(list(spans.values()))
            values = list(arguments)
            for position, span in spans.items():
                values[position] = memory._locate(span)
            name, parts = to_c_string(kernel), packer._split(*values)
            memory._copy_in()
            take(self._handle.run(name, parts, dispatch, memory._handle, options))
            memory._copy_out()
