"""`model.json`: everything that reading needs to know about a model besides its ONNX files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

MANIFEST_NAME = "model.json"
MANIFEST_VERSION = 1


class _Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Pixels(_Spec):
    """How 8-bit pixels become a network's input."""

    channels: Literal["grey", "rgb", "bgr"] = "grey"
    # (value / 255 - mean) / std. Without a mean, each image's own mean and deviation are used.
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] = (1.0,)


class DetectorSpec(_Spec):
    file: str = "detector.onnx"
    pixels: Pixels = Pixels(mean=(0.5,), std=(0.5,))
    page_pixels: int = Field(default=1_000_000, gt=0)  # Larger pages are first looked at in this many pixels.
    smallest_text: float = Field(default=11.0, gt=0)  # Boxes lower than this call for a closer look.
    threshold: float = Field(default=0.5, gt=0, lt=1)
    box_threshold: float = Field(default=0.66, ge=0, lt=1)
    mean_thickness: bool = True  # Grow a line from its mean thickness, not from its enclosing rectangle.
    unclip_ratio: float = Field(default=1.25, ge=0)  # A little more than training shrinks by: a margin.


class ClassifierSpec(_Spec):
    file: str = "classifier.onnx"
    pixels: Pixels = Pixels()
    height: int = Field(default=32, gt=0)
    width: int = Field(default=128, gt=0)
    fit: Literal["window", "stretch"] = "window"


class RecognizerSpec(_Spec):
    file: str = "recognizer.onnx"
    pixels: Pixels = Pixels()
    height: int = Field(default=32, gt=0)
    width_step: int = Field(default=8, gt=0)
    padded_width: int = Field(default=0, ge=0)  # Narrower lines are padded to this width.
    output: Literal["best", "softmax"] = "best"
    least_confidence: float = Field(default=0.6, ge=0, le=1)  # Lines below it are taken for false boxes.
    alphabet: str | tuple[str, ...] = ""  # Class 0 is the blank; class n is alphabet[n - 1].


class Manifest(_Spec):
    version: int = MANIFEST_VERSION
    name: str
    detector: DetectorSpec
    classifier: ClassifierSpec | None = None
    recognizer: RecognizerSpec
    provenance: dict[str, Any] = {}


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    folder: Path
    settings_files: tuple[Path, ...]  # What the manifest was read from.

    @property
    def parts(self) -> list[DetectorSpec | ClassifierSpec | RecognizerSpec]:
        manifest = self.manifest
        return [part for part in (manifest.detector, manifest.classifier, manifest.recognizer) if part]

    @property
    def files(self) -> list[Path]:
        """All that reading loads."""
        return [*self.settings_files, *(self.folder / part.file for part in self.parts)]

    @property
    def needs_colour(self) -> bool:
        return any(part.pixels.channels != "grey" for part in self.parts)
