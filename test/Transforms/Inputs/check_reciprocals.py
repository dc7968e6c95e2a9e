"""Runs a division by a caller's reciprocal, with right and wrong constants."""

import random
import subprocess
import sys

import kabi

path, mask = sys.argv[1], 2**64 - 1
kernel = kabi.load(path).kernels["k"]
plan = kabi.load(path).plan["kernels"][0]
(guard,) = (
    slot["offset"]
    for slot in plan["computed_slots"]
    if plan["steps"][slot["step"]]["op"] == "guard"
)


def takes_fast_path(n, d, m, first, second):
    segment = kernel.pack(0x1000, n, d, m, first, second, 3, 5)
    command = ["kabi-interpret", path, kernel.symbol, segment.hex()]
    stored = subprocess.check_output(command, text=True).split(":")[1]
    high = n * m >> 64
    quotient = ((n - high >> first) + high & mask) >> second
    expected = (n - quotient * d & mask) // 3 // 5 + (quotient << 32) & mask
    assert int.from_bytes(bytes.fromhex(stored), "little") == expected, (n, d, m)
    return any(segment[guard : guard + 4])


rng = random.Random(1)
for d in (1, 2, 3, 7, 1000, 1024, 2**30 + 1, 2**31 - 1):
    log = (d - 1).bit_length()
    m, first, second = 2 ** (64 + log) // d + 1 & mask, min(log, 1), max(log - 1, 0)
    for n in (2**31 - 1, (2**31 - 1) // d * d, d - 1):
        assert takes_fast_path(n, d, m, first, second), (n, d)
    n = (2**31 - 1) // d * d
    for wrong in (
        (d, m - 2 & mask, first, second),
        (d, m ^ 1 << rng.randrange(33, 64), first, second),
        (d, m, first, second + 1),
        (d, m, 1 - first, log - 1 + first if log else 0),
        (0, m, first, second),
    ):
        assert not takes_fast_path(n, *wrong), wrong
