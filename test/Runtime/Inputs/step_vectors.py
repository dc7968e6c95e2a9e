"""The test vectors of the launch plan's steps, for every packer.

`program` prints a kernel that stores each operation at each width, a host function
that launches it on each vector, and CHECK lines with what exact arithmetic gives.
`c` prints the vectors as C, for pack-vectors.c.
`segments OBJECT` checks what that packs against what Python does, and prints
what the machine code stores.
"""

import operator
import random
import subprocess
import sys
from pathlib import Path

WIDTHS = (7, 32, 33, 64)
OUT = 0x1000
MASK = 2**64 - 1
EDGES = [0, 1, 63, 64, 128, 2**31 - 1, 2**31, 2**32, 2**63, MASK]
rng = random.Random(1)
VECTORS = [
    *[(edge, MASK) for edge in (64, 2**31, 2**32, 2**63)],
    *[(3, exponent) for exponent in (0, 31, 63, 64, 65, 127, 128, 129)],
    *[(a, b) for a in EDGES for b in rng.sample(EDGES, 2)],
    *[(rng.getrandbits(64), rng.getrandbits(bits)) for bits in (5, 6, 20, 40, 64)],
]


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


UNSIGNED = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": quotient,
    "urem": lambda a, b: a % b if b else 0,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a * 2 ** min(b, 64),
    "lshr": lambda a, b: a // 2 ** min(b, 64),
    "eq": operator.eq,
    "ult": operator.lt,
    "reciprocal": lambda a, b: -(-(2 ** min(b, 128)) // a) if a else 0,
    "guard": lambda a, b: b if a < 2**31 else 0,
}
SIGNED = {
    "sdiv": quotient,
    "srem": lambda a, b: a - b * quotient(a, b) if b else 0,
    "slt": operator.lt,
}


def list_steps(first, second):
    """Returns the text, the width and the value of each step."""
    steps = [("constant(4294967294, 7)", 64, 2**35 - 2)]
    for bits in WIDTHS:
        a, b = first % 2**bits, second % 2**bits
        sa, sb = (n - 2**bits if n >> (bits - 1) else n for n in (a, b))
        x, y = len(steps), len(steps) + 1
        steps += [
            ("argument(0, 0)", bits, a),
            ("argument(1, 0)", bits, b),
            (f"zext({x})", 64, a),
            (f"sext({x})", 64, sa),
            (f"zext({x})", 5, a),
            (f"ashr({x}, {y})", bits, sa // 2 ** min(b, 64)),
            (f"select({x}, {y}, 0)", bits, b if a else 2**35 - 2),
            (f"log2({x})", bits, next(n for n in range(65) if 2**n >= a)),
            *[(f"{name}({x}, {y})", bits, f(a, b)) for name, f in UNSIGNED.items()],
            *[(f"{name}({x}, {y})", bits, f(sa, sb)) for name, f in SIGNED.items()],
        ]
    # The library takes the outcomes of a guard with a constant limit apart.
    n, field, low = len(steps), (second >> 24) % 2**24, second % 2**33
    holds = max(first, field, low) < 2**31
    steps += [
        ("argument(1, 3)", 24, field),
        ("argument(0, 0)", 64, first),
        ("argument(1, 0)", 33, second),
        (f"or({n}, {n + 1})", 64, field | first),
        (f"or({n + 3}, {n + 2})", 64, field | first | low),
        (f"guard({n + 4}, 0)", 32, 2**32 - 2 if holds else 0),
        (f"select({n + 5}, 0, {n + 1})", 32, 2**32 - 2 if holds else first),
        (f"select({n + 5}, {n + 2}, {n})", 64, low if holds else field),
        (f"sext({n + 6})", 64, -2 if holds else (first + 2**31) % 2**32 - 2**31),
    ]
    return [(text, bits, value % 2**bits) for text, bits, value in steps]


STEPS = list_steps(0, 0)
BUFFER = f"memref<{len(STEPS)}xi64>"


def print_program():
    table = ", ".join(f"{i} = {s[0]} : {s[1]}" for i, s in enumerate(STEPS))
    print("module attributes {gpu.container_module} { gpu.module @kernels {")
    print("kabi.kernel @k(i64, i64, !llvm.ptr<1>)")
    print(f"attributes {{kabi.steps = #kabi.steps<[{table}]>}} {{")
    print("%out = kabi.read 2[0] : !llvm.ptr<1>")
    for i, (_, bits, _) in enumerate(STEPS):
        print(f"%step{i} = kabi.computed {i} : i{bits}")
        value = f"%step{i}"
        if bits < 64:
            value = f"%wide{i}"
            print(f"{value} = llvm.zext %step{i} : i{bits} to i64")
        print(f"%at{i} = llvm.getelementptr %out[{i}]")
        print(": (!llvm.ptr<1>) -> !llvm.ptr<1>, i64")
        print(f"llvm.store {value}, %at{i} : i64, !llvm.ptr<1>")
    print(f"""kabi.return }} }}
    func.func @launch(%a: i64, %b: i64, %out: {BUFFER}) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %count = arith.constant {len(STEPS)} : index
      %0 = memref.extract_aligned_pointer_as_index %out : {BUFFER} -> index
      %1 = arith.index_cast %0 : index to i64
      %2 = llvm.inttoptr %1 : i64 to !llvm.ptr<1>
      kabi.launch @kernels::@k blocks(%one, %one, %one) threads(%one, %one, %one)
        : index args(%a, %b, %2 : i64, i64, !llvm.ptr<1>)
      scf.for %i = %zero to %count step %one {{
        %3 = memref.load %out[%i] : {BUFFER}
        vector.print %3 : i64
      }}
      return
    }}
    func.func @main() {{
      %out = gpu.alloc host_shared () : {BUFFER}""")
    for i, (a, b) in enumerate(VECTORS):
        print(f"%a{i} = arith.constant {a} : i64\n%b{i} = arith.constant {b} : i64")
        print(f"func.call @launch(%a{i}, %b{i}, %out) : (i64, i64, {BUFFER}) -> ()")
        for j, (_, _, value) in enumerate(list_steps(a, b)):
            print(f"// CHECK{'-NEXT' if j else ''}: {value - (value >> 63 << 64)}")
    print("return } }")


def print_c():
    print("#include <stdint.h>\nstatic const uint64_t vectors[][2] = {")
    print(*(f"{{{a}U, {b}U}}," for a, b in VECTORS), "};", sep="\n")


def print_stores(path):
    import kabi

    kernel = kabi.load(Path(path).read_bytes()).kernels["k"]
    for (a, b), line in zip(VECTORS, sys.stdin, strict=True):
        segment = kernel.pack(a, b, OUT).hex()
        assert line.split() == [segment, segment], (a, b)
        command = ["kabi-interpret", path, kernel.symbol, segment]
        lines = subprocess.check_output(command, text=True).splitlines()
        stored = bytes.fromhex(" ".join(each.split(":")[1] for each in lines))
        print(*memoryview(stored).cast("q"), sep="\n")


{"program": print_program, "c": print_c, "segments": print_stores}[sys.argv[1]](
    *sys.argv[2:]
)
