"""The recipe: one TOML file that says what to train, on what, and for how long."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from glyphline.errors import DataError, first_problem
from glyphline.files import read_text
from glyphline.synth import DEFAULT_ASSETS

TaskName = Literal["detector", "classifier", "recognizer"]


def _beside_recipe(path: Path, info: ValidationInfo) -> Path:
    return (info.context or Path()) / path.expanduser()


RecipePath = Annotated[Path, AfterValidator(_beside_recipe)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Network(_Section):
    """Sizes left out are those of the embedded model."""

    channels: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt] | None = None
    hidden: PositiveInt | None = None
    features: PositiveInt | None = None


class Budget(_Section):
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


class Optimizer(_Section):
    learning_rate: PositiveFloat = 0.003
    weight_decay: NonNegativeFloat = 0.1
    warmup_steps: NonNegativeInt = 100
    decay: Fraction = 0.6  # The last part of the budget, over which the rate falls to zero.


class Synthetic(_Section):
    share: PositiveFloat = 1.0
    assets: RecipePath = DEFAULT_ASSETS
    bundled: bool = False  # The few fonts that come with Glyphline, in place of the assets.
    fonts: list[RecipePath] = []  # With `text`, used in place of the assets.
    text: RecipePath | None = None
    chinese: Fraction = 0.3
    photos: Fraction = 0.1

    @model_validator(mode="after")
    def _fonts_go_with_text(self) -> Self:
        if bool(self.fonts) != bool(self.text):
            raise ValueError("give both fonts and text, or neither")
        return self


class Real(_Section):
    labels: RecipePath
    share: PositiveFloat = 1.0
    hold_back: Annotated[float, Field(ge=0, lt=1)] = 0.05  # For validation.
    case_blind: bool = False  # For labels whose case is not the print's.
    augment: bool = True


class Recipe(_Section):
    task: TaskName
    budget: Budget
    alphabet: Literal["default", "latin", "data"] = "default"
    start_from: RecipePath | None = None
    network: Network = Network()
    optimizer: Optimizer = Optimizer()
    synthetic: Synthetic | None = None
    real: list[Real] = []
    batch_size: PositiveInt = 32
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    workers: NonNegativeInt = 0
    seed: int = 0
    validate_every: PositiveInt = 500
    validation_size: PositiveInt = 500
    save_every: PositiveInt = 100

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.synthetic and not self.real:
            raise ValueError("give a [synthetic] section, a [[real]] one, or both")
        if self.task != "recognizer" and (self.network.hidden or self.network.features):
            raise ValueError("network.hidden and network.features belong to the recognizer")
        return self


def load_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(read_text(path)), context=path.parent)
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{path}: {error}") from error
    except ValidationError as error:
        raise DataError(f"{path}: {first_problem(error)}") from error
