"""Train each published design for two steps, export it, and print its size beside its paper's."""

import tempfile
from pathlib import Path

from glyphline.training import loop
from glyphline.training.export import write_onnx
from glyphline.training.quantize import quantize
from glyphline.training.recipe import Budget, load_recipe
from glyphline.training.rewrite import optimize
from glyphline.training.weights import load_weights, read_tensors

RECIPES = Path(__file__).parent.parent / "recipes"
PAPERS = {
    "ppocr/detector": "2.5 MB; 1.4 MB pruned",
    "ppocr/classifier": "0.5 MB in INT8",
    "ppocr/recognizer-alphanumeric": "0.9 MB in INT8",
    "ppocr/recognizer-chinese": "4.6 MB; 1.6 MB in INT8",
    "crnn": "8.3 million parameters",
    "crnn-variant": "",
    "ppocr/detector-large": "",
    "ppocr/recognizer-large": "",
}
BRIEFLY = {"budget": Budget(steps=2), "batch_size": 1, "validation_size": 1}


def sizes(name: str, run: Path) -> tuple[int, int, int]:
    """Parameters, and the bytes of the float32 file and of the INT8 one."""
    recipe = load_recipe(RECIPES / f"{name}.toml").model_copy(update=BRIEFLY)
    trained = load_weights(loop.train(recipe, run))
    image = read_tensors(run / loop.SAMPLES_NAME)[0]["0"][:1].float()
    files = run / "float32.onnx", run / "int8.onnx"
    write_onnx(trained, image, files[0])
    quantize(*files, [loop.TASKS[recipe.task].feed(image)])
    for file in files:
        optimize(file)
    parameters = sum(weight.numel() for weight in trained.network.parameters())
    return parameters, files[0].stat().st_size, files[1].stat().st_size


if __name__ == "__main__":
    print("| Recipe | Parameters | Float32, MB | INT8, MB | Paper |\n|---|---|---|---|---|")
    for name, paper in PAPERS.items():
        with tempfile.TemporaryDirectory() as folder:
            parameters, exact, int8 = sizes(name, Path(folder))
        print(f"| `{name}` | {parameters:,} | {exact / 1e6:.2f} | {int8 / 1e6:.2f} | {paper} |", flush=True)
