"""Writes input that is far past each limit, for check_refusals.py."""

import sys
from pathlib import Path

COUNT = 200_000
NESTING = ": error: the input exceeds the nesting limit of 2048 levels"
SIZE = ":...: error: argument 0 of kernel 'k': the type exceeds the limit of 1048576"
FIELDS = ":...: error: argument 0 of kernel 'k': the type exceeds the limit of 4194304"
ARGUMENTS = ":...: error: ...exceeds the limit of 65536 arguments"

folder = Path(sys.argv[1])
folder.mkdir()


def write_llvm(name, expected, parameters, lines=(), attachment=""):
    kernel = f"define amdgpu_kernel void @k({parameters}) {attachment} {{ ret void }}"
    (folder / f"{name}.ll").write_text("\n".join([f"; {expected}", *lines, kernel]))


def write_mlir(name, expected, types, lines=()):
    arguments = ", ".join(f"%a{i}: {type}" for i, type in enumerate(types))
    kernel = f"gpu.module @m {{ gpu.func @k({arguments}) kernel {{ gpu.return }} }}"
    (folder / f"{name}.mlir").write_text("\n".join([f"// {expected}", *lines, kernel]))


def chain(first, step, length=COUNT):
    return [first, *(step.format(new=i + 1, old=i) for i in range(length))]


write_llvm("size", SIZE, "ptr addrspace(4) byref([4294967296 x i32])")
write_mlir("size", SIZE, ["!llvm.array<4294967296 x i32>"])

write_llvm("count", ARGUMENTS, ", ".join(["i8"] * 70_000))
write_mlir("count", ARGUMENTS, ["i8"] * 70_000)
write_mlir("memrefs", ARGUMENTS, ["!m"] * 60_000, [f"!m = memref<{'?x' * 256}f32>"])
write_mlir("rank", ":...limit of 256 dimensions", [f"memref<{'?x' * COUNT}f32>"])

write_llvm("inline", ":2:..." + NESTING, "{" * COUNT + "i32" + "}" * COUNT)
write_mlir("inline", ":2:..." + NESTING, ["!llvm." + "struct<(" * COUNT + ")>" * COUNT])

structs = chain("%t0 = type {}", "%t{new} = type {{%t{old}}}")
write_llvm("named", ":2050:1" + NESTING, f"%t{COUNT}", structs)
write_llvm("forward", ":2:1" + NESTING, f"%t{COUNT}", reversed(structs))
aliases = chain("!t0 = i32", "!t{new} = !llvm.struct<(!t{old})>")
write_mlir("aliases", ":1027:1" + NESTING, [f"!t{COUNT}"], aliases)
write_llvm("argument", ":...nesting limit of 256", "%t257", structs[:258])

# A few lines stand for 2^100 fields.
pairs = chain("%t0 = type {}", "%t{new} = type {{%t{old}, %t{old}}}", 100)
write_llvm("doubling", FIELDS, "%t100", pairs)
pairs = chain(
    "!t0 = !llvm.struct<()>", "!t{new} = !llvm.struct<(!t{old}, !t{old})>", 100
)
write_mlir("doubling", FIELDS, ["!t100"], pairs)
pairs = chain("!t0 = i32", "!t{new} = tuple<!t{old}, !t{old}>", 100)
write_mlir("tuples", ":...'builtin.tuple<...>' cannot be passed", ["!t100"], pairs)

# These exhaust the stack with no brackets or types to count.
nodes = chain("!0 = !{}", "!{new} = !{{!{old}}}", 2 * COUNT)
write_llvm("metadata", ": error: LLVM crashed", "", nodes, f"!a !{2 * COUNT}")
negations = f"#map = affine_map<(i) -> ({'- ' * COUNT}i)>"
write_mlir("negations", ": error: MLIR's reader crashed", [], [negations])

# The sources of the binary forms, just past the limit.
for name in ("bitcode", "bytecode"):
    (folder / f"{name}.expected").write_text(NESTING)
kernel = "define amdgpu_kernel void @k(%t2100) { ret void }"
Path(f"{folder}.ll").write_text("\n".join([*structs[:2101], kernel]))
Path(f"{folder}.mlir").write_text("\n".join([*aliases[:1101], "llvm.func @f(!t1100)"]))
