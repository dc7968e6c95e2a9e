"""The commands that a wheel puts on PATH. Its libkabi.so holds their `main`s."""

import ctypes
import os
import signal
import sys
from functools import partial


def _run(function: str) -> int:
    # Python handles or ignores these, but a tool should end on them.
    for number in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libkabi.so"))
    argv = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
    return int(library[function](len(sys.argv), argv))


compile = partial(_run, "kabiCompileMain")
inspect = partial(_run, "kabiInspectMain")
link = partial(_run, "kabiLinkMain")
opt = partial(_run, "kabiOptMain")
run = partial(_run, "kabiRunMain")
