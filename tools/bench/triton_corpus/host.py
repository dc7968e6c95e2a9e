"""Stand-ins for the little that Triton and liger-kernel ask of PyTorch."""

import itertools
import sys
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import MagicMock

_addresses = itertools.count(0x7F12_3456_7890, 0x1_0101_0110)


@dataclass
class Tensor:
    """An aligned buffer below 2 GiB, at an address that no other has."""

    dtype: str
    address: int = field(default_factory=lambda: next(_addresses))

    def data_ptr(self) -> int:
        return self.address

    def ptr_range(self) -> int:
        return 1 << 20


@dataclass
class Launch:
    """A kernel, with the arguments and options of one call."""

    kernel: Any
    grid: tuple[int, ...]
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    def compile(self) -> Any:
        return self.kernel.warmup(*self.arguments, grid=self.grid, **self.options)

    def run(self) -> Any:
        return self.kernel[self.grid](*self.arguments, **self.options)


def launch(
    kernel: Any, grid: tuple[int, ...], *arguments: Any, **options: Any
) -> Launch:
    return Launch(kernel, grid, arguments, options)


def stand_in_for_torch() -> None:
    """Makes `import torch` give a ROCm build with one device and one stream."""
    torch = MagicMock(__version__="2.9.0", Tensor=Tensor)
    torch.cuda.current_device = lambda: 0
    torch._C._cuda_getCurrentRawStream = lambda device: 0
    for name in ("", "._C", ".distributed", ".distributed.tensor"):
        module = torch
        for part in name.split(".")[1:]:
            module = getattr(module, part)
        sys.modules["torch" + name] = module
