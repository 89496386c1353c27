"""`model.json`: everything that reading needs to know about a model besides its ONNX files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

MANIFEST_NAME = "model.json"
CHECKPOINT_NAME = "checkpoint.safetensors"  # What a training run's folder has in its place.
# 5 lacks `larger_recognizer`; 4 also `common_words`; 3 also `other_scripts`, `short_ends`, `twins`,
# `legible` and `very_sure`; 2 also `layout` and `table`; 1 also `sure` and `doubt_left`.
MANIFEST_VERSION = 6
LAYOUT_TASKS = ("layout", "table")

_Count = Annotated[int, Meta(gt=0)]


class _Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A part of the manifest. Importing Pydantic for it would take longer than reading a page."""


class Pixels(_Spec, frozen=True):
    """How 8-bit pixels become a network's input."""

    channels: Literal["grey", "rgb", "bgr"] = "grey"
    # (value / 255 - mean) / std. Without a mean, each image's own mean and deviation are used.
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] = (1.0,)


class DetectorSpec(_Spec, frozen=True):
    file: str = "detector.onnx"
    pixels: Pixels = Pixels(mean=(0.5,), std=(0.5,))
    page_pixels: _Count = 1_000_000  # Larger pages are first looked at in this many pixels.
    smallest_text: Annotated[float, Meta(gt=0)] = 11.0  # Lower boxes call for a closer look.
    threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    box_threshold: Annotated[float, Meta(ge=0, lt=1)] = 0.66
    mean_thickness: bool = True  # Grow a line from its mean thickness, not from its enclosing rectangle.
    short_ends: bool = True  # Its boxes may cut a line's ends off, so they are lengthened by the ink there.
    unclip_ratio: Annotated[float, Meta(ge=0)] = 1.25  # A little more than training shrinks by.


class ClassifierSpec(_Spec, frozen=True):
    file: str = "classifier.onnx"
    pixels: Pixels = Pixels()
    height: _Count = 32
    width: _Count = 128
    fit: Literal["window", "stretch"] = "window"
    threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5  # Lines above it are tried upside down.


class RecognizerSpec(_Spec, frozen=True):
    file: str = "recognizer.onnx"
    pixels: Pixels = Pixels()
    height: _Count = 32
    width_step: _Count = 8
    padded_width: Annotated[int, Meta(ge=0)] = 0  # Narrower lines are padded to this width.
    output: Literal["best", "softmax"] = "best"
    least_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.6  # Lines below it are false boxes.
    legible: Annotated[float, Meta(ge=0, le=1)] = 0.8  # What a character or two need to pass for text.
    sure: Annotated[float, Meta(ge=0, le=1)] = 0.9  # Lines below it are tried in other ways too,
    doubt_left: Annotated[float, Meta(gt=0, le=1)] = 0.75  # and replaced if less of the doubt is left.
    very_sure: Annotated[float, Meta(ge=0, le=1)] = 0.95  # From it on, a reading vouches for others.
    twins: bool = False  # Look-alikes of several scripts share their scores, and their context chooses.
    common_words: bool = True  # An unsure Latin word may give way to one of the embedded list.
    alphabet: str | tuple[str, ...] = ""  # Class 0 is the blank; class n is alphabet[n - 1].


class LayoutSpec(_Spec, frozen=True):
    file: str


class Manifest(_Spec, frozen=True, kw_only=True):
    version: int = MANIFEST_VERSION
    name: str
    detector: DetectorSpec
    classifier: ClassifierSpec | None = None
    recognizer: RecognizerSpec
    larger_recognizer: str | None = None  # The file of one with the same settings, for the unsure lines.
    other_scripts: bool = False  # Whether lines with unknown letters go to the embedded `scripts` recogniser.
    layout: LayoutSpec | None = None  # Without these two, the embedded networks lay pages out.
    table: LayoutSpec | None = None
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
        """All of its own that reading loads."""
        manifest = self.manifest
        names = [part.file for part in (*self.parts, manifest.layout, manifest.table) if part]
        names += filter(None, [manifest.larger_recognizer])
        return [*self.settings_files, *(self.folder / name for name in names)]

    def weights(self, part: DetectorSpec | ClassifierSpec | RecognizerSpec) -> Path:
        """Where the weights to train a network on from would be. Reading does not need them."""
        return (self.folder / part.file).with_suffix(".safetensors")

    @property
    def needs_colour(self) -> bool:
        return any(part.pixels.channels != "grey" for part in self.parts)
