"""Gives each file of a folder to every interface, which must all refuse it.

The first line of a file is a comment with the place and the start of the
message; `...` stands for any text. A file that cannot have one takes that of
the file with the suffix `.expected`.
"""

import re
import resource
import subprocess
import sys
from pathlib import Path

folder, *interfaces = sys.argv[1:]
output = Path(folder + ".out")


def check_message(path, interface, message):
    note = path.with_suffix(".expected")
    with (note if note.exists() else path).open() as file:
        expected = file.readline().lstrip(";/ ").rstrip()
    pattern = ".*".join(map(re.escape, (str(path) + expected).split("...")))
    assert (
        re.match(pattern, message)
        and "Stack dump" not in message
        and len(message) < 2000
    ), f"{interface} should say {path}{expected}, but says:\n{message[:2000]}"


def check_tool(path, tool, *arguments):
    output.write_text("old")
    result = subprocess.run(
        [tool, path, *arguments], capture_output=True, text=True, errors="replace"
    )
    assert result.returncode == 1, f"{tool} {path}: {result}"
    check_message(path, tool, result.stderr)
    assert len(re.findall(r"^\S.*?: error: ", result.stderr, re.M)) == 1, result.stderr
    assert output.read_text() == "old", f"{tool} {path} changed its output"


def check_library(path):
    import kabi

    try:
        kabi.compile(path, chip="gfx942")
    except kabi.Error as error:
        check_message(path, "kabi.compile", str(error))
    else:
        raise AssertionError(f"kabi.compile accepts {path}")


resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))
if "in-4-GiB" in interfaces:
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
paths = [path for path in Path(folder).iterdir() if path.suffix != ".expected"]
assert paths
for path in sorted(paths):
    check_tool(path, "kabi-compile", "--chip=gfx942", "-o", output)
    if "kabi-run" in interfaces:
        check_tool(path, "kabi-run", "--chip=gfx942")
    if "library" in interfaces:
        check_library(path)

if "library" in interfaces:
    import kabi

    # The process has lived through all of these, and still compiles.
    good = "define amdgpu_kernel void @k() { ret void }"
    assert "k" in kabi.compile(good, chip="gfx942").kernels
