"""Checks kabi against clang on random HIP kernels that take C++ structs.

usage: hip_layouts.py FOLDER COUNT [SEED]

`preserve` must list the explicit arguments as clang's own code object does, and
in every mode each kernel must store what its source stores.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

SCALARS = ["char", "unsigned char", "short", "int", "unsigned", "long", "__int128"]
SCALARS += ["_Float16", "__bf16", "float", "double", "int *", "Float3", "Char2"]
PRELUDE = """typedef float Float3 __attribute__((ext_vector_type(3)));
typedef char Char2 __attribute__((ext_vector_type(2)));
template <typename T> __attribute__((device)) void put(char *out, T value) {
  __builtin_memcpy(out, &value, sizeof value);
}
"""
CLANG = ["clang", "-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output"]
CLANG += ["-nogpuinc", "-nogpulib", "--offload-arch=gfx942", "-w"]


class Source:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = [PRELUDE]

    def pick_type(self, depth):
        """Returns a type, and the suffixes that select its scalars."""
        if depth < 3 and self.random.random() < (0.25 if depth else 0.5):
            return self.add_record(depth)
        name = self.random.choice(SCALARS)
        return name, {"Float3": [".x", ".z"], "Char2": [".y"]}.get(name, [""])

    def add_record(self, depth):
        members, leaves = [], []
        for i in range(self.random.choice([0, 1, 1, 2, 3, 4, 5])):
            kind, inner = self.pick_type(depth + 1)
            chance = self.random.random()
            if chance < 0.1:
                members.append(f"int m{i} : {self.random.randint(1, 20)};")
                leaves.append(f".m{i}")
            elif chance < 0.3:
                members.append(f"{kind} m{i}[3];")
                index = self.random.choice(["0", "2", "index % 3"])
                leaves += [f".m{i}[{index}]{leaf}" for leaf in inner]
            else:
                members.append(f"{kind} m{i};")
                leaves += [f".m{i}{leaf}" for leaf in inner]
        keyword = self.random.choice(["struct"] * 4 + ["union"])
        attribute = self.random.choice([""] * 4 + ["packed", "aligned(32)"])
        name = f"T{len(self.lines)}"
        self.lines.append(
            f"{keyword} __attribute__(({attribute})) {name} {{ {' '.join(members)} }};"
        )
        # Only one member of a union has a value.
        if keyword == "union":
            leaves = [leaf for leaf in leaves if leaf[:3] == leaves[0][:3]]
        return name, leaves

    def add_kernel(self, name):
        parameters, reads = ["char *out", "unsigned index"], ["index"]
        for i in range(self.random.randint(1, 6)):
            kind, leaves = self.pick_type(0)
            parameters.append(f"{kind} a{i}")
            reads += [f"a{i}{leaf}" for leaf in leaves if self.random.random() < 0.5]
        self.random.shuffle(parameters)
        body = [f"put(out + {16 * i}, {read});" for i, read in enumerate(reads)]
        self.lines.append(
            f'extern "C" __attribute__((global)) void {name}({", ".join(parameters)})'
            f" {{ {' '.join(body)} }}"
        )


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def explicit_arguments(code):
    return {
        kernel["name"]: [
            (entry["offset"], entry["size"], entry["kind"])
            for entry in kernel["args"]
            if not entry["kind"].startswith("hidden_")
        ]
        for kernel in json.loads(output_of("kabi-inspect", "--json", code))["kernels"]
    }


def main(folder, count, seed="0"):
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    source = Source(int(seed))
    for i in range(int(count)):
        source.add_kernel(f"k{i}")
    hip, stock, ours = (folder / name for name in ("k.hip", "stock.o", "kabi.o"))
    hip.write_text("\n".join(source.lines))
    output_of(*CLANG, "-O3", hip, "-o", stock)
    expected = explicit_arguments(stock)
    assert len(expected) == int(count)

    for level in ("-O0", "-O3"):
        ir = folder / f"k{level}.bc"
        output_of(*CLANG, level, "-c", "-emit-llvm", hip, "-o", ir)
        output_of("kabi-compile", ir, "--chip=gfx942", "-o", ours)
        for name, actual in explicit_arguments(ours).items():
            assert actual == expected[name], (seed, level, name, expected[name], actual)
        for mode in ("preserve", "reorder", "pack", "precompute"):
            report = output_of(
                "kabi-run", ir, "--chip=gfx942", f"--abi={mode}", "--check"
            )
            assert report.count("matches its source") == int(count), report


main(*sys.argv[1:])
