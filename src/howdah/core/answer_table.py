"""Predictions as an Arrow table that is ready to be written, or as objects."""

from typing import Any

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of
from howdah.core.predictions import Predictions
from howdah.core.wanted import Wanted
from howdah.output import json_line


def answer_table(ids: pa.Array, answers: Predictions, wanted: Wanted, suffix: str = ".parquet") -> pa.Table:
    """The columns id, label and probability, and what else is wanted: nested for JSON Lines, and else flat."""
    names, unknown = pa.array(answers.names[:-1].tolist()), ~answers.known

    def labels(places: Array, missing: Array | None = None) -> pa.Array:
        indices = pa.array(places, mask=missing)
        # A text format spells each label once. Parquet keeps the plain type.
        return (
            names.take(indices)
            if suffix == ".parquet" or len(names) > len(places)
            else pa.DictionaryArray.from_arrays(indices, names)
        )

    winners = answers.winners(wanted.threshold)
    columns = {
        "id": ids,
        "label": labels(winners, winners < 0),
        "probability": pa.array(answers.confidences, mask=unknown),
    }
    if wanted.label is not None:
        columns["label_probability"] = pa.array(answers.probability_of(wanted.label), mask=unknown)
    if answers.is_multi_label:
        starts, places = answers.label_places(wanted.threshold)
        columns["labels"] = pa.ListArray.from_arrays(starts.astype(np.int32), labels(places))
    if wanted.top:
        best = answers.ranking(wanted.top)
        chances = answers.probabilities_of(best)
        if suffix == ".jsonl":
            pairs = [labels(best[~unknown].ravel()), pa.array(chances[~unknown].ravel())]
            starts = starts_of(~unknown * best.shape[1]).astype(np.int32)
            columns["top"] = pa.ListArray.from_arrays(
                starts, pa.StructArray.from_arrays(pairs, ["label", "probability"])
            )
        else:  # below the threshold the label is empty, so the first choice needs a column of its own
            for rank in range(1 if wanted.threshold is None else 0, best.shape[1]):
                columns[f"label_{rank + 1}"] = labels(best[:, rank], unknown)
                columns[f"probability_{rank + 1}"] = pa.array(chances[:, rank], mask=unknown)
    if wanted.scores and suffix == ".jsonl":
        keys = [name if isinstance(name, str) else json_line(name) for name in answers.names[:-1]]
        columns["scores"] = pa.StructArray.from_arrays(list(answers.scores.T), keys)
    elif wanted.scores:
        columns |= {f"score_{name}": scores for name, scores in zip(answers.names, answers.scores.T, strict=False)}
    return pa.table(columns)


def answer_records(ids: list[Any], answers: Predictions, wanted: Wanted) -> list[dict[str, Any]]:
    """The objects that `howdah predict --json` prints."""
    confidences = np.where(answers.known, answers.confidences.astype(object), None)  # type: ignore[call-overload]
    rows = zip(ids, answers.labels(wanted.threshold), confidences, strict=True)
    records = [{"id": id, "label": label, "probability": probability} for id, label, probability in rows]
    if wanted.label is not None:
        for record, chance, known in zip(
            records, answers.probability_of(wanted.label).tolist(), answers.known, strict=True
        ):
            record["label_probability"] = chance if known else None
    if answers.is_multi_label:
        for record, labels in zip(records, answers.label_lists(wanted.threshold), strict=True):
            record["labels"] = labels
    if wanted.top:
        best = answers.ranking(wanted.top)
        chances = answers.probabilities_of(best).tolist()
        for record, names, values, known in zip(records, answers.names[best], chances, answers.known, strict=True):
            pairs = zip(names, values, strict=True) if known else ()
            record["top"] = [{"label": name, "probability": value} for name, value in pairs]
    if wanted.scores:
        for record, scores in zip(records, answers.scores.tolist(), strict=True):
            record["scores"] = dict(zip(answers.names[:-1], scores, strict=True))
    return records
