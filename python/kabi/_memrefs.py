"""Spreads memrefs that are given as one object over their descriptors' fields."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from . import _arrays, _types
from ._arrays import Scalars, UnsuitableError
from ._types import Type
from ._values import Argument


def _to_elements(
    shape: Sequence[int],
    strides: Sequence[int],
    size: int | None,
    scalars: Scalars,
    memref: Type,
) -> tuple[Sequence[int], Sequence[int]]:
    """Returns the sizes and strides of an array, in elements of `memref`."""
    element, rank = memref.element, len(memref.shape)
    assert element
    if size is None:
        _types.check_scalars(scalars, element)
        return shape, strides
    # The lanes of a vector may be the array's last dimensions.
    if element.shape and tuple(shape[rank:]) == element.shape:
        lanes = _arrays.get_dense_strides(shape[rank:], size)
        _check_strides(shape[rank:], strides[rank:], lanes, "between lanes, in bytes")
        # Each row of a vector of several dimensions has its own padding.
        span = lanes[0] * shape[rank]
        if span != (element.bits // 8 if len(lanes) == 1 else element.size):
            raise UnsuitableError(f"vectors of {span} bytes")
        shape, strides, size = shape[:rank], strides[:rank], element.size
    if size != element.size:
        raise UnsuitableError(f"{size}-byte elements")
    _types.check_scalars(scalars, element)
    if any(stride % size for stride in strides):
        raise UnsuitableError(f"strides {tuple(strides)}, which are not whole elements")
    return shape, [stride // size for stride in strides]


def _check_strides(
    shape: Sequence[int],
    strides: Sequence[int],
    wanted: Sequence[int | None],
    unit: str,
) -> None:
    if 0 not in shape and any(
        size > 1 and static not in (None, stride)
        for size, stride, static in zip(shape, strides, wanted, strict=True)
    ):
        raise UnsuitableError(f"strides {tuple(strides)}, {unit}")


def _check_layout(shape: Sequence[int], strides: Sequence[int], memref: Type) -> None:
    """Checks what the type fixes, and a kernel therefore does not read."""
    rank = len(memref.shape)
    if len(shape) != rank or len(strides) != rank:
        raise UnsuitableError(
            f"{len(shape)} sizes and {len(strides)} strides; "
            f"expected {rank} sizes and {rank} strides"
        )
    if any(
        n < 0 or s not in (None, n) for s, n in zip(memref.shape, shape, strict=True)
    ):
        raise UnsuitableError(f"shape {tuple(shape)}")
    if memref.offset not in (None, 0):
        raise UnsuitableError("offset 0; give the whole descriptor as a tuple")
    wanted = _arrays.get_dense_strides(shape) if memref.dense else memref.strides
    _check_strides(shape, strides, wanted, "in elements")


def _check_index_range(
    argument: Argument, shape: Sequence[int], strides: Sequence[int], bits: int
) -> None:
    """A kernel finds each element by a signed index of `bits` bits."""
    low = high = 0
    for size, stride in zip(shape, strides, strict=True):
        reach = (size - 1) * stride if 0 not in shape else 0
        low, high = low + min(reach, 0), high + max(reach, 0)
    limit = 1 << bits - 1
    if not all(-limit <= n < limit for n in (low, high, *shape, *strides)):
        raise OverflowError(
            f"{argument}: shape {tuple(shape)} with strides {tuple(strides)} "
            f"does not fit a {bits}-bit index"
        )


@lru_cache(maxsize=4096)
def _get_sizes_and_strides(
    argument: Argument,
    index_bits: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    item_size: int | None = None,
    scalars: Scalars = frozenset(),
) -> tuple[int, ...]:
    """Launches repeat their shapes, so each is checked once."""
    memref = _types.describe(argument.type)
    sizes, steps = _to_elements(shape, strides, item_size, scalars, memref)
    sizes, steps = [*map(operator.index, sizes)], [*map(operator.index, steps)]
    _check_layout(sizes, steps, memref)
    _check_index_range(argument, sizes, steps, index_bits)
    return *sizes, *steps


def _spread(
    arguments: Sequence[Argument], position: int, value: Any, keep_arrays: bool
) -> Sequence[object]:
    """Returns the fields of a descriptor, or `value` alone if it is the first."""
    argument = arguments[position]
    # The descriptor's offset is as wide as its sizes and strides.
    bits = arguments[position + 2].bits
    if not isinstance(value, tuple):
        if not (array := _arrays.view(value)):
            return (value,)
        if argument.kind != "pointer":
            raise UnsuitableError("only an address; give the buffer pointer's bytes")
        pointer = value if keep_arrays else array.address
        shape, strides = tuple(array.shape), tuple(array.strides)
        rest = _get_sizes_and_strides(
            argument, bits, shape, strides, array.item_size, array.scalars
        )
        return pointer, pointer, 0, *rest
    if len(value) == 3 and isinstance(value[1], Sequence):
        pointer, shape, strides = value
        _get_sizes_and_strides(argument, bits, tuple(shape), tuple(strides))
        return pointer, pointer, 0, *shape, *strides
    count = 3 + 2 * (argument.memref_rank or 0)
    if len(value) != count:
        raise ValueError(
            f"{argument}: expected (pointer, shape, strides) or the {count} "
            f"fields of a descriptor, not {len(value)} values"
        )
    return value


def flatten(
    kernel: str,
    arguments: Sequence[Argument],
    values: Sequence[object],
    keep_arrays: bool = False,
) -> tuple[object, ...]:
    """Returns one value for each of `arguments`. An array gives its address, or
    with `keep_arrays` itself, for both pointers."""
    flat: list[object] = []
    for value in values:
        position = len(flat)
        if position >= len(arguments) or arguments[position].memref_rank is None:
            flat.append(value)
            continue
        try:
            flat += _spread(arguments, position, value, keep_arrays)
        except UnsuitableError as error:
            raise error.about(arguments[position]) from None
    if len(flat) == len(arguments):
        return tuple(flat)

    expected = f"{len(arguments)} arguments"
    ranks = [a.memref_rank for a in arguments if a.memref_rank is not None]
    if ranks:
        fewest = len(arguments) - sum(2 + 2 * rank for rank in ranks)
        expected += f", or {fewest} with each memref as one"
    raise TypeError(f"kernel {kernel!r} takes {expected}, not {len(values)}")
