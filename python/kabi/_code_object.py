"""A code object and its kernels."""

from __future__ import annotations

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._inputs import to_c_string
from ._inspect import Report, read_binary
from ._packer import Packer
from ._results import Log, decode, take

if TYPE_CHECKING:
    from ._inspect import Binary


class Kernel(Packer):
    """One kernel of a code object. It draws its layout in a notebook."""

    __slots__ = ("__weakref__", "_index", "_report")

    def __init__(self, plan: _native.Plan, index: int, report: Report) -> None:
        super().__init__(plan, index)
        self._index = index
        self._report = report

    @property
    def plan(self) -> dict[str, Any]:
        """This kernel's part of the launch plan, in its JSON form."""
        return dict(self._report.plan["kernels"][self._index])

    @property
    def hsaco(self) -> bytes:
        """The code object that holds this kernel."""
        return self._report._file[0]

    def _repr_html_(self) -> str:
        fragments = _native.ReportFormat.fragments
        return decode(self._report._print(fragments, symbol=self.symbol))


class _KernelsByName(Mapping[str, Kernel]):
    _names: Collection[str]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<kernels {', '.join(self)}>"


class _Kernels(_KernelsByName):
    """Kernels by source name. A library has thousands, so each is made on demand."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._plan = _native.Plan(report._print(_native.ReportFormat.stored_plan))
        self._indices = {name: i for i, name in enumerate(self._plan.names())}
        self._names = self._indices.keys()
        self._made: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._made:
            self._made[name] = Kernel(self._plan, self._indices[name], self._report)
        return self._made[name]


class CodeObject:
    """What `compile` and `load` return. It draws its layouts in a notebook."""

    def __init__(self, hsaco: bytes, log: Log | None = None) -> None:
        self.hsaco = hsaco
        """The bytes to give to hipModuleLoadData."""
        self.log = log or Log()
        """The remarks and timings of the compilation."""
        self.report = Report(read_binary(hsaco))
        self.kernels: Mapping[str, Kernel] = _Kernels(self.report)

    @property
    def plan(self) -> dict[str, Any]:
        """The launch plan, in its JSON form."""
        return self.report.plan

    @property
    def units(self) -> Sequence[CodeObject]:
        """The code objects to load: this one, or one for each file of a library."""
        return (self,)

    def __reduce__(self) -> tuple[Any, ...]:
        return CodeObject, (self.hsaco, self.log)

    def __repr__(self) -> str:
        return f"<kabi.CodeObject of {len(self.hsaco)} bytes, {self.kernels!r}>"

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


class _LibraryKernels(_KernelsByName):
    """The kernels of several units. Each unit may have its copy of a template."""

    def __init__(self, units: Sequence[CodeObject]) -> None:
        self._owners: dict[str, list[CodeObject]] = {}
        for unit in units:
            for name in unit.kernels:
                self._owners.setdefault(name, []).append(unit)
        self._names = self._owners.keys()

    def __getitem__(self, name: str) -> Kernel:
        first, *copies = (unit.kernels[name] for unit in self._owners[name])
        # A static kernel is each unit's own, whatever its name.
        if any(_is_static(name) or copy.plan != first.plan for copy in copies):
            raise LookupError(
                f"{len(copies) + 1} units have a kernel {name!r} of their own; "
                "take it from one of .units"
            )
        return first


def _is_static(mangled: str) -> bool:
    return mangled.startswith("_ZL") or "_GLOBAL__N_" in mangled


class _Library(CodeObject):
    """A program or library with a code object for each of its source files."""

    def __init__(self, units: Sequence[CodeObject], report: Report) -> None:
        self._units = units
        self.log = Log()
        self.report = report
        self.kernels = _LibraryKernels(units)

    @property
    def units(self) -> Sequence[CodeObject]:
        return self._units

    @property
    def hsaco(self) -> bytes:  # type: ignore[override]
        raise AttributeError(
            f"this file has {len(self.units)} code objects; "
            "take the hsaco of a kernel, or of one of .units"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _Library, (self.units, self.report)

    def __repr__(self) -> str:
        return f"<kabi.CodeObject of {len(self.units)} units, {self.kernels!r}>"


def load(binary: Binary, *, chip: str | None = None) -> CodeObject:
    """Reads the code objects of any compiler, from a file's bytes or its path.

    In a file for several chips, `chip` chooses among them.
    """
    file = read_binary(binary)
    data = io.BytesIO(take(_native.extract(file, to_c_string(chip or "")))[0])
    units = []
    while size := data.read(8):
        units.append(CodeObject(data.read(int.from_bytes(size, "little"))))
    if len(units) == 1:
        return units[0]
    return _Library(tuple(units), Report(file, chip=chip))
