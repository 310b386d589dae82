"""Draws docs/images/clusters.png from the generator's own rows."""

from pathlib import Path

import skewstream
from matplotlib import pyplot

DRIFTS = [
    "appearing_minority",
    "disappearing_minority",
    "minority_share",
    "movement",
    "jitter",
    "appearing_cluster",
    "splitting",
    "shape_shift",
    "borderline",
]
MOMENTS = {"before": 43_000, "midway": 49_500, "after": 56_000}

figure = pyplot.figure(figsize=(13, 5.6), layout="constrained")
for drift, panel in zip(DRIFTS, figure.subfigures(3, 3).flat, strict=True):
    panel.suptitle(drift, family="monospace")
    rows = skewstream.generator(f"clusters(drift={drift}, speed=incremental, minority=0.3, layout=3)").to_frame()
    for (moment, start), axes in zip(MOMENTS.items(), panel.subplots(1, 3), strict=True):
        part = rows[start : start + 1000]
        colours = ["#d55e00" if str(label) == "1" else "#b8c4cc" for label in part["class"]]
        axes.scatter(part.x1, part.x2, c=colours, s=3, linewidths=0)
        axes.set(xlabel=moment, xlim=(-1, 1), ylim=(-1, 1), xticks=[], yticks=[], aspect=1)
figure.savefig(Path(__file__).parent / "images" / "clusters.png", dpi=110)
