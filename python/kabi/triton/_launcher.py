"""Launching a packed kernel.

Each slot of a plan is one of HIP's `kernelParams`, and holds bytes of one argument.
So Triton's C launcher serves, given the slots as its signature: it converts values,
calls hooks and chooses HIP's entry point just as it does for a stock kernel. All
that is left is to pick the values, in one function that is generated per kernel.
"""

# mypy: disable-error-code="import-untyped"

import ctypes
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import triton
from triton.backends.amd.driver import make_tensordesc_arg
from triton.runtime._allocation import _profile_allocator

import kabi

_IS_3_6 = triton.__version__.startswith("3.6.")


class _Value(NamedTuple):
    expression: str
    type: str


def _get_bits(value: Any, type: str) -> int:
    """Returns what Triton's launcher would pass for `value`."""
    if type.startswith("*"):
        return int(value.data_ptr() if hasattr(value, "data_ptr") else value or 0)
    if type[0] in "iu":
        return int(value)
    if type in ("fp16", "fp64"):
        data = struct.pack("e" if type == "fp16" else "d", value)
    else:
        data = bytes(ctypes.c_float(value))[2 if type == "bf16" else 0 :]
    return int.from_bytes(data, "little")


def _slice(value: _Value, offset: int, size: int) -> _Value:
    # HIP copies no more than the slot's size, so leading bytes need no work.
    if offset == 0:
        return value
    bits = f"get_bits({value.expression}, {value.type!r})"
    return _Value(f"{bits} >> {8 * offset} & {256**size - 1}", "u64")


def _get_descriptor_types(type: str) -> list[str]:
    """Returns the types into which Triton takes a tensor descriptor apart."""
    rank = type[type.index("[") : type.index("]")].count(",") + 1
    flags = ["i1"] * (1 if _IS_3_6 else 2)
    return ["*i8", *["i64"] * (2 * rank), *flags, *["i32"] * rank, *["i64"] * rank]


class PackedCall:
    """The call of a packed kernel, in terms of the call that Triton makes."""

    def __init__(
        self, types: Iterable[Any], metadata: Any, kernel: kabi.Kernel
    ) -> None:
        self._statements: list[str] = []
        parameters = {f"a{index}": type for index, type in enumerate(types)}
        self._parameters = list(parameters)
        values = [v for each in parameters.items() for v in self._flatten(*each)]
        # The global scratch pointer is always null on AMD GPUs.
        values += [_Value("None", "*i8"), self._allocate_profile_scratch(metadata)]
        if len(values) != len(kernel.arguments):
            raise RuntimeError(
                f"Triton passes {len(values)} values to {kernel.name!r}, "
                f"which takes {len(kernel.arguments)}"
            )
        self._slots = [
            _slice(values[slot["argument"]], slot["argument_offset"], slot["size"])
            for slot in kernel.plan["slots"]
        ]
        # This is all that Triton's launcher reads of a kernel's source.
        self.signature = dict(enumerate(slot.type for slot in self._slots))

    def _flatten(self, expression: str, type: Any) -> Iterator[_Value]:
        if isinstance(type, tuple):
            for index, member in enumerate(type):
                yield from self._flatten(f"{expression}[{index}]", member)
        elif type.startswith("tensordesc"):
            parts = f"parts{len(self._statements)}"
            self._statements.append(f"{parts} = take_apart({expression}, None, None)")
            yield from self._flatten(parts, tuple(_get_descriptor_types(type)))
        elif type != "constexpr":
            yield _Value(expression, type)

    def _allocate_profile_scratch(self, metadata: Any) -> _Value:
        size, align = metadata.profile_scratch_size, metadata.profile_scratch_align
        if size == 0:
            return _Value("None", "*i8")
        self._statements.append(
            f"scratch = allocator.get()(x * y * z * {size:d}, {align:d}, stream)"
        )
        return _Value("scratch", "*i8")

    def bind(self, launcher: Any) -> Callable[..., None]:
        """Returns a kernel's `run`, given Triton's launcher for `self.signature`."""
        values = "".join(f"{slot.expression}, " for slot in self._slots)
        names = {
            "allocator": _profile_allocator,
            "cooperative": launcher.launch_cooperative_grid,
            "get_bits": _get_bits,
            "launch": launcher.launch,
            "launcher": launcher,
            "take_apart": make_tensordesc_arg,
        }
        if not _IS_3_6:
            values = (
                "launcher.warp_size, launcher.arg_annotations, "
                f"launcher.kernel_signature, ({values})"
            )
        place = "x, y, z, stream, function"
        hooks = "kernel_metadata, launch_metadata, enter_hook, exit_hook"
        lines = [
            f"def run({', '.join([place, hooks, *self._parameters, '*_'])}):",
            *self._statements,
            f"launch(cooperative, {place}, None, {hooks}, {values})",
        ]
        exec(compile("\n    ".join(lines), "<kabi launcher>", "exec"), names)
        run: Callable[..., None] = names["run"]
        return run
