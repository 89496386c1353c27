"""The recipe: one TOML file that says what to train, on what, and for how long."""

import logging
import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from glyphline.core.errors import DataError
from glyphline.core.files import read_text
from glyphline.models.manifest import LAYOUT_TASKS
from glyphline.models.store import EMBEDDED
from glyphline.synth import DEFAULT_ASSETS, augmentation
from glyphline.training.design import Design, Section
from glyphline.training.recipe_advice import explained

TaskName = Literal["detector", "classifier", "recognizer", "layout", "table"]

logger = logging.getLogger(__name__)


def _beside_recipe(path: Path, info: ValidationInfo) -> Path:
    return (info.context or Path()) / os.path.expanduser(path)  # noqa: PTH111 (Path's raises for "~typo")


def _embedded_or_path(value: Any, info: ValidationInfo) -> Any:
    is_name = isinstance(value, str) and not _beside_recipe(Path(value), info).exists()
    return EMBEDDED.get(value, value) if is_name else value


def _known_augmentation(name: str) -> str:
    if name not in augmentation.NAMES:
        raise ValueError(f"{name!r} is not one of {', '.join(augmentation.NAMES)}")
    return name


RecipePath = Annotated[Path, AfterValidator(_beside_recipe)]
ModelPath = Annotated[RecipePath, BeforeValidator(_embedded_or_path)]
Fraction = Annotated[float, Field(ge=0, le=1)]
BelowOne = Annotated[float, Field(ge=0, lt=1)]


class Budget(Section):
    """Training ends at whichever limit comes first."""

    steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.steps is None and self.minutes is None:
            raise ValueError("give steps or minutes")
        return self

    def spent(self, step: int, seconds: float) -> float:
        return max(step / self.steps if self.steps else 0, seconds / 60 / self.minutes if self.minutes else 0)


class Optimizer(Section):
    name: Literal["muon", "adam", "adamw", "rmsprop", "sgd"] = "muon"
    learning_rate: PositiveFloat = 0.003
    weight_decay: NonNegativeFloat = 0.1
    momentum: BelowOne = 0.9  # SGD's.
    gradient_clip: PositiveFloat = 5.0
    warmup_steps: NonNegativeInt = 100
    schedule: Literal["linear", "constant", "cosine", "step", "exponential", "plateau"] = "linear"
    decay: Fraction = 0.6  # The last part of the budget, over which the linear schedule falls to zero.
    factor: Annotated[float, Field(gt=0, le=1)] = 0.5  # Of each cut of the last three schedules.
    cuts: PositiveInt = 3  # How many the step and exponential schedules make.
    patience: NonNegativeInt = 2  # Validations without a gain that the plateau schedule sits through.

    @model_validator(mode="before")
    @classmethod
    def _with_its_own_defaults(cls, given: Any) -> Any:
        name = str(given.get("name")) if isinstance(given, dict) else None
        if name not in ("adam", "adamw", "rmsprop", "sgd"):
            return given
        rate, decay = 0.01 if name == "sgd" else 0.001, 0.01 if name == "adamw" else 0.0
        return {"learning_rate": rate, "weight_decay": decay, **given}

    def idle_keys(self) -> list[str]:
        """Those that were given, but that this optimiser and schedule do not use."""
        users = {"momentum": {"sgd"}, "decay": {"linear"}, "patience": {"plateau"}}
        users |= {"cuts": {"step", "exponential"}, "factor": {"step", "exponential", "plateau"}}
        chosen = {self.name, self.schedule}
        return [key for key in users if key in self.model_fields_set and not chosen & users[key]]


class Distillation(Section):
    teacher: ModelPath
    weight: PositiveFloat = 1.0
    # For a recogniser that learns new material: only on the Latin lines that the teacher reads as well.
    where_right: bool = False


class Pact(Section):
    l2: NonNegativeFloat = 0.001  # On the clips.


class Synthetic(Section):
    share: PositiveFloat = 1.0
    assets: RecipePath = DEFAULT_ASSETS
    bundled: bool = False  # The few fonts that come with Glyphline, in place of the assets.
    fonts: Sequence[RecipePath] = ()  # With `text`, used in place of the assets.
    text: RecipePath | None = None
    chinese: Fraction = 0.3
    photos: Fraction = 0.1
    handwriting: Fraction = 0.22  # Of the lines that are not photos. Chinese ones get half.
    language: str | None = None  # One of the Latin-script languages, to get most of the words.
    foreign: Fraction = 0.02  # In scripts that the alphabet lacks, read as U+FFFD.

    @model_validator(mode="after")
    def _fonts_go_with_text(self) -> Self:
        if bool(self.fonts) != bool(self.text):
            raise ValueError("give both fonts and text, or neither")
        return self


