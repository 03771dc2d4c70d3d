"""A recipe: everything that decides what a training run produces."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from cpqe_hf.errors import InputError

Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderSettings(_Section):
    """A subclass's own fields go into the model's config."""

    encoder: str
    revision: str | None = None
    layers: PositiveInt  # kept, from the bottom
    adapted_layers: PositiveInt  # from the top of those
    adapter_rank: PositiveInt = 16
    window: Annotated[int, Field(ge=16, le=512)] = 256


class EstimatorSettings(EncoderSettings):
    tag_share: Share = 0.85
    span_threshold: Share = 0.3


class TaggerSettings(EncoderSettings):
    language: Literal["zh", "en"]
    reads_following: bool = True
    lstm_size: PositiveInt = 128
    dropout: Share = 0.3


class SplitSettings(_Section):
    train: Annotated[list[Literal["train", "validation"]], Field(min_length=1)] = ["train"]
    validate_on: Literal["validation"] | None = None

    @model_validator(mode="after")
    def _keep_validation_apart(self) -> Self:
        if self.validate_on in self.train:
            raise ValueError("the split to validate on is also trained on")
        return self


class PostEditSettings(SplitSettings):
    rows_per_epoch: PositiveInt | None = None  # all of them, if not given
    synthetic_share: Share = 0.0


class CenterCorpusSettings(SplitSettings):
    unseen_genres: list[str] = []  # kept out of training, and measured apart


class LoopSettings(_Section):
    seed: int = 0
    epochs: PositiveInt
    batch_rows: PositiveInt = 12
    passage_rows: PositiveInt = 4
    learning_rate: PositiveFloat = 5e-4
    warmup_share: Share = 0.06
    weight_decay: Annotated[float, Field(ge=0)] = 0.01
    start_from: str | None = None  # the folder of an earlier stage with the same [model]
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    checkpoint_steps: PositiveInt = 25


class QualityRecipe(_Section):
    task: Literal["quality"] = "quality"
    model: EstimatorSettings
    corpora: Annotated[dict[str, PostEditSettings], Field(min_length=1)]
    training: LoopSettings


class CenterRecipe(_Section):
    task: Literal["centers"]
    model: TaggerSettings
    corpus: CenterCorpusSettings
    training: LoopSettings


Recipe = QualityRecipe | CenterRecipe


def read_recipe(path: Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a TOML recipe. Each override is a line of TOML, such as `model.layers=6`."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(str(error.strerror), path) from error
    except ValueError as error:
        raise InputError(f"not a TOML recipe: {error}", path) from error
    for override in overrides:
        try:
            _update(settings, tomllib.loads(override))
        except ValueError as error:
            raise InputError(f"--set {override} is not a line of TOML: {error}") from error
    try:
        kind = CenterRecipe if settings.get("task") == "centers" else QualityRecipe
        return kind.model_validate(settings)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InputError("; ".join(faults), path) from error


def _update(settings: dict[str, Any], changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(settings.get(key), dict):
            _update(settings[key], value)
        else:
            settings[key] = value
