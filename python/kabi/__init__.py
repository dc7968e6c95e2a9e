"""Compiles, inspects and packs the arguments of AMDGPU kernels."""

from . import _native
from ._code_object import CodeObject, Kernel, load
from ._compile import compile, emit, finish_object, rewrite_boundary
from ._inputs import Format, Options, Source
from ._inspect import Difference, Report, diff, inspect
from ._module import KernelInfo, Layout, Module, Slot, parse
from ._results import CompileWarning, Diagnostic, Error, Location, Log, Timing
from ._run import Memory, Program
from ._signature import Parameter, Signature
from ._values import Argument

__version__: str = _native.version
llvm_version: str = _native.llvm_version

__all__ = [
    "Argument",
    "CodeObject",
    "CompileWarning",
    "Diagnostic",
    "Difference",
    "Error",
    "Format",
    "Kernel",
    "KernelInfo",
    "Layout",
    "Location",
    "Log",
    "Memory",
    "Module",
    "Options",
    "Parameter",
    "Program",
    "Report",
    "Signature",
    "Slot",
    "Source",
    "Timing",
    "compile",
    "diff",
    "emit",
    "finish_object",
    "inspect",
    "llvm_version",
    "load",
    "parse",
    "rewrite_boundary",
]
