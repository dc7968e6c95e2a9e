"""Launches of the kernels of the installed liger-kernel."""

# mypy: disable-error-code="import-untyped"

import importlib
import importlib.util
import sys
from typing import Any

import triton.language as tl

from .host import Launch, Tensor, launch

WIDTH = 1024


def _import_kernel(module: str, name: str) -> Any:
    """Imports one module, without the packages' own imports of all the others."""
    for package in ("liger_kernel", "liger_kernel.ops"):
        if package not in sys.modules:
            spec = importlib.util.find_spec(package)
            assert spec, "liger-kernel is not installed"
            sys.modules[package] = importlib.util.module_from_spec(spec)
    return getattr(importlib.import_module(f"liger_kernel.ops.{module}"), name)


def _rows(count: int, dtype: str = "bfloat16", stride: int = WIDTH) -> list[Any]:
    """Returns `count` tensors, each followed by its row stride."""
    return [value for _ in range(count) for value in (Tensor(dtype), stride)]


def get_launches() -> dict[str, Launch]:
    """Needs PyTorch, or `stand_in_for_torch`."""

    def of(module: str, name: str, *arguments: Any, **options: Any) -> Launch:
        return launch(
            _import_kernel(module, name), (4,), *arguments, BLOCK_SIZE=WIDTH, **options
        )

    def tensors(count: int) -> list[Tensor]:
        return [Tensor("bfloat16") for _ in range(count)]

    def statistics(count: int) -> list[Any]:
        return _rows(count, "float32", 1)

    vector = _rows(1, stride=1)
    # fmt: off
    return {
        "rms_norm": of(
            "rms_norm", "_rms_norm_forward_kernel",
            *_rows(2), *vector, *statistics(1), WIDTH, 1e-6, 0.0, 0, True),
        "rms_norm_backward": of(
            "rms_norm", "_rms_norm_backward_kernel",
            *_rows(3), tl.bfloat16, *vector, *statistics(1), *_rows(1, "float32"),
            8, WIDTH, 0.0, 2, 0, True),
        "fused_add_rms_norm": of(
            "fused_add_rms_norm", "_fused_add_rms_norm_forward_kernel",
            *_rows(4), *vector, *statistics(1), WIDTH, 1e-6, 0.0, 0),
        "layer_norm": of(
            "layer_norm", "_layer_norm_forward_kernel",
            *_rows(2), *_rows(2, stride=1), *statistics(2), WIDTH, 1e-5),
        "layer_norm_backward": of(
            "layer_norm", "_layer_norm_backward_kernel",
            *_rows(1), *tensors(1), *statistics(2), *_rows(1), *_rows(2, "float32"),
            *_rows(1), 8, WIDTH, 2),
        "swiglu": of(
            "swiglu", "_swiglu_forward_kernel", *tensors(3), WIDTH, 1.0, WIDTH),
        "geglu": of("geglu", "_geglu_tanh_forward_kernel", *tensors(3), WIDTH, WIDTH),
        "rope": of(
            "rope", "_triton_rope",
            *_rows(2), *_rows(2, stride=128), 2, bs=2, cos_bs=1, n_qh=8, n_kh=8,
            hd=128, pad_n_qh=8, pad_n_kh=8, pad_hd=128, pad_rd=128, rd=128),
        "cross_entropy": of(
            "cross_entropy", "liger_cross_entropy_kernel",
            *_rows(1), *_rows(1, "int64", 1), None, Tensor("float32"), None, 1,
            None, 0, None, 0, WIDTH, 4, 4, 0.0, -100, 0.0, 0.0, "mean", None,
            RETURN_Z_LOSS=False, RETURN_TOKEN_ACCURACY=False,
            RETURN_PREDICTED_TOKENS=False, HAS_WEIGHT=False, HAS_SOFTCAPPING=False,
            HAS_GRADIENTS=True),
        "kl_div": of(
            "kl_div", "_kldiv_kernel_forward",
            *_rows(2, "float32"), *statistics(1), WIDTH, 1e-10, reduction=3),
    }
    # fmt: on
