"""What `import torch` runs, through the entry point group `torch.backends`."""

import importlib
import os

VARIABLE = "KABI_TRITON_ABI"


def run() -> None:
    if os.environ.get(VARIABLE):
        importlib.import_module("kabi.triton")
