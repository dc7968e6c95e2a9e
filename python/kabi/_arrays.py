"""Describes the arrays of every library in one way.

Nothing imports NumPy or a framework: their objects are known by their protocols.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from . import _native

Scalars = frozenset[str]
"""The types of the numbers in a value, as NumPy names them. Raw bytes are `void`."""

_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
_KINDS_BY_STRUCT_CODE = {
    **dict.fromkeys("bchilnq", "i"),
    **dict.fromkeys("BHILNQPzZ", "u"),
    **dict.fromkeys("defg", "f"),
    **{"Zf": "c", "Zd": "c", "?": "b", "O": "O", "u": "U", "w": "U"},
}

# These follow DLDataTypeCode and DLDeviceType.
_DLPACK_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_DLPACK_NAMES = {
    6: "bool",
    7: "float8_e3m4",
    8: "float8_e4m3",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
}
_DLPACK_HOSTS = (1, 3, 11)
_DLPACK_GPUS = (2, 10, 13)


class UnsuitableError(ValueError):
    """Says what is wrong with an array, for a caller that knows its name."""

    def about(self, name: object) -> ValueError:
        return ValueError(f"{name}: cannot take an array with {self}")


class Array(NamedTuple):
    address: int
    shape: Sequence[int]
    strides: Sequence[int]
    """In bytes, or in elements if `item_size` is None."""
    item_size: int | None = None
    scalars: Scalars = frozenset()
    is_on_host: bool = False
    is_writable: bool = True
    owner: object = None
    """Keeps the memory alive."""


def get_dense_strides(shape: Sequence[int], unit: int = 1) -> list[int]:
    strides = [unit] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return strides


@lru_cache(maxsize=256)
def _read_typestr(typestr: str) -> Scalars:
    order, kind, size = typestr[0], typestr[1], typestr[2:]
    if order == ">" and size != "1":
        raise UnsuitableError("big-endian elements")
    if kind in _KINDS:
        return frozenset({f"{_KINDS[kind]}{8 * int(size)}"})
    return frozenset({{"b": "bool", "O": "object", "V": "void"}.get(kind, typestr)})


def _read_descr(descr: Any) -> Scalars:
    if isinstance(descr, list):
        return frozenset().union(*(_read_descr(field[1]) for field in descr))
    # A type with metadata comes as a pair.
    return _read_typestr(descr if isinstance(descr, str) else descr[0])


def _read_interface(value: Any, interface: dict[str, Any]) -> Scalars:
    typestr = interface["typestr"]
    scalars = _read_typestr(typestr)
    # The interface cannot spell a type that a library adds, such as bfloat16.
    if getattr(getattr(value, "dtype", None), "isbuiltin", None) == 2:
        return frozenset({value.dtype.name})
    return _read_descr(interface.get("descr", typestr)) if "V" in typestr else scalars


def _read_buffer(view: memoryview) -> Scalars:
    order = ">" if ">" in view.format or "!" in view.format else "<"
    kind = _KINDS_BY_STRUCT_CODE.get(view.format.lstrip("@=<>!"), "V")
    return _read_typestr(f"{order}{kind}{view.itemsize}")


def read_ctypes_type(type: Any) -> Scalars:
    # A packed struct's buffer would not tell of its fields.
    if issubclass(type, ctypes.Array):
        return read_ctypes_type(type._type_)
    if issubclass(type, (ctypes.Structure, ctypes.Union)):
        fields = [f for base in type.__mro__ for f in vars(base).get("_fields_", ())]
        return frozenset().union(*(read_ctypes_type(field[1]) for field in fields))
    if issubclass(type, ctypes._SimpleCData):
        return _read_buffer(memoryview(type.__new__(type)))
    return frozenset({"uint64"})


def get_scalars(value: Any) -> Scalars:
    """Returns the types in an object that has a buffer."""
    if interface := getattr(value, "__array_interface__", None):
        return _read_interface(value, interface)
    if hasattr(type(value), "from_buffer"):
        return read_ctypes_type(type(value))
    return _read_buffer(memoryview(value))


def _view_interface(value: Any, interface: dict[str, Any], is_on_host: bool) -> Array:
    scalars = _read_interface(value, interface)
    # An object's type has no size, and a time's has a unit after it.
    size = getattr(value, "itemsize", None) or int(
        interface["typestr"][2:].partition("[")[0] or 8
    )
    shape = interface["shape"]
    strides = interface.get("strides") or get_dense_strides(shape, size)
    address, read_only = interface["data"]
    return Array(
        address, shape, strides, size, scalars, is_on_host, not read_only, value
    )


@lru_cache(maxsize=256)
def _read_dtype_name(name: str) -> Scalars:
    """Takes a name such as `torch.float32`, or NumPy's for another byte order."""
    if name.startswith(">"):
        return _read_typestr(name)
    return frozenset({name.rpartition(".")[2]})


def _view_tensor(value: Any) -> Array:
    dtype = getattr(value, "dtype", None)
    size = getattr(value, "itemsize", None)
    if size is None and hasattr(value, "element_size"):
        size = value.element_size()
    if hasattr(value, "stride"):
        strides = [stride * (size or 1) for stride in value.stride()]
    else:
        strides = value.strides or get_dense_strides(value.shape, size or 1)
    scalars = frozenset() if dtype is None else _read_dtype_name(str(dtype))
    is_on_host = getattr(value, "is_cpu", False) and size is not None
    return Array(
        value.data_ptr(), value.shape, strides, size, scalars, is_on_host, True, value
    )


def _view_dlpack(value: Any) -> Array:
    if not (exported := _native.from_dlpack(value)):
        raise UnsuitableError("a DLPack export that fails")
    address, shape, strides, code, bits, lanes, device, is_writable, owner = exported
    if device not in _DLPACK_HOSTS + _DLPACK_GPUS:
        raise UnsuitableError(f"DLPack device type {device}, which gives no address")
    size, spare = divmod(bits * lanes, 8)
    if spare or not size:
        raise UnsuitableError(f"{bits * lanes}-bit elements")
    name = _DLPACK_NAMES.get(code) or f"{_DLPACK_KINDS.get(code, 'opaque')}{bits}"
    strides = [stride * size for stride in strides]
    is_on_host = device in _DLPACK_HOSTS
    return Array(
        address, shape, strides, size, frozenset({name}), is_on_host, is_writable, owner
    )


def view(value: Any) -> Array | None:
    """Returns None unless `value` is an array."""
    # A NumPy scalar has the interface too, but stands for its value.
    host = getattr(value, "__array_interface__", None)
    if host and hasattr(value, "__len__"):
        return _view_interface(value, host, is_on_host=True)
    # A tensor that needs a gradient refuses the standard protocols.
    is_tensor = hasattr(value, "data_ptr") and hasattr(value, "shape")
    if is_tensor and hasattr(value, "dtype"):
        return _view_tensor(value)
    if device := getattr(value, "__cuda_array_interface__", None):
        return _view_interface(value, device, is_on_host=False)
    if hasattr(value, "__dlpack__"):
        return _view_dlpack(value)
    return _view_tensor(value) if is_tensor else None
