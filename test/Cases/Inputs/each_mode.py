"""Compiles one input for gfx942 in each ABI mode.

`figures INPUT` prints a line for each mode and kernel. An entry of `.args` reads
`offset+size`, and in `pack` also says which bytes of which argument it holds.

`execute INPUT ARGUMENTS...` checks a launch against its source in each mode, and
prints the results, which must be the same in all.
"""

import json
import subprocess
import sys
import tempfile

MODES = ["preserve", "reorder", "pack"]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def describe(entry):
    text = f"{entry['offset']}+{entry['size']}"
    if entry["kind"].startswith("hidden_"):
        return f"{text}={entry['kind']}"
    if "original_arg_index" in entry:
        return f"{text}=arg{entry['original_arg_index']}@{entry['original_arg_offset']}"
    return text


def print_figures(source):
    for mode in MODES:
        with tempfile.NamedTemporaryFile() as file:
            flags = ["--chip=gfx942", f"--abi={mode}", "-o", file.name]
            output_of("kabi-compile", source, *flags)
            kernels = json.loads(output_of("kabi-inspect", "--json", file.name))
        for kernel in kernels["kernels"]:
            print(
                "{mode} {source_name}: segment={kernarg_size} "
                "preloaded={preload_dwords} loads={kernarg_loads} "
                "flat={flat_accesses} scratch={scratch_size} "
                "swaps={compare_and_swaps}".format(mode=mode, **kernel),
                f"args=({' '.join(map(describe, kernel['args']))})",
            )


def execute(*arguments):
    outputs = {
        output_of("kabi-run", "--chip=gfx942", f"--abi={mode}", "--check", *arguments)
        for mode in MODES
    }
    assert len(outputs) == 1, outputs
    print(outputs.pop(), end="")


{"figures": print_figures, "execute": execute}[sys.argv[1]](*sys.argv[2:])
