"""Triton's AMD backend, with kabi's stages after LLVM IR."""

# mypy: disable-error-code="import-untyped"

import ctypes
import functools
import hashlib
import os
import re
from pathlib import Path
from typing import Any

from triton import knobs
from triton.backends.amd.compiler import HIPBackend

import kabi
from kabi import _native

Metadata = dict[str, Any]


def _find_compiler_library() -> Path:
    function = ctypes.CDLL(_native.__file__).kabiCompile
    # A Dl_info, whose first member is the file's name.
    info = (ctypes.c_char_p * 4)()
    ctypes.CDLL(None).dladdr(function, info)
    return Path(os.fsdecode(info[0] or b""))


@functools.cache
def _hash_kabi() -> str:
    """Hashes the code itself, since two builds may share a version number."""
    digest = hashlib.sha256()
    for path in [_find_compiler_library(), *sorted(Path(__file__).parent.glob("*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _translate(llir: str, metadata: Metadata) -> tuple[str, kabi.Options]:
    """Returns kabi's input and options. The rest of Triton's are in the IR."""
    llir += "\n!kabi.optimized = !{}\n"
    if metadata["enable_fp_fusion"]:
        llir += "!kabi.fp_fusion = !{}\n"
    chip = metadata["arch"]
    return llir, {
        "abi": metadata["kabi_abi"],
        "chip": chip + (":xnack+" if metadata["kabi_xnack"] else ""),
        "features": "-real-true16" if chip.startswith("gfx11") else "",
        "wave_size": metadata["warp_size"],
    }


def make_assembly(llir: str, metadata: Metadata) -> str:
    text, options = _translate(llir, metadata)
    return kabi.emit(text, "asm", **options)


def _is_assembly_wanted() -> bool:
    return bool(
        knobs.amd.dump_amdgcn
        or knobs.compilation.dump_ir
        or knobs.compilation.override
        or knobs.runtime.add_stages_inspection_hook
    )


class Backend(HIPBackend):  # type: ignore[misc]
    abi: str

    def hash(self) -> str:
        return f"{super().hash()}-kabi-{self.abi}-{_hash_kabi()}"

    def add_stages(self, stages: dict[str, Any], options: Any, language: Any) -> None:
        super().add_stages(stages, options, language)
        # kabi writes objects directly. Only if someone reads or edits the stage
        # does it write assembly, from which Triton's assembler keeps the plan.
        if not _is_assembly_wanted():
            del stages["amdgcn"]
            stages["hsaco"] = self._make_code_object

    def make_amdgcn(self, llir: str, metadata: Metadata, options: Any) -> str:
        self._begin(llir, metadata)
        assembly = make_assembly(llir, metadata)
        if knobs.amd.dump_amdgcn:
            print(assembly)
        return assembly

    def _make_code_object(self, llir: str, metadata: Metadata) -> bytes:
        self._begin(llir, metadata)
        text, options = _translate(llir, metadata)
        return kabi.compile(text, **options).hsaco

    def _begin(self, llir: str, metadata: Metadata) -> None:
        """Refuses what kabi cannot do, and records how the kernel is compiled."""
        if "TRITON_DUMP_MIR" in os.environ or "TRITON_SWAP_MIR" in os.environ:
            raise RuntimeError("kabi cannot dump or swap Triton's machine IR")
        if self.abi == "pack" and metadata.get("tensordesc_meta"):
            raise RuntimeError(
                "kabi cannot pack a hardware tensor descriptor, whose bytes Triton "
                "does not show; use kabi.triton.enable('reorder')"
            )
        # Not the symbol, so that a launcher that knows nothing of plans fails.
        (metadata["name"],) = re.findall(
            r"^define amdgpu_kernel void @(\w+)", llir, re.M
        )
        metadata.update(kabi_abi=self.abi, kabi_xnack=knobs.compilation.enable_asan)
