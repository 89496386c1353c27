"""The memory that training keeps for the gradient, for one image, with and without checkpointing."""

from pathlib import Path

import torch

from glyphline.training.networks.layers import Stages
from glyphline.training.recipe import load_recipe
from glyphline.training.weights import NETWORKS

RECIPES = Path(__file__).parent.parent / "recipes"
NAMES = (
    "default-recognizer",
    "crnn",
    "ppocr/recognizer-alphanumeric",
    "ppocr/detector",
    "ppocr/detector-large",
)


def kept_bytes(network: torch.nn.Module, images: torch.Tensor, recompute: bool) -> int:
    for stages in (layer for layer in network.modules() if isinstance(layer, Stages)):
        stages.recompute = recompute
    kept = []
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: kept.append(tensor), lambda _: None):
        network.outputs(images)
    weights = {weight.data_ptr() for weight in network.parameters()}
    return sum({t.data_ptr(): t.nbytes for t in kept if t.data_ptr() not in weights}.values())


if __name__ == "__main__":
    print("| Recipe | Image | Kept, MB | With checkpointing |\n|---|---|---|---|")
    for name in NAMES:
        recipe = load_recipe(RECIPES / f"{name}.toml")
        arguments = recipe.network.model_dump(exclude_none=True)
        is_line = recipe.task == "recognizer"
        network = NETWORKS[recipe.task](**arguments, **({"alphabet": "abc"} if is_line else {}))
        height, width = (32, 320) if is_line else (256, 256)
        whole, part = (
            kept_bytes(network, torch.zeros(4, 1, height, width), on) / 4e6 for on in (False, True)
        )
        print(f"| `{name}` | {height} x {width} | {whole:.1f} | {part:.1f} |")
