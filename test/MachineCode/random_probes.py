"""Checks the interpreter on random probe kernels that stock LLVM compiles.

usage: random_probes.py FOLDER COUNT [SEED]

Each probe reads arguments, transforms them and stores the results, whose right
values are computed here. The signatures avoid LLVM's known miscompiles, so a
failure is a fault of the interpreter.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

CHIPS = [
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1030",
    "gfx1100",
    "gfx1201",
    "gfx1250",
]
OUT = 0x5500FFFFFFC0
STRIDE = 16
LAUNCH = {
    "grid-size": (70000, 63, 44),
    "group-size": (8, 7, 4),
    "group-id": (4321, 6, 9),
    "work-item-id": (3, 5, 2),
}
WIDTHS = [1, 7, 8, 8, 16, 16, 24, 32, 32, 33, 64, 64, 65, 96, 128]
OTHER_TYPES = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "<2 x i8>": 16,
    "<3 x i8>": 24,
    "<4 x i8>": 32,
    "<2 x half>": 32,
    "<3 x i16>": 48,
    "<3 x i32>": 96,
    "<2 x i64>": 128,
}


def signed(value, width):
    return value - (value >> (width - 1) << width)


class Probe:
    def __init__(self, chip, seed):
        self.name = f"seed{seed}"
        self.random = random.Random(f"{chip} {seed}")
        self.parameters = ["ptr addrspace(1) %out"]
        self.arguments = [OUT.to_bytes(8, "little")]
        self.hidden = self.make_block()
        self.lines = []
        self.expected = {}
        self.stores = 0
        pick = self.random.choice
        readers = [self.scalar] * 6 + [self.typed, self.struct, self.struct]
        readers += [self.indexed, self.indexed, self.implicit]
        readers += [self.pointer, self.extended_vector, self.selected, self.copied]
        # There LLVM can crash on the SDWA form of v_movrels.
        readers += [self.scalar if chip == "gfx1030" else self.vector_element]
        values = [pick(readers)() for _ in range(pick([1, 3, 8, 20, 40]))]
        if self.random.random() < 0.25:
            # Leaves so few SGPRs that the arguments are spilled to lanes.
            clobbers = ",".join(f"~{{s{i}}}" for i in range(10, 100))
            self.lines.append(f'call void asm sideeffect "", "{clobbers}"()')
        for value in values:
            self.store(*self.transform(*value))

    def make_block(self):
        return self.random.randbytes(256)

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def add_argument(self, type, data):
        self.parameters.append(f"{type} %a{len(self.parameters)}")
        self.arguments.append(data)
        return f"%a{len(self.parameters) - 1}"

    def add_bits(self, type, width):
        value = self.random.getrandbits(width)
        data = value.to_bytes((width + 7) // 8, "little")
        return self.add_argument(type, data), width, value

    def call(self, type, intrinsic):
        return self.emit(f"call {type} @llvm.amdgcn.{intrinsic}()")

    def load(self, base, data, offset, size, align):
        pointer = self.emit(f"getelementptr i8, ptr addrspace(4) {base}, i64 {offset}")
        name = self.emit(f"load i{8 * size}, ptr addrspace(4) {pointer}, align {align}")
        return name, 8 * size, int.from_bytes(data[offset : offset + size], "little")

    def scalar(self):
        width = self.random.choice(WIDTHS)
        return self.add_bits(f"i{width}", width)

    def typed(self):
        type, width = self.random.choice(list(OTHER_TYPES.items()))
        name, _, value = self.add_bits(type, width)
        return self.emit(f"bitcast {type} {name} to i{width}"), width, value

    def add_struct(self, size, align):
        data = self.random.randbytes(size)
        type = f"ptr addrspace(4) byref([{size} x i8]) align {align}"
        return self.add_argument(type, data), data

    def struct(self):
        size, align = (self.random.choice([1, 2, 4, 8, 16]) for _ in range(2))
        offset = self.random.randrange(24)
        base, data = self.add_struct(offset + size + self.random.randrange(4), align)
        return self.load(base, data, offset, size, 1)

    def index(self):
        """Returns an i32 below 8, either uniform or not."""
        if self.random.random() < 0.4:
            return self.call("i32", "workitem.id.x"), LAUNCH["work-item-id"][0]
        value = self.random.randrange(8)
        return self.add_argument("i32", value.to_bytes(4, "little")), value

    def indexed(self):
        size = self.random.choice([1, 2, 4, 8, 16])
        stride = size * self.random.choice([1, 1, 3])
        align = self.random.choice([1, size, size])
        base, data = self.add_struct(9 * stride, align)
        index, value = self.index()
        element = self.emit(
            f"getelementptr inbounds [{stride} x i8], ptr addrspace(4) {base}, "
            f"i32 {index}"
        )
        offset = self.random.choice([0, stride])
        return self.load(element, data[value * stride :], offset, size, align)

    def vector_element(self):
        count, width = self.random.choice([8, 16]), self.random.choice([8, 16, 32, 64])
        type = f"<{count} x i{width}>"
        vector, _, bits = self.add_bits(type, count * width)
        index, value = self.index()
        name = self.emit(f"extractelement {type} {vector}, i32 {index}")
        return name, width, (bits >> value * width) % (1 << width)

    def pointer(self):
        space, width = self.random.choice([(0, 64), (1, 64), (3, 32), (4, 64), (5, 32)])
        type = f"ptr addrspace({space})"
        name, _, value = self.add_bits(type, width)
        return self.emit(f"ptrtoint {type} {name} to i{width}"), width, value

    def extended_vector(self):
        count = self.random.choice([2, 3, 4])
        narrow, wide = self.random.choice([(1, 8), (4, 8), (8, 16), (8, 32), (16, 32)])
        integer, _, bits = self.add_bits(f"i{count * narrow}", count * narrow)
        source, result = f"<{count} x i{narrow}>", f"<{count} x i{wide}>"
        vector = self.emit(f"bitcast i{count * narrow} {integer} to {source}")
        cast = self.random.choice(["sext", "zext"])
        extended = self.emit(f"{cast} {source} {vector} to {result}")
        value = 0
        for i in range(count):
            element = (bits >> i * narrow) % (1 << narrow)
            element = signed(element, narrow) if cast == "sext" else element
            value |= element % (1 << wide) << i * wide
        width = count * wide
        return self.emit(f"bitcast {result} {extended} to i{width}"), width, value

    def selected(self):
        """As the size of a partial group is, and the index of a work-item."""
        width = self.random.choice([16, 32, 64])
        (a, _, x), (b, _, y) = (self.add_bits(f"i{width}", width) for _ in range(2))
        index, value = self.index()
        condition = self.emit(f"icmp ult i32 {index}, 4")
        chosen = self.emit(f"select i1 {condition}, i{width} {a}, i{width} {b}")
        product = self.emit(f"mul i{width} {chosen}, {b}")
        name = self.emit(f"add i{width} {product}, {a}")
        return name, width, ((x if value < 4 else y) * y + x) % (1 << width)

    def copied(self):
        """Indexes a copy of a struct on the stack."""
        size = self.random.choice([1, 2, 4, 8])
        base, data = self.add_struct(8 * size, size)
        stack = self.emit(f"alloca [{8 * size} x i8], align 8, addrspace(5)")
        self.lines.append(
            f"call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) {stack}, "
            f"ptr addrspace(4) {base}, i32 {8 * size}, i1 true)"
        )
        index, value = self.index()
        type = f"i{8 * size}"
        slot = self.emit(f"getelementptr {type}, ptr addrspace(5) {stack}, i32 {index}")
        name = self.emit(f"load {type}, ptr addrspace(5) {slot}")
        return name, 8 * size, int.from_bytes(data[value * size :][:size], "little")

    def implicit(self):
        dim = self.random.randrange(3)
        source = self.random.choice(["hidden", "hidden", *LAUNCH])
        if source == "hidden":
            start, size = self.random.choice([(0, 4), (12, 2), (18, 2), (40, 8)])
            base = self.call("ptr addrspace(4)", "implicitarg.ptr")
            return self.load(base, self.hidden, start + dim * size, size, size)
        if source.endswith("id"):
            kind = "workgroup" if source == "group-id" else "workitem"
            return self.call("i32", f"{kind}.id.{'xyz'[dim]}"), 32, LAUNCH[source][dim]
        start, size = (4, 2) if source == "group-size" else (12, 4)
        base = self.call("ptr addrspace(4)", "dispatch.ptr")
        name, width, _ = self.load(base, b"", start + dim * size, size, size)
        return name, width, LAUNCH[source][dim]

    def transform(self, name, width, value):
        for _ in range(self.random.randrange(4)):
            amount = self.random.randrange(width)
            noise = self.random.getrandbits(width)
            mask = self.random.choice([noise, 2**amount - 1])
            other = self.random.choice(WIDTHS)
            choices = [
                (f"lshr i{width} {name}, {amount}", width, value >> amount),
                (
                    f"ashr i{width} {name}, {amount}",
                    width,
                    signed(value, width) >> amount,
                ),
                (f"shl i{width} {name}, {amount}", width, value << amount),
                (f"and i{width} {name}, {mask}", width, value & mask),
                # LLVM can miscompile an `or` with a dword of ones in a wider mask.
                (f"or i{width} {name}, {noise}", width, value | noise),
                (f"xor i{width} {name}, {mask}", width, value ^ mask),
                (f"add i{width} {name}, {mask}", width, value + mask),
                (f"icmp ult i{width} {name}, {mask}", 1, int(value < mask)),
            ]
            cast = f"i{width} {name} to i{other}"
            if other > width:
                choices += [(f"zext {cast}", other, value)] * 3
                choices += [(f"sext {cast}", other, signed(value, width))] * 3
            elif other < width:
                choices += [(f"trunc {cast}", other, value)] * 3
            text, width, value = self.random.choice(choices)
            name, value = self.emit(text), value % (1 << width)
        return name, width, value

    def store(self, name, width, value):
        size = (width + 7) // 8
        if width % 8:
            name = self.emit(f"zext i{width} {name} to i{8 * size}")
        offset = STRIDE * self.stores
        self.stores += 1
        pointer = self.emit(f"getelementptr i8, ptr addrspace(1) %out, i64 {offset}")
        align = self.random.choice([1, 16, 16, 16])
        self.lines.append(
            f"store i{8 * size} {name}, ptr addrspace(1) {pointer}, align {align}"
        )
        self.expected |= enumerate(value.to_bytes(size, "little"), OUT + offset)

    def get_text(self):
        body = "".join(f"  {line}\n" for line in [*self.lines, "ret void"])
        parameters = ", ".join(self.parameters)
        return f"define amdgpu_kernel void @{self.name}({parameters}) {{\n{body}}}\n"

    def pack(self, kernel):
        """Leaves junk in the padding."""
        segment = bytearray(self.random.randbytes(kernel["kernarg_size"]))
        entries = kernel["args"]
        hidden = [self.hidden] * (len(entries) > len(self.arguments))
        for entry, data in zip(entries, self.arguments + hidden, strict=False):
            segment[entry["offset"] : entry["offset"] + len(data)] = data
        return segment


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def find_fault(probe, path, kernel, entry):
    options = [f"--{key}={','.join(map(str, dims))}" for key, dims in LAUNCH.items()]
    command = ["kabi-interpret", path, probe.name, probe.pack(kernel).hex(), *options]
    result = subprocess.run(
        [*command, f"--entry={entry}"], capture_output=True, text=True
    )
    if result.returncode:
        return result.stderr.strip() or "the interpreter crashed"
    stored = {}
    for line in result.stdout.splitlines():
        address, data = line.split(":")
        stored |= enumerate(bytes.fromhex(data), int(address, 16))
    wrong = stored.items() ^ probe.expected.items()
    return wrong and f"{probe.name}: store {(min(wrong)[0] - OUT) // STRIDE} is wrong"


def check_chip(chip, folder, seeds):
    probes = [Probe(chip, seed) for seed in seeds]
    source, optimised, code = (folder / f"{chip}.{end}" for end in ("ll", "bc", "o"))
    source.write_text("".join(probe.get_text() for probe in probes))
    flags = ["-O3", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    run("opt", *flags, source, "-o", optimised)
    # A higher count can fill all 32 user SGPRs of gfx1250, which LLVM gets wrong.
    preload = f"-amdgpu-kernarg-preload-count={3 if chip == 'gfx1250' else 16}"
    run("llc", *flags, preload, "-filetype=obj", optimised, "-o", code)
    kernels = json.loads(run("kabi-inspect", "--json", code))["kernels"]
    return [
        f"{source}, entry {entry}: {fault}"
        for probe, kernel in zip(probes, kernels, strict=True)
        for entry in ["start", "preloaded"][: 2 if kernel["preload_dwords"] else 1]
        if (fault := find_fault(probe, code, kernel, entry))
    ]


def main(folder, count, seed="0"):
    Path(folder).mkdir(exist_ok=True)
    seeds = range(int(seed), int(seed) + int(count))
    faults = [f for chip in CHIPS for f in check_chip(chip, Path(folder), seeds)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
