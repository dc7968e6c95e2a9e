"""Packing launches. `pack` itself is in native/Packer.cpp."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from . import _memrefs, _native, _values

Abi = Literal["preserve", "reorder", "pack", "precompute"]
ABIS: tuple[Abi, ...] = get_args(Abi)


def _check(what: str, value: int, low: int, bits: int) -> int:
    value = operator.index(value)
    if not low <= value < 1 << bits:
        raise OverflowError(f"{what} is {value}, not from {low} to 2**{bits} - 1")
    return value


def _to_axes(what: str, value: int | Sequence[int], low: int, bits: int) -> list[int]:
    axes = value if isinstance(value, Sequence) else [value]
    if len(axes) > 3:
        raise ValueError(f"{what} has {len(axes)} dimensions, not at most 3")
    return [_check(what, axis, low, bits) for axis in axes]


class Packer(_native.Packer):
    """Packs the launches of one kernel. Any number of threads may share it."""

    # CPython finds methods faster on an object that has no `__dict__`.
    __slots__ = ("_view_params", "abi", "arguments")

    def __init_subclass__(cls) -> None:
        _native._add_pack(cls)

    def __init__(self, plan: _native.Plan, index: int) -> None:
        super().__init__(plan, index)
        self.abi = ABIS[self._get_abi()]
        self.arguments = _values.to_arguments(self._get_arguments())
        """The source signature, where a memref counts as 3 + 2 * rank arguments."""
        self._view_params = (ctypes.c_void_p * self.num_params).from_buffer

    @property
    def runtime_fields(self) -> list[str]:
        """The hidden fields that `pack` needs in `runtime`, if it has a `grid`."""
        return [name for name, n in _native.runtime_fields.items() if self._needs(n)]

    def __repr__(self) -> str:
        signature = ", ".join(f"{a.name}: {a.type}" for a in self.arguments)
        return f"<kabi.Kernel {self.name}({signature}), {self.abi}>"

    # The base class calls the methods below for what it does not handle itself.

    def _flatten(self, *values: object) -> tuple[object, ...]:
        return _memrefs.flatten(self.name, self.arguments, values)

    def _reduce(self, index: int, value: object) -> int | float | bytes:
        return _values.reduce(self.arguments, index, value)

    def _overflow(self, index: int, value: object) -> OverflowError:
        return _values.overflow(self.arguments[index], value)

    def _dispatch(
        self,
        *,
        grid: int | Sequence[int] | None = None,
        block: int | Sequence[int] | None = None,
        dynamic_lds: int = 0,
        global_offset: int | Sequence[int] = (),
        runtime: Mapping[str, int] | None = None,
    ) -> tuple[object, ...] | None:
        """Returns the members of a KabiDispatch, or None if none is given."""
        if grid is None or block is None:
            if (grid, block, dynamic_lds, global_offset) != (
                None,
                None,
                0,
                (),
            ) or runtime:
                raise TypeError("hidden fields need both `grid` and `block`")
            return None
        counts = _to_axes("grid", grid, 1, 32)
        sizes = _to_axes("block", block, 1, 16)
        offsets = _to_axes("global_offset", global_offset, 0, 64)
        dimensions = max(len(counts), len(sizes))
        counts, sizes = (counts + [1] * 3)[:3], (sizes + [1] * 3)[:3]
        return (
            [
                _check("grid * block", n, 1, 32)
                for n in map(operator.mul, counts, sizes)
            ],
            sizes,
            (offsets + [0] * 3)[:3],
            dimensions,
            _check("dynamic_lds", dynamic_lds, 0, 32),
            self._to_runtime_values(runtime or {}),
        )

    def _to_runtime_values(self, runtime: Mapping[str, int]) -> list[object]:
        fields = _native.runtime_fields
        if unknown := runtime.keys() - fields.keys():
            raise ValueError(f"{sorted(unknown)} are not among {list(fields)}")
        if missing := [name for name in self.runtime_fields if name not in runtime]:
            raise ValueError(f"kernel {self.name!r} needs {missing} in `runtime`")
        return [(fields[k], _check(k, value, 0, 64)) for k, value in runtime.items()]
