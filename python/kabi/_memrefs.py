"""Spreads memrefs that are given as one object over their descriptors' fields."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ._values import Argument, get_array_interface

# Static values; None stands for `?`.
_Static = list[int | None]


class _Type(NamedTuple):
    """What a memref's type fixes, and a kernel therefore does not read."""

    shape: _Static
    item_size: int | None
    # None for the identity layout.
    strides: _Static | None
    offset: int | None


def _parse_numbers(text: str) -> _Static:
    return [None if n == "?" else int(n) for n in re.findall(r"\?|-?\d+", text)]


@lru_cache(maxsize=1024)
def _parse_type(spelling: str) -> _Type | None:
    head = re.match(r"memref<((?:(?:\d+|\?)x)*)(?:(?:[su]?i|b?f)(\d+))?", spelling)
    if not head or "affine_map" in spelling:
        return None
    item_size = 1 << ((int(head[2]) - 1) // 8).bit_length() if head[2] else None
    layout = re.search(r"strided<\[(.*?)\](?:, offset: (.*?))?>", spelling)
    strides = _parse_numbers(layout[1]) if layout else None
    offset = _parse_numbers(layout and layout[2] or "0")[0]
    return _Type(_parse_numbers(head[1]), item_size, strides, offset)


def _get_dense_strides(shape: Sequence[int]) -> list[int]:
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return strides


class _View(NamedTuple):
    """An array, with its strides in elements."""

    pointer: object
    shape: Sequence[int]
    strides: Sequence[int]
    item_size: int | None = None


def _view_array(argument: Argument, array: Any) -> _View:
    if hasattr(array, "stride"):
        return _View(
            array, array.shape, array.stride(), getattr(array, "itemsize", None)
        )
    interface = get_array_interface(array)
    item_size = getattr(array, "itemsize", None)
    if item_size is None and interface:
        item_size = int(interface["typestr"][2:])
    shape = interface["shape"] if interface else array.shape
    strides = interface.get("strides") if interface else array.strides
    if strides is None:
        return _View(array, shape, _get_dense_strides(shape), item_size)
    # `strides` counts bytes, wherever an array says how large its items are.
    unit = item_size or 1
    if any(stride % unit for stride in strides):
        raise ValueError(f"{argument}: strides {strides} are not whole elements")
    return _View(array, shape, [stride // unit for stride in strides], item_size)


def _check_type(argument: Argument, view: _View, memref: _Type) -> None:
    def refuse(what: str) -> ValueError:
        return ValueError(f"{argument}: cannot take an array with {what}")

    if view.item_size and memref.item_size not in (None, view.item_size):
        raise refuse(f"{view.item_size}-byte elements")
    if any(s not in (None, n) for s, n in zip(memref.shape, view.shape, strict=True)):
        raise refuse(f"shape {tuple(view.shape)}")
    if memref.offset not in (None, 0):
        raise refuse("offset 0; give the whole descriptor as a tuple")
    wanted = memref.strides or _get_dense_strides(view.shape)
    if 0 not in view.shape and any(
        size > 1 and static not in (None, stride)
        for size, stride, static in zip(view.shape, view.strides, wanted, strict=True)
    ):
        raise refuse(f"strides {tuple(view.strides)}, in elements")


def _spread(argument: Argument, rank: int, value: Any) -> Sequence[object]:
    if not isinstance(value, tuple):
        view = _view_array(argument, value)
    elif len(value) == 3 and isinstance(value[1], Sequence):
        view = _View(*value)
    elif len(value) == 3 + 2 * rank:
        return value
    else:
        raise ValueError(
            f"{argument}: expected (pointer, shape, strides) or the {3 + 2 * rank} "
            f"fields of a descriptor, not {len(value)} values"
        )
    if len(view.shape) != rank or len(view.strides) != rank:
        raise ValueError(f"{argument}: expected {rank} sizes and {rank} strides")
    if memref := _parse_type(argument.type):
        _check_type(argument, view, memref)
    return view.pointer, view.pointer, 0, *view.shape, *view.strides


def _is_one_object(value: object) -> bool:
    if hasattr(value, "data_ptr"):
        return hasattr(value, "shape")
    return isinstance(value, tuple) or bool(get_array_interface(value))


def flatten(
    kernel: str, arguments: Sequence[Argument], values: Sequence[object]
) -> tuple[object, ...]:
    """Returns one value for each of `arguments`."""
    flat: list[object] = []
    for value in values:
        argument = arguments[len(flat)] if len(flat) < len(arguments) else None
        if argument and argument.memref_rank is not None and _is_one_object(value):
            flat += _spread(argument, argument.memref_rank, value)
        else:
            flat.append(value)
    if len(flat) == len(arguments):
        return tuple(flat)

    expected = f"{len(arguments)} arguments"
    ranks = [a.memref_rank for a in arguments if a.memref_rank is not None]
    if ranks:
        fewest = len(arguments) - sum(2 + 2 * rank for rank in ranks)
        expected += f", or {fewest} with each memref as one"
    raise TypeError(f"kernel {kernel!r} takes {expected}, not {len(values)}")
