"""Saving and loading: a `State` as the plain arrays and JSON that storage/ takes, and back."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, get_args

import numpy as np

from howdah.arrays import starts_of
from howdah.core.kinds import Kind
from howdah.core.scoring import answer
from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.remembered import ColumnNames, MailReading, Remembered
from howdah.encoder.files import checked_name
from howdah.encoder.finding import EncoderName
from howdah.errors import HowdahError
from howdah.fields import MAIL_FIELDS, Field
from howdah.kernels.entries import ENTRY
from howdah.kernels.texts import Texts
from howdah.learning.channels import CHANNELS
from howdah.learning.features import Features
from howdah.learning.field_tokens import FIELD_TOKENS
from howdah.learning.scorer import Scorer
from howdah.learning.sums import disk
from howdah.learning.sums.arithmetic import positions
from howdah.learning.sums.counts import ANY_LABEL, Counts
from howdah.learning.sums.ledger import ALL_HASHES, Ledger
from howdah.learning.word_vectors import WordVectors
from howdah.limits import MAX_FIELDS
from howdah.operations.store_tuning import tuning_from_plain, tuning_to_plain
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
        "tuning": tuning_to_plain(state.tuning),
        "unrefined": state.unrefined and tuning_to_plain(state.unrefined),
        "columns": state.remembered.columns and _named(state.remembered.columns, schema.COLUMNS),
        "fields": list(map(str, state.features.fields)),
        "mail": state.remembered.mail,
        "ledger": _named(state.ledger, schema.LEDGER),
        "bare_documents": state.counts.bare_documents,
        "estimated_loss": state.estimated_loss,
    }
    arrays = _counts_to_plain(state.counts) | (
        _counts_to_plain(state.counts.fields, "field_") if state.counts.fields else {}
    )
    if state.features.word_vectors:
        arrays |= in_section("word_vectors", vars(state.features.word_vectors))
    arrays |= {f"{channel}_sums.{name}": array for (channel, name), array in state.counts.dense.items()}
    if len(state.ledger.entries) or state.ledger.highest < ALL_HASHES:
        arrays |= in_section("ledger", _ledger_to_plain(state.ledger, state.labels))
    for channel, weights in state.scorer.channels.items():
        if state.kind.is_compact:
            arrays |= in_section(f"packed_{channel}", packing.pack(weights.arrays()))
        else:
            arrays |= in_section(channel, weights.arrays())
    return Stored(description, arrays)


def _counts_to_plain(counts: Counts, prefix: str = "") -> Arrays:
    total = in_section(f"{prefix}total", vars(counts.total)) if counts.total else {}
    return in_section(f"{prefix}sums", vars(counts)) | total


def _from_plain(stored: Stored) -> State:
    description = stored.description
    kind = Kind(description["kind"])
    features = Features(
        **description["features"] | {"encoder": _encoder_from_plain(description["features"]["encoder"])},
        word_vectors=WordVectors(**arrays) if (arrays := stored.section("word_vectors")) else None,
        fields=tuple(map(Field.named, _strings(description["fields"]))),
    )
    encoder = features.encoder.name if features.encoder else None
    named = () if features.fields == MAIL_FIELDS else tuple(map(str, features.fields))
    given = Settings(
        **description["settings"], tokenizer=features.tokenizer, ngrams=features.ngrams, encoder=encoder, fields=named
    )
    counts = replace(
        _counts_from_plain(stored, features, given.multi_label),
        fields=_counts_from_plain(stored, FIELD_TOKENS, given.multi_label, "field_")
        if stored.section("field_sums")
        else None,
        dense={(own, name): array for own in CHANNELS for name, array in stored.section(f"{own}_sums").items()},
    )
    labels = len(counts.labels)
    loss = description["estimated_loss"]
    flags: dict[str, Any] = {name: bool(value) for name, value in description["ledger"].items()}
    return State(
        kind=kind,
        given=given,
        counts=counts,
        tuning=tuning_from_plain(description["tuning"], labels),
        scorer=_scorer_from_plain(stored, kind),
        ledger=replace(_ledger_from_plain(stored.section("ledger"), counts.labels), **flags),
        unrefined=description["unrefined"] and tuning_from_plain(description["unrefined"], labels),
        remembered=_remembered(description["columns"], description["mail"]),
        estimated_loss=loss and float(loss),
    )


def _remembered(names: Any, mail: Any) -> Remembered:
    if mail not in (None, *get_args(MailReading)):
        raise ValueError("it reads mail in an unknown way")
    columns = names and ColumnNames(_strings(names["texts"]), _strings(names["labels"]), bool(names["required"]))
    return Remembered(columns, mail)


def _strings(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, values))


def _encoder_from_plain(plain: dict[str, Any] | None) -> EncoderName | None:
    if not plain:
        return None
    revision = plain["revision"] and str(plain["revision"])
    files = tuple(map(checked_name, _strings(plain["files"])))
    return EncoderName(
        str(plain["name"]), revision, str(plain["checksum"]), files, plain["probe"] and str(plain["probe"])
    )


def _counts_from_plain(stored: Stored, features: Features, multi_label: bool, prefix: str = "") -> Counts:
    sums: dict[str, Any] = stored.section(f"{prefix}sums")
    total: dict[str, Any] = sums | stored.section(f"{prefix}total")
    return Counts(
        features,
        tuple(stored.description["labels"]),
        **sums,
        total=Counts(features, (ANY_LABEL,), **total) if multi_label else None,
        bare_documents=int(stored.description["bare_documents"]),
    )


def _scorer_from_plain(stored: Stored, kind: Kind) -> Scorer:
    channels = {}
    for name, channel in CHANNELS.items():
        arrays = packing.unpack(stored.section(f"packed_{name}")) if kind.is_compact else stored.section(name)
        if arrays and not kind.is_compact:
            arrays |= {own: stored.arrays[key] for own, key in schema.SHARED.get(name, {}).items()}
        if arrays:
            channels[name] = channel.weights_type.from_arrays(arrays)
    if "words" not in channels:
        raise ValueError("it has no weights")
    return Scorer(channels)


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


def _check(state: State) -> None:
    """What takes no time. The scoring kernel checks each index as it goes, and `Counts.check` the rest when needed."""
    labels = state.labels
    tuning = state.tuning
    trial = answer(state, Texts.from_strings([""]))
    calibration = tuning.calibration
    if not (
        {type(label) for label in labels} in ({str}, {int}, {float}, {bool})
        and trial.probabilities.shape == (1, len(labels)) == (1, len(set(labels)))
        and len(labels) > 1
        and np.isfinite(trial.probabilities).all()
        and tuning.channels == set(state.scorer.channels)
        and (state.features.encoder or not any(weights.uses_encoder for weights in state.scorer.channels.values()))
        and {np.shape(getattr(calibration, name)) for name in ("slope", "base", "narrowest", "widest", "doubt")} == {()}
        and calibration.alone > 0
        and ("fields" not in tuning.channels or 0 < len(state.features.fields) <= MAX_FIELDS)
        and (state.settings.multi_label or not calibration.may_be_none)
        and tuning.thresholds.shape == (len(labels) * state.settings.multi_label,)
    ):
        raise ValueError("its labels do not fit its weights")
