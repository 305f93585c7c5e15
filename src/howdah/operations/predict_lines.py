"""What `howdah predict` prints: JSON Lines, or cells with tabs between them."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import Array
from howdah.core.answer_table import answer_table
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.corpus.writers import cells, encoding
from howdah.corpus.writers.cells import TEXT
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.output import UNKNOWN_LABEL, printable


def predict_lines(state: State, corpus: Corpus, wanted: Wanted, as_json: bool, threads: int) -> Iterator[pa.Buffer]:
    """Whole lines in UTF-8, many at a time."""
    names = pa.array([*map(printable, state.labels), UNKNOWN_LABEL], TEXT)

    def lines(batch: Batch, answers: Predictions) -> pa.Buffer:
        if as_json:
            return encoding.json_lines(answer_table(batch.ids, answers, wanted, ".jsonl"))
        row = cells.joined(
            cells.as_printable(batch.ids), *_cells(answers, wanted, names), between="\t", skip_nulls=True
        )
        return cells.content_of(cells.joined(row, "\n"))

    return map_answers(state, lines, corpus.batches(state.request(threads, labelled=False, row_ids=True)), threads)


def _cells(answers: Predictions, wanted: Wanted, names: pa.Array) -> Iterator[pa.Array]:
    """A null cell is left out."""
    winners, unknown = answers.winners(wanted.threshold), ~answers.known
    labels = names.take(winners % len(names))
    if answers.is_multi_label:
        starts, places = answers.label_places(wanted.threshold)
        lists = pc.binary_join(pa.LargeListArray.from_arrays(starts, names.take(places)), pa.scalar(", ", TEXT))
        labels = pc.if_else(unknown, labels, pc.if_else(np.diff(starts) > 0, lists, "(none)"))
    yield labels
    yield _rounded(answers.confidences, unknown).fill_null("")
    if wanted.label is not None:
        chances = _rounded(answers.probability_of(wanted.label), unknown).fill_null("")
        yield cells.joined(f"{names[wanted.label]}=", chances)
    if wanted.top:
        best = answers.ranking(wanted.top)
        for rank, (places, chances) in enumerate(zip(best.T, answers.probabilities_of(best).T, strict=True)):
            left_out = unknown | (winners >= 0) & (rank == 0)
            yield from (names.take(pa.array(places, mask=left_out)), _rounded(chances, left_out))
    for name, scores in zip(names.to_pylist(), answers.scores.T, strict=False) if wanted.scores else ():
        yield pa.array([f"{name}={score:.6g}" for score in scores.tolist()], TEXT)


@cache
def _thousandths() -> pa.Array:
    return pa.array([f"0.{number:03}" for number in range(1000)], TEXT)  # rounding must not promise certainty


def _rounded(probabilities: Array, missing: Array) -> pa.Array:
    return _thousandths().take(pa.array(np.minimum(np.rint(probabilities * 1000), 999).astype(np.int32), mask=missing))
