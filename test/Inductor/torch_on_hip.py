"""Makes a PyTorch without ROCm run its CPU tensors through Triton's AMD backend.

Inductor's code generator, caches, workers and Python launchers are its own. Only
the C++ half of its static launcher, which is built for CUDA, is replaced.
"""

import ctypes
import os
from pathlib import Path

import torch
from torch._dynamo.device_interface import CpuInterface
from torch._inductor import config
from torch._inductor.runtime import hints, triton_helpers
from torch._inductor.runtime.static_triton_launcher import StaticallyLaunchedCudaKernel
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

TYPES = {"i": ctypes.c_int32, "l": ctypes.c_int64, "f": ctypes.c_float}


class StaticLauncher:
    """Asks HIP for the name that it is given, and passes a pointer per argument."""

    images = []

    @staticmethod
    def _call(name, *arguments):
        error = ctypes.CDLL(os.environ["TRITON_LIBHIP_PATH"])[name](*arguments)
        assert error == 0, f"{name} gives {error}"

    @classmethod
    def _load_kernel(cls, path, name, shared, device):
        module, function = ctypes.c_void_p(), ctypes.c_void_p()
        cls.images.append(image := Path(path).read_bytes())
        cls._call("hipModuleLoadDataEx", ctypes.byref(module), image, 0, None, None)
        cls._call("hipModuleGetFunction", ctypes.byref(function), module, name.encode())
        return module.value, function.value, 32, 0

    @classmethod
    def _unload_kernel(cls, module):
        cls._call("hipModuleUnload", ctypes.c_void_p(module))

    @classmethod
    def _launch_kernel(cls, function, x, y, z, warps, shared, types, values, stream):
        cells = [
            TYPES[type](value)
            if type in TYPES
            else ctypes.c_void_p(None if value is None else value.data_ptr())
            for type, value in zip(types, values, strict=True)
        ]
        params = (ctypes.c_void_p * len(cells))(*map(ctypes.addressof, cells))
        shape = (x, y, z, 64 * warps, 1, 1, shared)
        handle = ctypes.c_void_p(function)
        cls._call("hipModuleLaunchKernel", handle, *shape, None, params, None)


class Device(CpuInterface):
    exchange_device = maybe_exchange_device = staticmethod(lambda index: 0)


def redirect(folder):
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(folder / "inductor")
    os.environ["TORCHINDUCTOR_USE_FAST_TRITON_LAUNCHER"] = "0"
    torch.version.hip = "7.0"
    torch.cuda.current_device = lambda: 0
    torch._C._cuda_getCurrentRawStream = lambda device: 0
    gfx942 = hints.DeviceProperties(
        type="hip",
        index=0,
        multi_processor_count=40,
        cc="gfx942",
        major=9,
        warp_size=64,
    )
    hints.DeviceProperties.create = staticmethod(lambda device: gfx942)
    triton_helpers.set_driver_to_gpu = triton_helpers.set_driver_to_cpu = lambda: None
    torch.utils._triton.has_triton = lambda *_, **__: True
    CpuInterface.raise_if_triton_unavailable = staticmethod(lambda device=None: None)
    CachingAutotuner.get_device_interface = lambda self: Device
    # Nothing can be timed, so the first configuration wins.
    CachingAutotuner.bench = lambda *_, **__: 1.0
    StaticallyLaunchedCudaKernel.C_impl = StaticLauncher
    config.cpu_backend = "triton"
    config.use_fast_triton_launcher = False
    config.triton.autotune_pointwise = False
    config.compile_threads = 1
