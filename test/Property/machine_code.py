"""What the checks of machine code against Python's integers share."""

import subprocess

import numpy as np

OUT = 0x1000


def signed(value, width=32):
    half = 1 << width - 1
    return (value + half) % (2 * half) - half


def interpret(path, name, segment, dtype):
    """Returns what a kernel stores, which must be one run of values at OUT."""
    command = ["kabi-interpret", path, name, segment.hex()]
    address, data = subprocess.check_output(command, text=True).split(":")
    assert int(address, 16) == OUT
    return np.frombuffer(bytes.fromhex(data), dtype).tolist()
