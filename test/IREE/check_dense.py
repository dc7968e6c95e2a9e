"""Checks what iree-with-kabi.sh made of dense.mlir in `reorder`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

ROWS = 5
out = Path(sys.argv[1])


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def get_explicit_sizes(path):
    (kernel,) = json.loads(run("kabi-inspect", "--json", path))["kernels"]
    entries = [each for each in kernel["args"] if "hidden" not in each["kind"]]
    return kernel["name"], [each["size"] for each in entries]


def check_object(name, bindings):
    ours = out / f"objects/{name}.hsaco"
    stock = out / f"stock/{name}_rocm_hsaco_fb.hsaco"
    module = (out / "kabi.vmfb").read_bytes()
    assert ours.read_bytes() in module
    assert stock.read_bytes() not in module
    # What the driver's kernelParams need: bindings, then two halves of the rows.
    assert get_explicit_sizes(ours) == get_explicit_sizes(stock)
    assert get_explicit_sizes(ours)[1] == [8] * bindings + [4, 4]


def dispatch(index, *inputs):
    """Runs a kernel on the CPU as the driver calls it, and returns its output."""
    name = f"module_dense_dispatch_{index}"
    check_object(name, len(inputs) + 1)
    buffers = [
        f"f32[{each.size}]{{{','.join(map(str, each.flat))}}}" for each in inputs
    ]
    printed = run(
        "kabi-run",
        out / f"ir/{name}_rocm_hsaco_fb.optimized.ll",
        *f"--chip=gfx942 --abi=reorder --grid={ROWS} --block=64".split(),
        f"--max-printed={ROWS * 64}",
        *buffers,
        *f"f32[{ROWS * 64}] {ROWS} 0".split(),
    )
    values = printed[printed.rindex("{") + 1 : printed.rindex("}")]
    return np.array(values.split(","), np.float32).reshape(ROWS, 64)


random = np.random.default_rng(1)
x, w, b = (random.standard_normal(n, np.float32) for n in ((ROWS, 32), (32, 64), 64))
expected = np.exp(np.tanh(x @ w + b))
expected /= expected.sum(1, keepdims=True)
np.testing.assert_allclose(dispatch(1, dispatch(0, x, w, b)), expected, rtol=1e-4)
