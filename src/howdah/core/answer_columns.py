"""What a row of answers holds. Files, the terminal, the server and Spark all take their rows from here."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, starts_of
from howdah.core.predictions import Predictions
from howdah.core.wanted import Wanted
from howdah.documents.batch import Label
from howdah.output import json_line


class Numbers(NamedTuple):
    values: Array
    missing: Array | None = None

    def to_arrow(self, is_for_text: bool) -> pa.Array:
        return arrow.array(self.values, mask=self.missing)

    def objects(self) -> list[Any]:
        values: list[Any] = self.values.tolist()
        for row in () if self.missing is None else self.missing.nonzero()[0].tolist():
            values[row] = None
        return values


class Labels(NamedTuple):
    places: Array  # -1 for none
    names: Array  # the labels as objects, and then None

    def to_arrow(self, is_for_text: bool) -> pa.Array:
        """For a text format it is a dictionary, so that each label is spelled once."""
        names = arrow.array(self.names[:-1].tolist())
        places = arrow.array(self.places, mask=self.places < 0)
        if is_for_text and len(names) <= len(places):
            return pa.DictionaryArray.from_arrays(places, names)
        return names.take(places)

    def objects(self) -> list[Any]:
        labels: list[Any] = self.names[self.places].tolist()
        return labels


class Lists(NamedTuple):
    starts: Array
    items: "Column"

    def to_arrow(self, is_for_text: bool) -> pa.Array:
        return pa.ListArray.from_arrays(self.starts.astype(np.int32), self.items.to_arrow(is_for_text))

    def objects(self) -> list[Any]:
        items = self.items.objects()
        return [items[start:end] for start, end in pairwise(self.starts.tolist())]


class Records(NamedTuple):
    columns: dict[Label, "Column"]

    def to_arrow(self, is_for_text: bool) -> pa.Array:
        keys = [key if isinstance(key, str) else json_line(key) for key in self.columns]
        return pa.StructArray.from_arrays([column.to_arrow(is_for_text) for column in self.columns.values()], keys)

    def objects(self) -> list[Any]:
        rows = zip(*(column.objects() for column in self.columns.values()), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in rows]


Column = Numbers | Labels | Lists | Records


def answer_columns(answers: Predictions, wanted: Wanted, nested: bool) -> dict[str, Column]:
    """The label, its probability, and what else is wanted: `nested` as in JSON, or else with a cell for each value."""
    unknown = ~answers.known
    columns: dict[str, Column] = {
        "label": Labels(answers.winners(wanted.threshold), answers.names),
        "probability": Numbers(answers.confidences, unknown),
    }
    if wanted.label is not None:
        columns["label_probability"] = Numbers(answers.probability_of(wanted.label), unknown)
    if answers.is_multi_label:
        starts, places = answers.label_places(wanted.threshold)
        columns["labels"] = Lists(starts, Labels(places, answers.names))
    if wanted.top:
        columns |= _top(answers, wanted, wanted.top, nested)
    if wanted.scores:
        scores: dict[Label, Column] = dict(zip(answers.names, map(Numbers, answers.scores.T), strict=False))
        columns |= {"scores": Records(scores)} if nested else {f"score_{name}": own for name, own in scores.items()}
    return columns


def _top(answers: Predictions, wanted: Wanted, top: int, nested: bool) -> dict[str, Column]:
    best = answers.ranking(top)
    known = answers.known
    chances = answers.probabilities_of(best)
    if nested:
        labels = Labels(best[known].ravel(), answers.names)
        probabilities = Numbers(chances[known].ravel())
        pairs = Records({"label": labels, "probability": probabilities})
        return {"top": Lists(starts_of(known * best.shape[1]), pairs)}
    # Where the label may be held back, the first choice needs a column of its own.
    may_be_held_back = wanted.threshold is not None or answers.tuning.calibration.may_be_none
    columns: dict[str, Column] = {}
    for rank in range(0 if may_be_held_back else 1, best.shape[1]):
        columns[f"label_{rank + 1}"] = Labels(np.where(known, best[:, rank], -1), answers.names)
        columns[f"probability_{rank + 1}"] = Numbers(chances[:, rank], ~known)
    return columns


def answer_table(ids: pa.Array, answers: Predictions, wanted: Wanted, suffix: str) -> pa.Table:
    """As it is written to a file with this ending."""
    columns = answer_columns(answers, wanted, nested=suffix == ".jsonl")
    is_for_text = suffix != ".parquet"
    return pa.table({"id": ids} | {name: column.to_arrow(is_for_text) for name, column in columns.items()})


def answer_records(ids: list[Any], answers: Predictions, wanted: Wanted) -> list[dict[str, Any]]:
    """The objects that `howdah predict --json` prints."""
    records: list[dict[str, Any]] = [{"id": id} for id in ids]
    for name, column in answer_columns(answers, wanted, nested=True).items():
        for record, value in zip(records, column.objects(), strict=True):
            record[name] = value
    return records
