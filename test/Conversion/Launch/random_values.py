"""Prints a program that launches kernels with random arguments.

Usage: random_values.py SEED COUNT. Each kernel stores some leaves of its
arguments, the host prints them, and CHECK lines give the values that were
passed. Nothing here knows a data layout.
"""

import itertools
import random
import sys

# Each leaf's type, and its width in bits.
LEAVES = {f"i{bits}": bits for bits in (1, 7, 8, 16, 24, 32, 33, 64, 96, 128)} | {
    "f16": 16,
    "f64": 64,
    "!llvm.ptr<1>": 64,
    "!llvm.ptr<5>": 32,
    "vector<3xi8>": 24,
    "vector<3xi32>": 96,
    "vector<8xi1>": 8,
}
SIZES = "blocks in (%one, %one, %one) threads in (%one, %one, %one)"

rng = random.Random(int(sys.argv[1]))
names = (f"%v{number}" for number in itertools.count())


def emit(lines, text):
    name = next(names)
    lines.append(f"{name} = {text}")
    return name


def make_type(depth):
    """Returns a type, and the path and type of each of its leaves."""
    if depth == 0 or rng.random() < 0.4:
        leaf = rng.choice(list(LEAVES))
        return leaf, [([], leaf)]
    if rng.random() < 0.3:
        members = [make_type(depth - 1)] * rng.randint(1, 3)
        text = f"!llvm.array<{len(members)} x {members[0][0]}>"
    else:
        members = [make_type(depth - 1) for _ in range(rng.randint(0, 4))]
        fields = ", ".join(text for text, _ in members)
        text = f"!llvm.struct<{rng.choice(['', '', 'packed '])}({fields})>"
    return text, [
        ([index, *path], leaf)
        for index, (_, leaves) in enumerate(members)
        for path, leaf in leaves
    ]


def pass_leaf(host, leaf):
    """Returns a random value of the type `leaf`, and its bits."""
    width = LEAVES[leaf]
    bits = rng.getrandbits(width)
    value = emit(host, f"llvm.mlir.constant({bits} : i{width}) : i{width}")
    cast = "inttoptr" if "ptr" in leaf else "bitcast"
    return emit(host, f"llvm.{cast} {value} : i{width} to {leaf}"), bits


def store_leaf(device, value, leaf, bits, expected):
    """Stores up to 32 bits of `value` as the next element of the output."""
    width = LEAVES[leaf]
    cast = "ptrtoint" if "ptr" in leaf else "bitcast"
    value = emit(device, f"llvm.{cast} {value} : {leaf} to i{width}")
    shift = rng.randrange(0, width, 8)
    amount = emit(device, f"llvm.mlir.constant({shift} : i{width}) : i{width}")
    value = emit(device, f"llvm.lshr {value}, {amount} : i{width}")
    if width != 32:
        resize = "zext" if width < 32 else "trunc"
        value = emit(device, f"llvm.{resize} {value} : i{width} to i32")
    index = emit(device, f"arith.constant {len(expected)} : index")
    device.append(f"memref.store {value}, %out[{index}] : memref<256xi32>")
    expected.append(bits >> shift & 0xFFFFFFFF)


def add_kernel(name, host):
    """Launches a new kernel, and returns its text."""
    device, parameters, operands, expected = [], [], [], []
    for _ in range(rng.randint(1, 4)):
        text, leaves = make_type(rng.randint(0, 3))
        parameter, whole = next(names), emit(host, f"llvm.mlir.poison : {text}")
        for path, leaf in leaves:
            value, bits = pass_leaf(host, leaf)
            read = parameter
            if path:
                whole = emit(host, f"llvm.insertvalue {value}, {whole}{path} : {text}")
                read = emit(device, f"llvm.extractvalue {parameter}{path} : {text}")
            else:
                whole = value
            if rng.random() < 0.6:
                store_leaf(device, read, leaf, bits, expected)
        parameters.append(f"{parameter}: {text}, ")
        operands.append(f"{whole} : {text}, ")

    host.append(
        f"gpu.launch_func @kernels::@{name} {SIZES}"
        f" args({''.join(operands)}%out : memref<256xi32>)"
    )
    for position, bits in enumerate(expected):
        index = emit(host, f"arith.constant {position} : index")
        value = emit(host, f"memref.load %out[{index}] : memref<256xi32>")
        wide = emit(host, f"arith.extui {value} : i32 to i64")
        host += [f"vector.print {wide} : i64", f"// CHECK: {bits}"]
    return [
        f"gpu.func @{name}({''.join(parameters)}%out: memref<256xi32>) kernel",
        f'attributes {{sym_visibility = "{rng.choice(["public", "nested"])}"}} {{',
        *device,
        "gpu.return }",
    ]


main = [
    "%one = arith.constant 1 : index",
    "%out = gpu.alloc host_shared () : memref<256xi32>",
]
print("module attributes {gpu.container_module} { gpu.module @kernels {")
for number in range(int(sys.argv[2])):
    print(*add_kernel(f"k{number}", main), sep="\n")
print("} func.func @main() {", *main, "return } }", sep="\n")
