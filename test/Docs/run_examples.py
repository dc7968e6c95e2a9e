"""Runs the examples of a Markdown page, in a copy of docs/examples.

A `console` block is a session: each `$ ` command must succeed, and the lines
shown under it must appear in its output, in order; `...` stands for any text.
The `python` blocks of a page run as one program, and each `mlir` block must
pass kabi-opt. Blocks in other languages are not run.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def run(command, folder, text=None):
    result = subprocess.run(
        command,
        cwd=folder,
        input=text,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == 0, f"{command} failed:\n{text or ''}{result.stdout}"
    return result.stdout


def run_session(block, folder):
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
        command, *expected = step.splitlines()
        output = run(["bash", "-o", "pipefail", "-c", command], folder)
        lines = iter(output.splitlines())
        for line in filter(None, map(str.strip, expected)):
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert line == "..." or any(
                re.fullmatch(pattern, actual.strip()) for actual in lines
            ), f"`{command}` does not print `{line}`:\n{output}"


def run_page(page, folder):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S)
    blocks = [b for b in blocks if b[0] in ("console", "mlir", "python")]
    assert blocks, f"{page} has no example to run"
    for language, block in blocks:
        if language == "console":
            run_session(block, folder)
        elif language == "mlir":
            run(["kabi-opt"], folder, block)
    program = "".join(block for language, block in blocks if language == "python")
    run([sys.executable, "-"], folder, program)


with tempfile.TemporaryDirectory() as scratch:
    run_page(Path(sys.argv[1]), shutil.copytree(EXAMPLES, Path(scratch) / "examples"))
