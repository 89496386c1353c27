"""A recipe's [network] section: the parts that a network is composed of."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from glyphline.models.manifest import LAYOUT_TASKS

RECOGNIZER_CHANNELS, DETECTOR_CHANNELS = (16, 48, 128, 256), (16, 32, 64, 96)
_LINE_KEYS = {"height", "first_stride"}
_GROWING = ("channels", "extra_blocks", "rare_hidden", "syllables")
_KEYS_OF_TASK = {
    "layout": {"hidden", "layers"},
    "table": {"hidden", "layers"},
    "detector": {"pyramid", "extra_blocks"},
    "classifier": {*_LINE_KEYS, "width"},
    "recognizer": {
        *_LINE_KEYS,
        *("pixels", "attention", "fusion", "sequence", "hidden", "layers", "projection", "features"),
        *("syllables", "rare_hidden", "extra_blocks"),
    },
}


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Design(Section):
    """What is left out is as in the embedded model, but for its `rare_hidden` and `extra_blocks`."""

    backbone: (
        Literal[
            "plain",
            "vgg",
            "resnet18",
            "resnet34",
            "resnet18-vd",
            "resnet34-vd",
            "densenet",
            "mobilenetv3-small",
            "mobilenetv3-large",
            "shufflenetv2",
        ]
        | None
    ) = None
    channels: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt] | None = None
    extra_blocks: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt] | None = None
    scale: Annotated[float, Field(gt=0, le=4)] | None = None
    squeeze_excitation: bool | None = None
    first_stride: Literal[1, 2] | None = None
    height: Literal[32, 48, 64] | None = None
    width: Annotated[int, Field(ge=32)] | None = None
    pixels: Literal["standardised", "fixed"] | None = None
    attention: bool | None = None
    fusion: bool | None = None
    sequence: Literal["lstm", "gru", "transformer"] | None = None
    hidden: PositiveInt | None = None
    layers: PositiveInt | None = None
    projection: PositiveInt | None = None
    features: PositiveInt | None = None
    rare_hidden: PositiveInt | None = None
    syllables: bool | None = None
    pyramid: Annotated[int, Field(gt=0, multiple_of=4)] | None = None

    def grown_from(self, start: dict[str, Any], task: str) -> dict[str, Any]:
        """A trained network's arguments with this design's additions. Other changes raise ValueError."""
        given = self.model_dump(mode="json", exclude_none=True)
        if given.keys() - set(_GROWING):
            raise ValueError(f"start_from brings its own network; only {', '.join(_GROWING)} may grow")
        if given and (start.get("pruned") or start.get("backbone", "plain") != "plain"):
            raise ValueError("only a network with the plain backbone, unpruned, can grow")
        if self.channels and task == "classifier":
            raise ValueError("a classifier keeps the network.channels of start_from")
        had = {"channels": RECOGNIZER_CHANNELS if task == "recognizer" else DETECTOR_CHANNELS, **start}
        if self.channels and self.channels[-1] != had["channels"][-1]:
            raise ValueError("of network.channels, only the first three may grow")
        for key, value in given.items():
            if np.less(value, had.get(key, 0)).any():
                raise ValueError(f"network.{key} cannot be less than that of start_from, {had[key]}")
        return start | given

    def check(self, task: str) -> None:
        """Raises ValueError for a key that would have no effect."""
        backbone = self.backbone or "plain"
        if task == "detector" and backbone == "vgg":
            raise ValueError("the vgg backbone is for lines, not for the detector")
        of_backbone = {
            "channels": backbone == "plain",
            "extra_blocks": backbone == "plain",
            "scale": backbone != "plain",
            "squeeze_excitation": backbone.startswith("mobilenet"),
            "first_stride": backbone not in ("plain", "vgg"),
        }
        for key in self.model_dump(exclude_none=True):
            is_shared = task not in LAYOUT_TASKS and all(key not in own for own in _KEYS_OF_TASK.values())
            if key not in _KEYS_OF_TASK[task] and not is_shared:
                raise ValueError(f"network.{key} does not apply to the {task}")
            if not of_backbone.get(key, True):
                raise ValueError(f"network.{key} does not apply to the {backbone} backbone")
        if self.projection and (self.sequence == "transformer" or (self.layers or 1) < 2):
            raise ValueError("network.projection goes between two or more layers of lstm or gru")
