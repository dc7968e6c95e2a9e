"""Tabulates kabi-pack-benchmark."""

import json

import inputs
from generated_code import MODES


def table() -> list[list[str]]:
    report = inputs.run(
        "kabi-pack-benchmark",
        *("--benchmark_format=json", "--benchmark_min_time=0.05"),
        *("--benchmark_repetitions=5", "--benchmark_enable_random_interleaving"),
    )
    times = {
        entry["run_name"]: entry["cpu_time"]
        for entry in json.loads(report)["benchmarks"]
        if entry.get("aggregate_name") == "median"
    }

    def cell(*names: str) -> str:
        return " / ".join(f"{times[name]:.1f}" for name in names if name in times)

    rows = [
        [
            "Signature",
            "Copy loop",
            "C API",
            "C API, `kernelParams`",
            "By hand",
            "Header",
        ]
    ]
    for signature in sorted(
        {name.split("/")[0] for name in times}, key=lambda s: (len(s), s)
    ):
        rows.append([signature])
        for packer in ("copy-loop", "c-api", "c-api-params", "by-hand", "header"):
            name = f"{signature}/{packer}"
            rows[-1].append(cell(name, *(f"{name}/{mode}" for mode in MODES)))
    return rows
