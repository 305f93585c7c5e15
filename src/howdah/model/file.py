"""Which arrays and settings a model file holds. container.py gives the bytes."""

from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts
from howdah.learning.counts import ANY_LABEL, Counts
from howdah.learning.recipe import Recipe
from howdah.learning.scorer import Scorer
from howdah.model import container, packing
from howdah.model.model import Model
from howdah.output import PathLike
from howdah.settings import Settings

TOTAL_ARRAYS = ("label_documents", "row_starts", "cell_labels", "cell_sums", "cell_documents")


def encode(model: Model) -> Iterator[bytes | memoryview]:
    counts = model.counts
    arrays = {name: getattr(counts, name) for name in _array_names(Counts)}
    if counts.total:
        arrays |= {f"total_{name}": getattr(counts.total, name) for name in TOTAL_ARRAYS}
    arrays |= packing.pack(model.scorer) if model.is_compact else vars(model.scorer)
    description = {
        "settings": asdict(model.settings),
        "labels": counts.labels,
        "recipe": model.recipe.describe(),
        "unrefined": model.unrefined and model.unrefined.describe(),
    }
    return container.encode(description, arrays)


def _array_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.name not in ("labels", "total")]


def _decode(description: dict[str, Any], arrays: dict[str, Any]) -> Model:
    settings = Settings(**description["settings"])
    counts = Counts(tuple(description["labels"]), **{name: arrays[name] for name in _array_names(Counts)})
    if settings.multi_label:
        own = {name: arrays[f"total_{name}"] for name in TOTAL_ARRAYS}
        counts = replace(counts, total=replace(counts, labels=(ANY_LABEL,), **own))
    scorer = (
        Scorer(**{name: arrays[name] for name in _array_names(Scorer)})
        if len(counts.hashes)
        else packing.unpack(arrays)
    )
    unrefined = description["unrefined"] and Recipe.from_description(**description["unrefined"])
    return Model(settings, counts, Recipe.from_description(**description["recipe"]), scorer, unrefined)


def load(path: PathLike, *, verify: bool = True) -> Model:
    """Maps a model file into memory. `verify=False` skips the checksum, which reads the whole file once."""
    return from_bytes(container.map_file(path), str(path), verify)


def from_bytes(content: container.Content, name: str, verify: bool = True) -> Model:
    try:
        model = _decode(*container.decode(content, name, verify))
        # This much takes no time. The scoring kernel checks each index as it goes, and `Counts.check` the rest.
        trial = model.answer(Texts.from_strings([""]))
        if trial.probabilities.shape[1] != len(set(model.labels)) or not np.isfinite(trial.probabilities).all():
            raise ValueError("its labels do not fit its weights")
    except HowdahError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise HowdahError(f"The model {name} is damaged: {error}. Restore it from a copy, or train again.") from error
    return model
