"""A compiled kernel that keeps its mode, whatever is turned on later."""

# mypy: disable-error-code="import-untyped"

import copy
from typing import Any

from triton.compiler.compiler import AsmDict, CompiledKernel

import kabi

from ._backend import Metadata, make_assembly
from ._launcher import PackedCall


class _Stages(AsmDict):  # type: ignore[misc]
    """The outputs of the stages. Assembly is made when first asked for."""

    metadata: Metadata

    def __missing__(self, stage: str) -> Any:
        if stage != "amdgcn":
            return super().__missing__(stage)
        return self.setdefault(stage, make_assembly(self["llir"], self.metadata))


class Kernel(CompiledKernel):  # type: ignore[misc]
    asm: AsmDict

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # Other backends' kernels come this way too.
        self._abi = getattr(self.metadata, "kabi_abi", None)
        if self._abi:
            self.asm = _Stages(self.asm)
            self.asm.metadata = self.metadata._asdict()

    def _init_handles(self) -> None:
        if self.module is not None:
            return
        if self._abi != "pack":
            super()._init_handles()
            return
        kernel = kabi.load(self.kernel).kernels[self.name]
        call = PackedCall(self.src.signature.values(), self.metadata, kernel)
        # Triton loads the kernel as if its signature were the packed one. That
        # happens to a copy, so that no thread finds the launcher half made.
        packed = copy.copy(self)
        packed.name, packed.src = kernel.symbol, call
        CompiledKernel._init_handles(packed)
        self.__dict__.update(
            vars(packed), name=self.name, src=self.src, _run=call.bind(packed._run)
        )
