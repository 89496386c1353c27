"""A picture of a sensitivity scan."""

from pathlib import Path

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from glyphline.training.compression.pruning import RATIOS, Plan, Scan


def plot_scan(path: Path, task: str, scan: Scan, plan: Plan) -> None:
    figure = Figure(figsize=(7.5, 2.2 + 0.2 * len(scan)), layout="constrained")
    axes = figure.subplots()
    losses = np.array(list(scan.values()))
    most = max(losses.max(), 1e-9)
    image = axes.imshow(losses.clip(most / 1e4), cmap="YlOrRd", norm=LogNorm(most / 1e4, most), aspect="auto")
    axes.plot([RATIOS.index(plan[group]) for group in scan], range(len(scan)), "ko", markeredgecolor="white")
    axes.set_xticks(range(len(RATIOS)), [f"{100 * ratio:g}%" for ratio in RATIOS])
    axes.set_yticks(range(len(scan)), [f"{group.makers[0]} ({group.size})" for group in scan], fontsize=8)
    axes.set(title=f"Sensitivity of the {task}", xlabel="Channels removed; dots mark the choice")
    figure.colorbar(image, label="Divergence from unpruned")
    figure.savefig(path)
