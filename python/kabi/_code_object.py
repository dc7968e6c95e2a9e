"""A code object and its kernels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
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

    def _repr_html_(self) -> str:
        fragments = _native.ReportFormat.fragments
        return decode(self._report._print(fragments, symbol=self.symbol))


class _Kernels(Mapping[str, Kernel]):
    """Kernels by source name. A library has thousands, so each is made on demand."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._plan = _native.Plan(report._print(_native.ReportFormat.stored_plan))
        self._indices = {name: i for i, name in enumerate(self._plan.names())}
        self._made: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._made:
            self._made[name] = Kernel(self._plan, self._indices[name], self._report)
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)

    def __repr__(self) -> str:
        return f"<kernels {', '.join(self)}>"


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

    def __reduce__(self) -> tuple[type[CodeObject], tuple[bytes, Log]]:
        return CodeObject, (self.hsaco, self.log)

    def __repr__(self) -> str:
        return f"<kabi.CodeObject of {len(self.hsaco)} bytes, {self.kernels!r}>"

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def load(binary: Binary, *, chip: str | None = None) -> CodeObject:
    """Reads a code object of any compiler, from its bytes or its path.

    In a fat binary, or a host file that has one, `chip` chooses the object.
    """
    return CodeObject(
        take(_native.extract(read_binary(binary), to_c_string(chip or "")))[0]
    )
