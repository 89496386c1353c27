"""Averages the weights of runs from one start, and of that start, which keeps more of what each knew.

Usage: average-weights.py NEW_RUN TASK RUN SHARE [RUN_OR_MODEL SHARE]...
"""

import shutil
import sys
from pathlib import Path

from glyphline.training.loop import SAMPLES_NAME
from glyphline.training.weights import load_network, save_weights

destination, task, *parts = sys.argv[1:]
folders, shares = list(map(Path, parts[::2])), list(map(float, parts[1::2]))
trained = [load_network(folder, task) for folder in folders]
states = [one.network.state_dict() for one in trained]
for name, tensor in states[0].items():
    if tensor.is_floating_point():
        weighted = (state[name] * share for state, share in zip(states, shares, strict=True))
        tensor.copy_(sum(weighted) / sum(shares))
Path(destination).mkdir()
save_weights(Path(destination, f"{task}.safetensors"), trained[0])
shutil.copyfile(folders[0] / SAMPLES_NAME, Path(destination, SAMPLES_NAME))
