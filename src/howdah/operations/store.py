"""Saving and loading: a `State` as the plain arrays and JSON that storage/ takes, and back."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from howdah.arrays import starts_of
from howdah.core.kinds import Kind
from howdah.core.scoring import answer
from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.tally import ColumnNames
from howdah.encoder.running import Identity
from howdah.errors import HowdahError
from howdah.kernels.entries import ENTRY
from howdah.kernels.tokenize import Texts, directory_of
from howdah.learning.features import Features, group_count
from howdah.learning.score.experience import Experience
from howdah.learning.score.probabilities import Calibration
from howdah.learning.score.recipe import Part, Recipe
from howdah.learning.score.scorer import Scorer
from howdah.learning.sums import disk
from howdah.learning.sums.arithmetic import positions
from howdah.learning.sums.counts import ANY_LABEL, Counts
from howdah.learning.sums.ledger import ALL_HASHES, Ledger
from howdah.learning.sums.moments import Moments
from howdah.learning.weigh.gaussian import Linear
from howdah.output import PathLike, replacing
from howdah.settings import Settings
from howdah.storage import container, packing, schema
from howdah.storage.migrations import migrated
from howdah.storage.narrowing import narrowed, widened
from howdah.storage.opening import opened
from howdah.storage.schema import Arrays, Stored, in_section


def save(state: State, path: PathLike) -> None:
    with replacing(path) as file:
        file.writelines(encode(state))


def save_to_map(state: State, path: PathLike) -> None:
    """With every array as it is used, so that processes which map the file share all of it."""
    with replacing(path) as file:
        file.writelines(container.encode(_to_plain(state)))


def encode(state: State) -> Iterator[bytes | memoryview]:
    stored = _to_plain(state)
    for piece in container.encode(stored._replace(arrays=narrowed(stored.arrays))):
        yield piece
        disk.release_pages()
    if state.check_file:
        state.check_file()


def load(path: PathLike, verify: bool, mapped: bool | None) -> State:
    content, check_file = opened(path, mapped)
    return replace(decode(content, str(path), verify), name=os.path.basename(path), check_file=check_file)


def decode(content: container.Content, name: str, verify: bool = True) -> State:
    """`name` is for messages."""
    try:
        stored = migrated(container.decode(content, name, verify))
        stored = stored._replace(arrays=widened(stored.arrays))
        schema.check(stored)
        state = _from_plain(stored)
        _check(state)
    except HowdahError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise HowdahError(f"The model {name} is damaged: {error}. Restore it from a copy, or train again.") from error
    return state


def _to_plain(state: State) -> Stored:
    encoder = state.features.encoder
    description = {
        "kind": state.kind.value,
        "settings": _named(state.given, schema.SETTINGS),
        "features": _named(state.features, schema.FEATURES) | {"encoder": encoder and _named(encoder, schema.ENCODER)},
        "labels": state.labels,
        "recipe": _recipe_to_plain(state.recipe),
        "unrefined": state.unrefined and _recipe_to_plain(state.unrefined),
        "columns": state.columns and _named(state.columns, schema.COLUMNS),
        "ledger_is_whole": state.ledger.is_whole,
        "bare_documents": state.counts.bare_documents,
    }
    arrays = in_section("sums", vars(state.counts))
    if state.counts.total:
        arrays |= in_section("total", vars(state.counts.total))
    if state.counts.meaning:
        arrays |= in_section("moments", vars(state.counts.meaning))
    if state.scorer.meaning:
        arrays |= in_section("meaning", state.scorer.meaning._asdict())
    if len(state.ledger.entries) or state.ledger.highest < ALL_HASHES:
        arrays |= in_section("ledger", _ledger_to_plain(state.ledger, state.labels))
    for section, scorer in zip(_scorer_sections(state.kind), (state.scorer, state.scorer.letters), strict=True):
        if scorer:
            arrays |= in_section(section, packing.pack(vars(scorer)) if state.kind.is_compact else vars(scorer))
    return Stored(description, arrays)


def _scorer_sections(kind: Kind) -> tuple[str, str]:
    """That of the words, and that of the letters."""
    return ("packed", "packed_letters") if kind.is_compact else ("scorer", "letters")


def _scorer_from_plain(stored: Stored, kind: Kind) -> Scorer:
    def made(arrays: dict[str, Any]) -> Scorer:
        if kind.is_compact:
            arrays = dict(packing.unpack(arrays))
            return Scorer(**arrays, directory=directory_of(arrays["hashes"]))
        rows: dict[str, Any] = {name: stored.arrays[f"sums.{name}"] for name in ("hashes", "row_starts", "cell_labels")}
        return Scorer(**rows | arrays, hash_bits=np.array([64], np.int64))  # words have the rows of the sums

    words, letters = map(stored.section, _scorer_sections(kind))
    meaning = Linear(**stored.section("meaning")) if stored.section("meaning") else None
    return replace(made(words), letters=made(letters) if letters else None, meaning=meaning)


def _from_plain(stored: Stored) -> State:
    description = stored.description
    named = description["features"]["encoder"]
    encoder = (
        Identity(str(named["name"]), named["revision"] and str(named["revision"]), str(named["checksum"]))
        if named
        else None
    )
    kind, features = Kind(description["kind"]), Features(**description["features"] | {"encoder": encoder})
    given = Settings(**description["settings"], tokenizer=features.tokenizer, ngrams=features.ngrams)
    sums: dict[str, Any] = stored.section("sums")
    counts = Counts(features, tuple(description["labels"]), **sums, bare_documents=int(description["bare_documents"]))
    if encoder:
        given, counts = (
            replace(given, encoder=encoder.name),
            replace(counts, meaning=Moments(**stored.section("moments"))),
        )
    if given.multi_label:
        total: dict[str, Any] = {**sums, **stored.section("total")}
        counts = replace(counts, total=Counts(features, (ANY_LABEL,), **total))
    scorer = _scorer_from_plain(stored, kind)
    unrefined = description["unrefined"] and _recipe_from_plain(description["unrefined"])
    names = description["columns"]
    columns = names and ColumnNames(
        tuple(map(str, names["texts"])), tuple(map(str, names["labels"])), bool(names["required"])
    )
    ledger = replace(
        _ledger_from_plain(stored.section("ledger"), counts.labels), is_whole=bool(description["ledger_is_whole"])
    )
    return State(kind, given, counts, _recipe_from_plain(description["recipe"]), scorer, ledger, unrefined, columns)


def _ledger_to_plain(ledger: Ledger, labels: Sequence[Label]) -> Arrays:
    return {
        "entries": ledger.entries.view(np.uint64).reshape(-1, 2),
        "set_starts": starts_of(np.array(list(map(len, ledger.label_sets)), np.int64)),
        "set_labels": positions(list(chain.from_iterable(ledger.label_sets)), labels).astype(np.uint32),
        "highest": np.array([ledger.highest], np.uint64),
    }


def _ledger_from_plain(arrays: Arrays, labels: Sequence[Label]) -> Ledger:
    if not arrays:
        return Ledger()
    names = [labels[place] for place in arrays["set_labels"].tolist()]
    label_sets = tuple(tuple(names[start:end]) for start, end in pairwise(arrays["set_starts"].tolist()))
    return Ledger(label_sets, arrays["entries"].ravel().view(ENTRY), int(arrays["highest"][0]))


def _named(value: object, keys: Iterable[str]) -> dict[str, Any]:
    return {key: getattr(value, key) for key in keys}


def _recipe_to_plain(recipe: Recipe) -> dict[str, Any]:
    return _named(recipe, schema.RECIPE) | {
        "parts": [_named(part, schema.PART) for part in recipe.parts],
        "offsets": recipe.offsets.tolist(),
        "calibration": _named(recipe.calibration, schema.CALIBRATION),
        "thresholds": recipe.thresholds.tolist(),
        "experience": {name: np.asarray(getattr(recipe.experience, name)).tolist() for name in schema.EXPERIENCE},
    }


def _recipe_from_plain(plain: dict[str, Any]) -> Recipe:
    converted: dict[str, Any] = {
        "parts": tuple(Part(**part | {"shares": tuple(part["shares"])}) for part in plain["parts"]),
        "offsets": np.array(plain["offsets"], np.float64),
        "calibration": Calibration(
            **plain["calibration"] | {name: tuple(plain["calibration"][name]) for name in ("slopes", "unfamiliar")}
        ),
        "meaning": tuple(map(float, plain["meaning"])),
        "thresholds": np.array(plain["thresholds"], np.float64),
        "experience": Experience(**{name: np.array(x, np.float64) for name, x in plain["experience"].items()}),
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
        and recipe.offsets.shape == (1 + group_count(state.features, recipe.has_letters), len(labels))
        and bool(recipe.meaning) == bool(state.scorer.meaning) <= bool(state.features.encoder)
        and recipe.has_letters == bool(state.scorer.letters)
        and {np.shape(getattr(recipe.calibration, name)) for name in ("slope", "base", "narrowest", "widest", "doubt")}
        == {()}
        and recipe.thresholds.shape == (len(labels) * state.settings.multi_label,)
    ):
        raise ValueError("its labels do not fit its weights")
