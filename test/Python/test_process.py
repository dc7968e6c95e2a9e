"""The process is the same after a call into kabi as before it."""

import signal
import subprocess
import sys

import pytest

PRELUDE = """
import ctypes, faulthandler, os, signal, kabi
from concurrent.futures import ThreadPoolExecutor

KERNEL = "define amdgpu_kernel void @k() { ret void }"
faulthandler.enable()
signal.signal(signal.SIGINT, signal.default_int_handler)

def compile(source=KERNEL):
    kabi.compile(source, chip="gfx942")

def refuse(source, message):
    try:
        compile(source)
    except kabi.Error as error:
        assert message in str(error), error
    else:
        assert False

def crash():
    refuse(f"#map = affine_map<(i) -> ({'- ' * 200_000}i)>", "crashed")

def handle(number):
    signal.signal(number, lambda *_: print("handled", flush=True))

def interrupt():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        print("interrupted", flush=True)

def get_state():
    class Action(ctypes.Structure):
        _fields_ = [("handler", ctypes.c_void_p), ("mask", ctypes.c_uint64 * 16),
                    ("flags", ctypes.c_uint), ("restorer", ctypes.c_void_p)]

    libc, action, stack = ctypes.CDLL(None), Action(), (ctypes.c_size_t * 3)()
    libc.sigaltstack(None, stack)
    state = [list(stack), signal.pthread_sigmask(signal.SIG_BLOCK, [])]
    for number in signal.valid_signals():
        libc.sigaction(number, None, ctypes.byref(action))
        # The C library adds SA_RESTORER to whatever it sets.
        state.append((action.handler, action.mask[0], action.flags & ~0x04000000))
    return state
"""

FATAL_ERROR = """
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %v = call i32 @llvm.amdgcn.permlane64(i32 1)
  %w = call i32 @llvm.amdgcn.mov.dpp8(i32 %v, i32 1)
  store i32 %w, ptr addrspace(1) %out
  ret void
}"""


def run(code):
    command = [sys.executable, "-c", PRELUDE + code]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "call",
    [
        "compile()",
        "refuse('nonsense', 'error')",
        f"refuse({FATAL_ERROR!r}, 'no instruction for')",
        "crash()",
        "kabi.parse(KERNEL, chip='gfx942').run('kabi-lower-to-hsaco')",
        "kabi.Program(KERNEL, chip='gfx942').run('k', check=True)",
        "kabi.inspect(kabi.compile(KERNEL, chip='gfx942').hsaco).kernels",
        "list(ThreadPoolExecutor(4).map(lambda f: f(), [compile, crash] * 8))",
        "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals());"
        "before = get_state(); crash()",
        "faulthandler.disable(); before = get_state(); compile(); crash()",
    ],
)
def test_signal_state(call):
    result = run(f"before = get_state()\n{call}\nassert get_state() == before")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["SIGUSR1", "SIGQUIT", "SIGTERM", "SIGTRAP"])
@pytest.mark.parametrize("order", ["handle(s); compile()", "compile(); handle(s)"])
def test_handlers_run(name, order):
    send = "signal.raise_signal(s)"
    result = run(f"s = signal.{name}; {order}; interrupt(); {send}; {send}")
    assert result.stdout.split() == ["interrupted", "handled", "handled"]


@pytest.mark.parametrize(
    "fault, number",
    [("ctypes.string_at(0)", signal.SIGSEGV), ("os.abort()", signal.SIGABRT)],
)
def test_later_crash_reaches_the_host(fault, number):
    result = run(f"compile(); interrupt(); {fault}")
    assert result.returncode == -number
    assert "Fatal Python error" in result.stderr
