"""Runs random probes whose boundary kabi has rewritten, and that llc has compiled.

usage: random_boundaries.py FOLDER COUNT [SEED]
"""

import json
import struct
import sys
from pathlib import Path

from random_probes import LAUNCH, Probe, find_fault, run

#: Where the first of each three fields lies in the stock block, and its size.
FIELDS = {"block_count": (0, 4), "group_size": (12, 2), "remainder": (18, 2)}
FIELDS["global_offset"] = (40, 8)


class PlannedProbe(Probe):
    def make_block(self):
        """Sizes may be read from the packet or the block, so the two must agree."""
        sizes = LAUNCH["group-size"]
        counts, rests = zip(*map(divmod, LAUNCH["grid-size"], sizes), strict=True)
        return struct.pack("3I6H", *counts, *sizes, *rests) + super().make_block()[24:]

    def pack(self, plan):
        segment = bytearray(self.random.randbytes(plan["segment_size"]))

        def put(slot, data):
            segment[slot["offset"] : slot["offset"] + len(data)] = data

        for slot in plan["slots"]:
            data = self.arguments[slot["argument"]].ljust(1024, b"\0")
            if slot["extension"] == "sign":
                sign = 1 << plan["arguments"][slot["argument"]]["bits"] - 1
                data = struct.pack("i", (int.from_bytes(data, "little") ^ sign) - sign)
            put(slot, data[slot["argument_offset"] :][: slot["size"]])
        for slot in plan["hidden_slots"]:
            name, _, axis = slot["field"].rpartition("_")
            if name in FIELDS:
                start, size = FIELDS[name]
                put(slot, self.hidden[start + size * "xyz".index(axis) :][:size])
        return segment


def check(chip, abi, level, folder, seeds):
    probes = [PlannedProbe(chip, seed) for seed in seeds]
    source, optimised, rewritten, compiled, code = (
        folder / f"{chip}-{abi}{level}.{end}"
        for end in ("ll", "opt.ll", "kabi.ll", "o", "hsaco")
    )
    source.write_text("".join(probe.get_text() for probe in probes))
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    run("opt", level, *target, "-S", source, "-o", optimised)
    options = ["--rewrite-boundary", f"--chip={chip}", f"--abi={abi}"]
    run("kabi-compile", *options, optimised, "-o", rewritten)
    run("llc", "-O3", *target, "-filetype=obj", rewritten, "-o", compiled)
    run("kabi-compile", compiled, "-o", code)
    plans = json.loads(run("kabi-inspect", "--plan", code))["kernels"]
    return [
        f"{rewritten}, entry {entry}: {fault}"
        for probe, plan in zip(probes, plans, strict=True)
        for entry in ["start", "preloaded"][: 2 if plan["preload_dwords"] else 1]
        if (fault := find_fault(probe, code, plan, entry))
    ]


def main(folder, count, seed="0"):
    Path(folder).mkdir(exist_ok=True)
    seeds = range(int(seed), int(seed) + int(count))
    cases = [("gfx942", abi, "-O3") for abi in ("preserve", "reorder", "pack")]
    cases += [("gfx90a", "pack", "-O3"), ("gfx1250", "pack", "-O3")]
    # This IR has no attributes that say what it needs.
    cases += [("gfx942", "pack", "-O0")]
    sys.exit("\n".join(f for c in cases for f in check(*c, Path(folder), seeds)) or 0)


main(*sys.argv[1:])
