"""Compiles a model with IREE, and gives its kernels for AMD GPUs kabi's layouts."""

# mypy: disable-error-code="import-untyped, import-not-found"

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ._compile import finish_object, rewrite_boundary
from ._inputs import Source, to_input
from ._inspect import inspect
from ._results import Error

__all__ = ["ToolError", "compile"]

_ABIS = ("preserve", "reorder")
_NO_LINKING = "--iree-hal-link-executables=false"
_RESUME = ("--compile-from=executable-targets", _NO_LINKING)

#: The code generator has passes of these names too. They change no value.
_SHARED_PASSES = {
    "amdgpu-uniform-intrinsic-combine",
    "early-cse",
    "gvn",
    "infer-address-spaces",
}


class ToolError(RuntimeError):
    """One of IREE's tools has failed. The message is what it printed."""


def _run(tool: str, *arguments: str | Path, input: bytes | None = None) -> str:
    """Returns the tool's warnings. Of two flags with one name, the last holds."""
    from iree.compiler.tools.binaries import find_tool

    command = [find_tool(tool), *arguments]
    done = subprocess.run(command, input=input, stderr=subprocess.PIPE, check=False)
    printed = done.stderr.decode(errors="replace")
    if done.returncode:
        raise ToolError(printed.strip() or f"{tool} ended with {done.returncode}")
    return printed


def _find(parent: Any, name: str) -> Iterator[Any]:
    """Yields the operations called `name` in the one block of `parent`."""
    for each in list(parent.regions[0].blocks[0].operations):
        if each.operation.name == name:
            yield each.operation


def _needs_backend(variant: Any) -> bool:
    """Whether IREE will make a code object for an AMD GPU of the variant."""
    backend, format = str(variant.attributes["target"]).split('"')[1:4:2]
    has_code = list(_find(variant, "builtin.module"))
    return backend == "rocm" and "spirv" not in format and bool(has_code)


class _Variant:
    """The kernels of one executable for one target, which IREE compiles together."""

    def __init__(self, variant: Any, flags: Sequence[str], folder: Path) -> None:
        from iree.compiler import ir

        self._variant, self._flags, self._folder = variant, flags, folder
        # IREE derives the features and the wave size from the copy as well.
        self._alone = ir.Module.parse("hal.executable public @kabi {}")
        (executable,) = _find(self._alone.operation, "hal.executable")
        place = ir.InsertionPoint.at_block_begin(executable.regions[0].blocks[0])
        self._copy = variant.clone(place).operation

    def _serialize(self, name: str, *flags: str) -> Path:
        """Runs IREE's backend on the copy. Returns the folder of what it wrote."""
        folder = self._folder / name
        folder.mkdir(parents=True)
        source = folder / "variant.mlir"
        # Bytecode would lose the data of microkernels.
        source.write_bytes(
            self._alone.operation.get_asm(
                binary=True, enable_debug_info=True, print_generic_op_form=True
            )
        )
        _run(
            "iree-compile",
            source,
            *self._flags,
            *_RESUME,
            *flags,
            f"--iree-hal-dump-executable-binaries-to={folder}",
            "--compile-to=hal",
            "--emit-mlir-bytecode=false",
            "-o",
            folder / "binary.mlir",
        )
        return folder

    def _generate_code(self, llvm_ir: str) -> bytes:
        """Has IREE's backend compile `llvm_ir`, and returns the linked object.

        The one file that IREE reads as LLVM's text is a device library. So the IR
        poses as that, and the variant is left with only a reason to link it.
        """
        from iree.compiler import ir

        (inner,) = _find(self._copy, "builtin.module")
        block = inner.regions[0].blocks[0]
        for each in list(block.operations):
            each.operation.erase()
        block.append(ir.Operation.parse("llvm.func @__ockl_kabi()"))

        kept = ["ptr addrspacecast (ptr addrspace(4) @kabi.plan to ptr)"]
        kernels = re.findall(r"^define .*\bamdgpu_kernel void (@.*?)\(", llvm_ir, re.M)
        kept += [f"ptr {name}" for name in kernels]
        (self._folder / "ockl.bc").write_text(
            f"{llvm_ir}@llvm.used = appending addrspace(1) global [{len(kept)} x ptr] "
            f'[{", ".join(kept)}], section "llvm.metadata"\n',
            encoding="utf-8",
        )
        # The IR names the passes that it has been through. They must not run twice.
        pipeline = re.findall(r"^; opt .*--passes='(.*)'", llvm_ir, re.M)[0]
        passes = set(re.findall(r"[\w-]+", re.sub(r"<.*?>", "", pipeline)))
        prefix = "hip" if version("iree-base-compiler").startswith("3.10.") else "rocm"
        folder = self._serialize(
            "kabi",
            f"--iree-{prefix}-bc-dir={self._folder}",
            f"--opt-disable={','.join(sorted(passes - _SHARED_PASSES))}",
        )
        return next(folder.glob("*.hsaco")).read_bytes()

    def replace(self, abi: str | None) -> None:
        """Puts kabi's code object in the place of the variant's code."""
        from iree.compiler import ir

        dump = f"--iree-hal-dump-executable-intermediates-to={self._folder / 'stock'}"
        stock = self._serialize("stock", dump)
        # Only the `hip` driver loads a container that begins with "HIP1".
        is_for_hip = b'"0x48495031' in (stock / "binary.mlir").read_bytes()
        if abi == "reorder" and not is_for_hip:
            raise ValueError(
                "only IREE's hip driver can launch a reordered kernel, and this "
                "module is not for that driver; use preserve"
            )
        source = next(stock.glob("*.optimized.ll"))
        report = inspect(next(stock.glob("*.hsaco")), disassemble=False)
        rewritten = rewrite_boundary(
            source,
            name=source.name,
            chip=report.kernels[0]["chip"],
            abi=abi or ("reorder" if is_for_hip else "preserve"),
        )
        path = self._folder / "kabi.hsaco"
        path.write_bytes(finish_object(self._generate_code(rewritten)).hsaco)
        self._variant.attributes["objects"] = ir.Attribute.parse(
            f"[#hal.executable.object<{{path = {ir.StringAttr.get(str(path))}}}>]"
        )
        next(_find(self._variant, "builtin.module")).erase()


