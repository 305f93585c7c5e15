"""Predictions as a file, with a row for each input row."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from howdah.corpus.batch import Batch
from howdah.corpus.writing import TableWriter, with_others
from howdah.kernels.tokenize import Texts
from howdah.model.predictions import Predictions, Wanted

if TYPE_CHECKING:
    from howdah.model.model import Model


def write_answers(model: "Model", batches: Iterable[Batch], writer: TableWriter, wanted: Wanted, threads: int) -> None:
    for batch, answers in model.stream(batches, threads):
        if writer.suffix == ".jsonl":
            writer.write_records(answers.records(batch.ids.to_pylist(), wanted), batch.others)
        else:
            writer.write(answer_table(batch, answers, wanted))
    if not writer.rows:  # the columns, at least
        nothing = pa.array([], pa.large_string())
        writer.write(answer_table(Batch(nothing, ids=nothing), model.answer(Texts.from_strings([])), wanted))


def answer_table(batch: Batch, answers: Predictions, wanted: Wanted) -> pa.Table:
    """The columns id, label and probability; label_2, probability_2 and so on; the scores; the input's own."""
    names, unknown = pa.array(answers.names[:-1].tolist()), ~answers.known
    winners = answers.winners(wanted.threshold)
    columns = {
        "id": batch.ids,
        "label": names.take(pa.array(winners, mask=winners < 0)),
        "probability": pa.array(answers.confidences, mask=unknown),
    }
    if answers.is_multi_label:
        columns["labels"] = pa.array(answers.label_lists(wanted.threshold), pa.list_(names.type))
    if wanted.top:
        best = answers.ranking(wanted.top)
        chances = np.take_along_axis(answers.probabilities, best, axis=1)
        # Below the threshold the label is empty, so the first choice needs a column of its own.
        for rank in range(0 if wanted.threshold else 1, best.shape[1]):
            columns[f"label_{rank + 1}"] = names.take(pa.array(best[:, rank], mask=unknown))
            columns[f"probability_{rank + 1}"] = pa.array(chances[:, rank], mask=unknown)
    if wanted.scores:
        columns |= {f"score_{name}": scores for name, scores in zip(answers.names, answers.scores.T, strict=False)}
    return with_others(pa.table(columns), batch.others)
