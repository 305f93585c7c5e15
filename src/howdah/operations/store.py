"""Saving and loading: a `State` as the plain arrays and JSON that storage/ takes, and back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from howdah.core.kinds import Kind
from howdah.core.scoring import answer
from howdah.core.state import State
from howdah.documents.tally import ColumnNames
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts, directory_of
from howdah.learning.features import Features
from howdah.learning.score.probabilities import Calibration
from howdah.learning.score.recipe import Part, Recipe
from howdah.learning.score.scorer import Scorer
from howdah.learning.sums import disk
from howdah.learning.sums.counts import ANY_LABEL, Counts
from howdah.output import PathLike, replacing
from howdah.settings import Settings
from howdah.storage import container, packing, schema
from howdah.storage.migrations import migrated
from howdah.storage.schema import Stored, in_section


def save(state: State, path: PathLike) -> None:
    with replacing(path) as file:
        file.writelines(encode(state))


def encode(state: State) -> Iterator[bytes | memoryview]:
    for piece in container.encode(_to_plain(state)):
        yield piece
        disk.release_pages()


def decode(content: container.Content, name: str, verify: bool = True) -> State:
    """`name` is for messages."""
    try:
        stored = migrated(container.decode(content, name, verify))
        schema.check(stored)
        state = _from_plain(stored)
        _check(state)
    except HowdahError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise HowdahError(f"The model {name} is damaged: {error}. Restore it from a copy, or train again.") from error
    return state


def _to_plain(state: State) -> Stored:
    description = {
        "kind": state.kind.value,
        "settings": _named(state.given, schema.SETTINGS),
        "features": _named(state.features, schema.FEATURES),
        "labels": state.labels,
        "recipe": _recipe_to_plain(state.recipe),
        "unrefined": state.unrefined and _recipe_to_plain(state.unrefined),
        "columns": state.columns and _named(state.columns, schema.COLUMNS),
    }
    arrays = in_section("sums", vars(state.counts))
    if state.counts.total:
        arrays |= in_section("total", vars(state.counts.total))
    if state.kind.is_compact:
        arrays |= in_section("packed", packing.pack(vars(state.scorer)))
    else:
        arrays |= in_section("scorer", vars(state.scorer))
    return Stored(description, arrays)


def _from_plain(stored: Stored) -> State:
    description = stored.description
    kind, features = Kind(description["kind"]), Features(**description["features"])
    given = Settings(**description["settings"], tokenizer=features.tokenizer, ngrams=features.ngrams)
    sums: dict[str, Any] = stored.section("sums")
    counts = Counts(features, tuple(description["labels"]), **sums)
    if given.multi_label:
        total: dict[str, Any] = {**sums, **stored.section("total")}
        counts = replace(counts, total=Counts(features, (ANY_LABEL,), **total))
    if kind.is_compact:
        arrays = packing.unpack(stored.section("packed"))
        scorer = Scorer(**arrays, directory=directory_of(arrays["hashes"]))
    else:  # it has the rows of the sums
        rows = {name: sums[name] for name in ("hashes", "row_starts", "cell_labels")}
        scorer = Scorer(**rows, **stored.section("scorer"), hash_bits=np.array([64], np.int64))
    unrefined = description["unrefined"] and _recipe_from_plain(description["unrefined"])
    names = description["columns"]
    columns = names and ColumnNames(
        tuple(map(str, names["texts"])), tuple(map(str, names["labels"])), bool(names["required"])
    )
    return State(kind, given, counts, _recipe_from_plain(description["recipe"]), scorer, unrefined, columns)


def _named(value: object, keys: Iterable[str]) -> dict[str, Any]:
    return {key: getattr(value, key) for key in keys}


def _recipe_to_plain(recipe: Recipe) -> dict[str, Any]:
    return _named(recipe, schema.RECIPE) | {
        "parts": [_named(part, schema.PART) for part in recipe.parts],
        "offsets": recipe.offsets.tolist(),
        "calibration": _named(recipe.calibration, schema.CALIBRATION),
        "thresholds": recipe.thresholds.tolist(),
    }


def _recipe_from_plain(plain: dict[str, Any]) -> Recipe:
    converted: dict[str, Any] = {
        "parts": tuple(Part(**part | {"shares": tuple(part["shares"])}) for part in plain["parts"]),
        "offsets": np.array(plain["offsets"], np.float64),
        "calibration": Calibration(**plain["calibration"] | {"slopes": tuple(plain["calibration"]["slopes"])}),
        "thresholds": np.array(plain["thresholds"], np.float64),
    }
    return Recipe(**plain | converted)


def _check(state: State) -> None:
    """What takes no time. The scoring kernel checks each index as it goes, and `Counts.check` the rest when needed."""
    labels, recipe, trial = state.labels, state.recipe, answer(state, Texts.from_strings([""]))
    if not (
        {type(label) for label in labels} in ({str}, {int}, {float}, {bool})
        and trial.probabilities.shape == (1, len(labels)) == (1, len(set(labels)))
        and len(labels) > 1
        and np.isfinite(trial.probabilities).all()
        and recipe.offsets.shape == (1 + state.features.groups, len(labels))
        and recipe.thresholds.shape == (len(labels) * state.settings.multi_label,)
    ):
        raise ValueError("its labels do not fit its weights")
