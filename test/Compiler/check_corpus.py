import sys
from pathlib import Path

import inputs
from generated_code import compare, regressions, total

folder, libs = map(Path, sys.argv[1:])
sources = inputs.compile_drivers(["rocprim", "eigen"], "gfx942", libs, folder)
result = compare(
    [*sources, inputs.CORPUS / "memref-kernels.mlir"], "gfx942", libs, folder
)
peer = result.peer
assert len(peer) == 122


def explicit(kernel):
    return [
        entry for entry in kernel["args"] if not entry["kind"].startswith("hidden_")
    ]


for mode, kernels in result.modes.items():
    assert kernels.keys() == peer.keys()
    assert not regressions(kernels, peer), (mode, regressions(kernels, peer))

for name, stock in peer.items():
    assert explicit(result.modes["preserve"][name]) == explicit(stock), name
    sizes = [entry["size"] for entry in explicit(result.modes["reorder"][name])]
    assert sizes == [entry["size"] for entry in explicit(stock)], name

for mode, fewer_bytes, fewer_loads in [
    ("pack", 4, 7),
    ("reorder", 2, 2),
    ("preserve", 1, 1.5),
]:
    kernels = result.modes[mode]
    assert fewer_bytes * total(kernels, "kernarg_size") <= total(
        peer, "kernarg_size"
    ), mode
    assert fewer_loads * total(kernels, "kernarg_loads") <= total(
        peer, "kernarg_loads"
    ), mode
