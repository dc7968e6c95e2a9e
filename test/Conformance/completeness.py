"""Checks that the suite leaves out no operation without saying why."""

import fnmatch
import re

from harness import Case, Compiled, Refusal

HEADERS = [
    "Affine/IR/AffineOps",
    "AMDGPU/IR/AMDGPU",
    "Arith/IR/ArithOps",
    "Complex/IR/ComplexOps",
    "ControlFlow/IR/ControlFlowOps",
    "Func/IR/FuncOps",
    "GPU/IR/GPUOps",
    "Index/IR/IndexOps",
    "LLVMIR/LLVMIntrinsicOps",
    "LLVMIR/LLVMOps",
    "LLVMIR/ROCDLOps",
    "Math/IR/MathOps",
    "MemRef/IR/MemRefOps",
    "SCF/IR/SCFOps",
    "UB/IR/UBOps",
    "Vector/IR/VectorOps",
]

LEFT_OUT = {
    "runs on the host": """
        gpu.alloc gpu.binary gpu.create_* gpu.dealloc gpu.destroy_* gpu.host_*
        gpu.launch gpu.launch_func gpu.memcpy gpu.memset gpu.sddmm* gpu.set_* gpu.sp*
        gpu.terminator gpu.wait""",
    "is written by the harness around each case": "gpu.func gpu.module gpu.return",
    "is implied by the syntax of vector.mask": "vector.yield",
    "takes a value that only a refused operation makes": """
        gpu.subgroup_mma_* vector.scalable.*""",
    "is an instruction of LLVM's, which kabi passes on as it is": "llvm.* rocdl.*",
}


def list_operations(folder):
    for header in HEADERS:
        text = (folder / "mlir" / "Dialect" / f"{header}.h.inc").read_text()
        names = re.findall(r'getOperationName\(\) {\s*return [\w:]+\("(.*?)"', text)
        assert names, f"{header} declares no operation"
        yield from names


def check_completeness(cases, folder):
    """Returns a line for each gap."""
    covered = set()
    for case in cases:
        if isinstance(case, Case | Compiled):
            covered.update(re.findall(r"[a-z]+\.[\w.]+", f"{case.body} {case.symbols}"))
        elif isinstance(case, Refusal):
            covered.add(case.operation)
    rest = set(list_operations(folder)) - covered
    gaps = []
    for pattern in " ".join(LEFT_OUT.values()).split():
        matches = fnmatch.filter(rest, pattern)
        if not matches:
            gaps.append(f"{pattern} is said to be left out, but no such operation is")
        rest.difference_update(matches)
    return gaps + [f"{name} has no case, and no reason why" for name in sorted(rest)]