def _replace_variants(
    path: Path, flags: Sequence[str], abi: str | None, folder: Path
) -> None:
    from iree.compiler import ir

    with ir.Context(), ir.Location.unknown():
        module = ir.Module.parse(path.read_bytes())
        variants = [
            variant
            for executable in _find(module.operation, "hal.executable")
            for variant in _find(executable, "hal.executable.variant")
            if _needs_backend(variant)
        ]
        if not variants:
            print("warning: the model has no kernel for an AMD GPU", file=sys.stderr)
        for index, variant in enumerate(variants):
            _Variant(variant, flags, folder / str(index)).replace(abi)
        with path.open("wb") as file:
            module.operation.write_bytecode(file)


def _compile(
    model: Source, flags: Sequence[str], abi: str | None, output: str | Path
) -> None:
    if abi not in (None, *_ABIS):
        raise ValueError(f"IREE can launch only {' and '.join(_ABIS)}, not {abi!r}")
    for flag in flags:
        if flag.lstrip("-").startswith("compile-to"):
            raise ValueError(f"kabi makes only whole modules; give {flag} to IREE")
    source, text = (
        (os.fspath(model), None)
        if isinstance(model, os.PathLike)
        else ("-", to_input(model)[0])
    )
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "model.mlirbc")
        stop = ["--compile-to=executable-targets", "--emit-mlir-bytecode"]
        # Bytecode suits a model's weights, but loses the data of microkernels. Before
        # 3.12, only the text of a dump has it.
        needs_text = any("-enable-ukernels" in flag for flag in flags)
        form = "--mlir-print-debuginfo" if needs_text else "--emit-bytecode"
        if needs_text:
            stop += [f"--dump-compilation-phases-to={name}", form]
        warnings = _run("iree-compile", source, *flags, *stop, "-o", path, input=text)
        if needs_text:
            (path,) = Path(name).glob("*.executable-targets.mlir")
        # IREE links after this phase, and cannot link what is compiled already.
        if _NO_LINKING not in flags:
            linked = path.with_stem("linked")
            link = ["--iree-hal-link-all-executables", form]
            warnings += _run("iree-opt", path, *link, "-o", linked)
            path = linked
        _replace_variants(path, flags, abi, Path(name))
        warnings += _run("iree-compile", path, *flags, *_RESUME, "-o", output)
    sys.stderr.write(warnings)


def compile(model: Source, *flags: str, abi: str | None = None) -> bytes:
    """Returns the .vmfb that `iree-compile` makes of `model` with `flags`.

    A `str` is the text itself; a `pathlib.Path` is read. Without `abi`, each
    executable gets the best mode that its driver can launch.
    """
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "module.vmfb")
        _compile(model, flags, abi, output)
        return output.read_bytes()


def main() -> int:
    parser = argparse.ArgumentParser(
        "kabi-iree-compile",
        description=__doc__,
        epilog="Other flags go to iree-compile. Write them as --flag=value.",
        allow_abbrev=False,
    )
    parser.add_argument("model", type=Path, help="what iree-compile would be given")
    parser.add_argument("-o", required=True, metavar="FILE", help="the .vmfb to write")
    parser.add_argument(
        "--abi", help="preserve or reorder; by default the best that the driver takes"
    )
    arguments, flags = parser.parse_known_args()
    try:
        _compile(arguments.model, flags, arguments.abi, arguments.o)
    except ModuleNotFoundError as error:
        parser.exit(1, f"error: {error}; try: pip install iree-base-compiler\n")
    except ValueError as error:
        parser.exit(1, f"error: {error}\n")
    except (Error, ToolError) as error:
        parser.exit(1, f"{error}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
