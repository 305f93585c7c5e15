"""Which arrays and settings a model file holds. container.py gives the bytes."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts
from howdah.learning.counts import Counts
from howdah.learning.recipe import Recipe
from howdah.learning.scorer import Scorer
from howdah.model import container
from howdah.model.model import Model
from howdah.output import PathLike
from howdah.settings import Settings


def encode(model: Model) -> Iterator[bytes | memoryview]:
    arrays = {**vars(model.counts), **vars(model.scorer)}
    description = {
        "settings": asdict(model.settings),
        "labels": arrays.pop("labels"),
        "recipe": model.recipe.describe(),
    }
    return container.encode(description, arrays)


def load(path: PathLike, *, verify: bool = True) -> Model:
    """Maps a model file into memory. `verify=False` skips the checksum, which reads the whole file once."""
    return from_bytes(container.map_file(path), str(path), verify)


def from_bytes(content: container.Content, name: str, verify: bool = True) -> Model:
    try:
        description, arrays = container.decode(content, name, verify)
        parts: dict[str, Any] = {**arrays, "labels": tuple(description["labels"])}
        model = Model(
            Settings(**description["settings"]),
            Counts(**{field.name: parts[field.name] for field in fields(Counts)}),
            Recipe.from_description(**description["recipe"]),
            Scorer(**{field.name: parts[field.name] for field in fields(Scorer)}),
        )
        # This much takes no time. The scoring kernel checks each index as it goes, and `Counts.check` the rest.
        trial = model.answer(Texts.from_strings([""]))
        if trial.probabilities.shape[1] != len(set(model.labels)) or not np.isfinite(trial.probabilities).all():
            raise ValueError("its labels do not fit its weights")
    except HowdahError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise HowdahError(f"The model {name} is damaged: {error}. Restore it from a copy, or train again.") from error
    return model