class ScriptFolder(Section):
    folder: RecipePath  # With fonts/ and text.txt; and held-out-fonts/ and held-out.txt to validate on.
    share: PositiveFloat = 1.0
    photos: Fraction = 0.1
    unknown: bool = False  # Teach that its letters are read as U+FFFD. Else they join the alphabet.


class Real(Section):
    labels: RecipePath
    share: PositiveFloat = 1.0
    joins_at: BelowOne = 0.0  # The part of the budget that is spent before these are drawn.
    hold_back: BelowOne = 0.05  # For validation.
    case_blind: bool = False  # For labels whose case is not the print's.
    drop_unknown: bool = False  # Teach that characters outside the alphabet are read as nothing.
    augment: bool = True
    signs: Fraction = 0.0  # For the detector: the share of these photos on which drawn signs are hung.


class Recipe(Section):
    task: TaskName
    budget: Budget
    alphabet: Literal["default", "latin", "ascii", "alphanumeric", "reduced", "data"] = "default"
    start_from: ModelPath | None = None
    network: Design = Design()
    optimizer: Optimizer = Optimizer()
    synthetic: Synthetic | None = None
    scripts: Sequence[ScriptFolder] = ()
    real: Sequence[Real] = ()
    unlabelled: Sequence[RecipePath] = ()  # Line images, for self-supervised pre-training.
    augmentations: Sequence[Annotated[str, AfterValidator(_known_augmentation)]] = ()
    curriculum: Fraction = 0.0  # The part of the budget over which lines grow longer and harder.
    hardest: Annotated[float, Field(gt=0, le=1)] = 1.0  # The part of each batch that is learnt from.
    echoes: NonNegativeInt = 0  # How often each line is shown again, which spares the time to draw others.
    freeze_statistics_at: Fraction = 0.8  # The part of the budget after which batch normalisation is fixed.
    dropout: BelowOne = 0.0
    label_smoothing: BelowOne = 0.0
    early_stopping: PositiveInt | None = None  # After this many validations without a gain.
    distillation: Distillation | None = None
    pact: Pact | None = None
    batch_size: PositiveInt = 32
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    gradient_checkpointing: bool = False
    workers: NonNegativeInt = 0
    seed: int = 0
    validate_every: PositiveInt = 500
    validation_size: PositiveInt = 500
    save_every: PositiveInt = 100

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self.network.check(self.task)
        if self.unlabelled:
            if self.task != "recognizer":
                raise ValueError("unlabelled images pre-train a recognizer")
            self._refuse("pre-training", "synthetic", "real", "alphabet", "curriculum", "distillation")
        elif not self.synthetic and not self.real:
            raise ValueError("give a [synthetic] section, a [[real]] one, or both")
        elif not self.synthetic and all(real.joins_at for real in self.real):
            raise ValueError("every source has a joins_at, so there is nothing to begin with")
        if self.scripts and not (self.task in ("recognizer", "classifier") and self.synthetic):
            raise ValueError("[[scripts]] are for a recognizer or a classifier, beside a [synthetic] section")
        if any(real.signs for real in self.real) and not (self.task == "detector" and self.synthetic):
            raise ValueError("real.signs is for a detector, beside a [synthetic] section")
        if self.task == "detector":
            self._refuse("the detector", "augmentations", "curriculum", "hardest", "echoes")
        if self.task in LAYOUT_TASKS:
            self._refuse(f"the {self.task} network", "synthetic", "augmentations", "curriculum", "hardest")
            self._refuse(f"the {self.task} network", "alphabet", "distillation", "pact", "echoes")
        if self.distillation and self.distillation.where_right and self.task != "recognizer":
            raise ValueError(f"distillation.where_right does not apply to the {self.task}")
        if self.pact and not self.start_from:
            raise ValueError("[pact] goes on from a trained network; give start_from")
        return self

    def _refuse(self, user: str, *keys: str) -> None:
        for key in keys:
            if getattr(self, key) not in (Recipe.model_fields[key].default, []):
                raise ValueError(f"{key} does not apply to {user}")


def load_recipe(path: Path) -> Recipe:
    text = read_text(path)
    try:
        return parse_recipe(tomllib.loads(text), path)
    except tomllib.TOMLDecodeError as error:
        has_backslash = re.search(r'"[^"\n]*\\', text)
        advice = "; write a path with / or in 'single quotes'" if has_backslash else ""
        raise DataError(f"{path}: {error}{advice}") from error


def parse_recipe(content: dict[str, Any], path: Path) -> Recipe:
    """`path` is the file that it came from."""
    try:
        recipe = Recipe.model_validate(content, context=path.parent)
    except ValidationError as error:
        raise DataError(f"{path}: {explained(error, Recipe)}") from error
    name, schedule = recipe.optimizer.name, recipe.optimizer.schedule
    for key in recipe.optimizer.idle_keys():
        logger.warning(
            "%s: optimizer.%s has no effect with %s and the %s schedule", path, key, name, schedule
        )
    return recipe
