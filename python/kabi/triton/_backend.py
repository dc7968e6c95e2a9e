"""Triton's AMD backend, with kabi's steps before and after its code generator."""

# mypy: disable-error-code="import-untyped"

import ctypes
import functools
import hashlib
import os
from pathlib import Path
from typing import Any

from triton.backends.amd.compiler import HIPBackend

import kabi
from kabi import _native
from kabi._inputs import to_input
from kabi._results import take

from . import _mode

Metadata = dict[str, Any]


def _find_compiler_library() -> Path:
    function = ctypes.CDLL(_native.__file__).kabiCompile
    # A Dl_info, whose first member is the file's name.
    info = (ctypes.c_char_p * 4)()
    ctypes.CDLL(None).dladdr(function, info)
    return Path(os.fsdecode(info[0] or b""))


@functools.cache
def hash_kabi() -> str:
    """Hashes the code itself, since two builds may share a version number."""
    with _find_compiler_library().open("rb") as library:
        # The first page holds the linker's hash of all the rest.
        digest = hashlib.sha256(library.read(4096))
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


class Backend(HIPBackend):  # type: ignore[misc]
    def __init__(self, target: Any) -> None:
        super().__init__(target)
        assert _mode.enabled
        self._abi = _mode.FALLBACK if _mode.must_fall_back.get() else _mode.enabled

    def hash(self) -> str:
        return f"{super().hash()}-kabi-{self._abi}-{hash_kabi()}"

    def make_amdgcn(self, llir: str, metadata: Metadata, options: Any) -> Any:
        if "TRITON_DUMP_MIR" in os.environ or "TRITON_SWAP_MIR" in os.environ:
            raise RuntimeError("Triton's machine IR cannot hold preloaded arguments")
        abi = self._abi
        if _mode.needs_plan(abi) and (
            metadata.get("tensordesc_meta") or metadata["num_ctas"] > 1
        ):
            _mode.warn_of_fallback(
                abi, "Triton's launcher of clusters and hardware tensor descriptors"
            )
            abi = _mode.FALLBACK
        metadata["kabi_abi"] = abi
        rewritten = kabi.rewrite_boundary(llir, chip=options.arch, abi=abi, threads=1)
        # This takes the source name for the kernel's, so a launcher that knows
        # nothing of plans does not find a kernel that needs one.
        return super().make_amdgcn(rewritten, metadata, options)

    def make_hsaco(self, assembly: str, metadata: Metadata, options: Any) -> bytes:
        linked = super().make_hsaco(assembly, metadata, options)
        return take(_native.finish_object(to_input(linked, metadata["name"])))[0]
