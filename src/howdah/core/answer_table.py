"""Predictions as an Arrow table, ready to be written."""

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of
from howdah.core.predictions import Predictions, Wanted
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
            for rank in range(0 if wanted.threshold else 1, best.shape[1]):
                columns[f"label_{rank + 1}"] = labels(best[:, rank], unknown)
                columns[f"probability_{rank + 1}"] = pa.array(chances[:, rank], mask=unknown)
    if wanted.scores and suffix == ".jsonl":
        keys = [name if isinstance(name, str) else json_line(name) for name in answers.names[:-1]]
        columns["scores"] = pa.StructArray.from_arrays(list(answers.scores.T), keys)
    elif wanted.scores:
        columns |= {f"score_{name}": scores for name, scores in zip(answers.names, answers.scores.T, strict=False)}
    return pa.table(columns)
