"""Which arrays and settings a model file holds. container.py gives the bytes."""

from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from howdah.corpus.batch import ColumnNames
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts
from howdah.learning.count import disk
from howdah.learning.count.counts import ANY_LABEL, ARRAYS, Counts
from howdah.learning.scorer import Scorer
from howdah.learning.tune.recipe import Recipe
from howdah.model import container, packing
from howdah.model.model import Model
from howdah.output import PathLike
from howdah.settings import Settings

TOTAL_ARRAYS = ("label_documents", "row_starts", "cell_labels", "cell_sums", "cell_documents")


def encode(model: Model) -> Iterator[bytes | memoryview]:
    counts = model.counts
    arrays = {name: getattr(counts, name) for name in ARRAYS}
    if counts.total:
        arrays |= {f"total_{name}": getattr(counts.total, name) for name in TOTAL_ARRAYS}
    arrays |= packing.pack(model.scorer) if model.is_compact else vars(model.scorer)
    description = {
        "settings": asdict(model.settings),
        "labels": counts.labels,
        "recipe": model.recipe.describe(),
        "unrefined": model.unrefined and model.unrefined.describe(),
    }
    if model.columns:
        description["columns"] = asdict(model.columns)
    for piece in container.encode(description, arrays):
        yield piece
        disk.release_pages()


def _decode(description: dict[str, Any], arrays: dict[str, Any]) -> Model:
    settings = Settings(**description["settings"])
    counts = Counts(tuple(description["labels"]), **{name: arrays[name] for name in ARRAYS})
    if settings.multi_label:
        own = {name: arrays[f"total_{name}"] for name in TOTAL_ARRAYS}
        counts = replace(counts, total=replace(counts, labels=(ANY_LABEL,), **own))
    scorer = (
        Scorer(**{field.name: arrays[field.name] for field in fields(Scorer)})
        if len(counts.hashes)
        else packing.unpack(arrays)
    )
    unrefined = description["unrefined"] and Recipe.from_description(**description["unrefined"])
    names = description.get("columns")
    columns = ColumnNames(tuple(map(str, names["texts"])), str(names["label"])) if names else None
    return Model(settings, counts, Recipe.from_description(**description["recipe"]), scorer, unrefined, columns)


def load(path: PathLike, *, verify: bool = True) -> Model:
    """Maps a model file into memory. `verify=False` skips the checksum, which reads the whole file once."""
    return from_bytes(container.map_file(path), str(path), verify)


def from_bytes(content: container.Content, name: str, verify: bool = True) -> Model:
    try:
        model = _decode(*container.decode(content, name, verify))
        _check(model)
    except HowdahError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise HowdahError(f"The model {name} is damaged: {error}. Restore it from a copy, or train again.") from error
    return model


def _check(model: Model) -> None:
    """What takes no time. The scoring kernel checks each index as it goes, and `Counts.check` the rest when needed."""
    labels, recipe, trial = model.labels, model.recipe, model.answer(Texts.from_strings([""]))
    if not (
        {type(label) for label in labels} in ({str}, {int}, {float}, {bool})
        and trial.probabilities.shape == (1, len(labels)) == (1, len(set(labels)))
        and len(labels) > 1
        and np.isfinite(trial.probabilities).all()
        and recipe.offsets.shape == (1 + model.settings.ngrams, len(labels))
        and recipe.thresholds.shape == (len(labels) * model.settings.multi_label,)
    ):
        raise ValueError("its labels do not fit its weights")
