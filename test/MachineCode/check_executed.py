import sys
from pathlib import Path

import executed

folder, libs = map(Path, sys.argv[1:])
corpus = executed.load("collapsed", executed.CHIP, libs, folder)
results = executed.measure(corpus, executed.CHIP, libs, folder)
assert len(results["peer"]) == 15
for name, ours in results["precompute"].items():
    assert ours["stores"], name
    assert not executed.setbacks(ours, results["pack"][name]), name
assert executed.mean_ratio(results, "precompute", corpus.labels) < 0.5
