"""Draws how many times better than its peer kabi is."""

from pathlib import Path

import matplotlib.pyplot as plt


def draw(panels: dict[str, dict[str, float]], path: Path) -> None:
    figure, axes = plt.subplots(
        1, len(panels), figsize=(4 * len(panels), 4.2), squeeze=False
    )
    for plot, (title, ratios) in zip(axes[0], panels.items(), strict=True):
        bars = plot.barh(
            list(ratios), list(ratios.values()), color="#3b6ea5", height=0.6
        )
        plot.bar_label(bars, fmt="%.2fx", padding=3)
        plot.axvline(1, color="#555555", linewidth=1, linestyle="--")
        plot.set_title(title, fontsize=11, loc="left")
        plot.set_xlabel("peer / kabi (dashed: no gain)")
        plot.margins(x=0.2)
        plot.invert_yaxis()
        plot.spines[["top", "right"]].set_visible(False)
    figure.tight_layout()
    figure.savefig(path, dpi=90)
