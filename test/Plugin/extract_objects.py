"""Writes the objects of the gpu.binary ops on standard input to PREFIX0, PREFIX1..."""

import re
import sys
from pathlib import Path


def unescape(match):
    return b"\\" if match[1] == b"\\" else bytes.fromhex(match[1].decode())


objects = re.findall(rb'"(\\7FELF[^"]*)"', sys.stdin.buffer.read())
assert objects, "there is no code object"
for index, text in enumerate(objects):
    Path(f"{sys.argv[1]}{index}").write_bytes(re.sub(rb"\\(\\|..)", unescape, text))
