"""`no_worse.py STOCK INPUT FLAGS...` fails if a mode makes larger code than STOCK."""

import json
import subprocess
import sys

stock, *arguments = sys.argv[1:]


def figures(path):
    (kernel,) = json.loads(subprocess.check_output(["kabi-inspect", "--json", path]))[
        "kernels"
    ]
    return kernel


theirs = figures(stock)
for mode in ("preserve", "reorder", "pack"):
    output = f"{stock}.{mode}"
    flags = ["--chip=gfx942", f"--abi={mode}", "-o", output]
    subprocess.run(["kabi-compile", *flags, *arguments], check=True)
    ours = figures(output)
    for figure in ("instructions", "vgprs", "scratch_size", "kernarg_size"):
        assert ours[figure] <= theirs[figure], (mode, figure, ours, theirs)
