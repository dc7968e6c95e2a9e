"""A mock of HIP, which records the kernarg segment that each launch would get."""

# mypy: disable-error-code="import-untyped"

import ctypes
import os
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack
import triton

from .host import stand_in_for_torch


@dataclass
class Dispatch:
    symbol: str
    shape: list[int]
    cooperative: bool
    #: The explicit `.args` entries, each with the bytes that HIP copies for it.
    entries: list[tuple[dict[str, Any], bytes]]
    #: The code object.
    image: bytes


def _copy_image(address: int) -> bytes:
    """HIP is not told the size. The section headers come last."""
    table, size, count = struct.unpack("<40xQ10xHH", ctypes.string_at(address, 62))
    return ctypes.string_at(address, table + size * count)


def _read_kernels(image: bytes) -> Any:
    """Returns the metadata of a code object, as HIP finds it: in an ELF note."""

    def read(layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack_from(layout, image, offset)

    table, entry_size, count = read("<32xQ14xHH", 0)
    headers = [read("<I4xQ16xQ", table + i * entry_size) for i in range(count)]
    for offset, end in [(at, at + size) for kind, at, size in headers if kind == 4]:
        while offset < end:
            owner_size, size, kind = read("<III", offset)
            offset += 12 + (owner_size + 3) // 4 * 4
            if kind == 32:
                return msgpack.unpackb(read(f"{size}s", offset)[0])["amdhsa.kernels"]
            offset += (size + 3) // 4 * 4


class Hip:
    """Builds the mock in `folder`, and gives Triton's driver it and a new cache.

    The mock calls back into this object, so keep it while Triton runs.
    """

    def __init__(self, folder: Path) -> None:
        self.dispatches: list[Dispatch] = []
        self._kernels: list[Any] = [None]
        path = folder / "libamdhip64.so"
        headers = Path(triton.__file__).parent / "backends/amd/include"
        source = Path(__file__).parent / "hip.c"
        flags = ["-shared", "-fPIC", "-O1", "-D__HIP_PLATFORM_AMD__", f"-I{headers}"]
        subprocess.run(["clang-22", *flags, source, "-o", path], check=True)
        self._library = ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)

        pointer, words = ctypes.c_void_p, ctypes.POINTER(ctypes.c_uint)
        self._callbacks = {
            "onGetFunction": ctypes.CFUNCTYPE(pointer, pointer, ctypes.c_char_p)(
                self._get_function
            ),
            "onLaunch": ctypes.CFUNCTYPE(
                None, pointer, words, ctypes.c_bool, ctypes.POINTER(pointer)
            )(self._launch),
        }
        for name, callback in self._callbacks.items():
            self._get_variable(name).value = ctypes.cast(callback, pointer).value

        os.environ.update(
            TRITON_LIBHIP_PATH=str(path),
            TRITON_CACHE_DIR=str(folder / "cache"),
            CC="clang-22",
        )
        if "torch" not in sys.modules:
            stand_in_for_torch()
        triton.runtime.driver.set_active(triton.backends.backends["amd"].driver())

    def ignore_launches(self) -> None:
        """Makes a launch cost no more than Triton's own part of it."""
        self._get_variable("onLaunch").value = None

    def _get_variable(self, name: str) -> ctypes.c_void_p:
        return ctypes.c_void_p.in_dll(self._library, name)

    def _get_function(self, address: int, name: bytes) -> int | None:
        image = _copy_image(address)
        for kernel in _read_kernels(image):
            if kernel[".name"] == name.decode():
                self._kernels.append((kernel, image))
                return len(self._kernels) - 1
        return None

    def _launch(
        self, function: int, shape: Any, cooperative: bool, params: Any
    ) -> None:
        kernel, image = self._kernels[function]
        entries = [
            (entry, ctypes.string_at(params[index], entry[".size"]))
            for index, entry in enumerate(kernel.get(".args", []))
            if not entry[".value_kind"].startswith("hidden_")
        ]
        self.dispatches.append(
            Dispatch(kernel[".name"], shape[:7], cooperative, entries, image)
        )
