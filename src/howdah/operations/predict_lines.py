"""What `howdah predict` prints: JSON Lines, or cells with tabs between them."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.core.answer_columns import Column, Labels, Lists, Numbers, answer_columns, answer_table
from howdah.core.drift import Watch
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.corpus.writers import cells
from howdah.corpus.writers.cells import TEXT
from howdah.corpus.writers.lines import json_lines
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.documents.tally import Tally
from howdah.output import UNKNOWN_LABEL, printable


def predict_lines(state: State, corpus: Corpus, wanted: Wanted, as_json: bool, threads: int) -> Iterator[pa.Buffer]:
    """Whole lines in UTF-8, many at a time."""
    names = arrow.array(map(printable, state.labels), TEXT)
    watch = Watch(state)

    def lines(batch: Batch, answers: Predictions) -> pa.Buffer:
        if as_json:
            return json_lines(answer_table(batch.ids, answers, wanted, ".jsonl"))
        shown = _cells(answer_columns(answers, wanted, nested=False), wanted, names)
        row = cells.joined(cells.as_printable(batch.ids), *shown, between="\t", skip_nulls=True)
        return cells.content_of(cells.joined(row, "\n"))

    def watched(batch: Batch, answers: Predictions) -> tuple[pa.Buffer, Tally]:
        return lines(batch, answers), watch.of(batch, answers)

    batches = corpus.batches(state.request(threads, labelled=False, row_ids=True))
    for content, tally in map_answers(state, watched, batches, threads):
        corpus.tally += tally
        yield content


def _cells(columns: dict[str, Column], wanted: Wanted, names: pa.Array) -> Iterator[pa.Array]:
    """A null cell is left out."""
    label, probability = (_spelled(columns.pop(name), names) for name in ("label", "probability"))
    answer = label if "labels" not in columns else _spelled(columns.pop("labels"), names).fill_null("(none)")
    yield pc.if_else(probability.is_valid(), answer, None).fill_null(UNKNOWN_LABEL)
    yield probability.fill_null("")
    for name, column in columns.items():
        if name == "label_probability":
            yield cells.joined(f"{names[wanted.label]}=", _spelled(column, names).fill_null(""))
        elif name.startswith("score_"):
            start = printable(name.removeprefix("score_"))
            yield arrow.array([f"{start}={score:.6g}" for score in column.objects()], TEXT)
        elif name in ("label_1", "probability_1"):  # shown only where the label was held back
            yield pc.if_else(label.is_null(), _spelled(column, names), None)
        else:
            yield _spelled(column, names)


def _spelled(column: Column, names: pa.Array) -> pa.Array:
    """Null for no label, an empty list or no probability."""
    if isinstance(column, Labels):
        return names.take(arrow.array(column.places, mask=column.places < 0))
    if isinstance(column, Lists):
        is_empty = arrow.array(np.diff(column.starts) == 0)
        lists = pa.LargeListArray.from_arrays(column.starts, _spelled(column.items, names), mask=is_empty)
        return pc.binary_join(lists, arrow.scalar(", ", TEXT))
    assert isinstance(column, Numbers)
    thousandths = np.minimum(np.rint(column.values * 1000), 999)  # rounding must not promise certainty
    return _thousandths().take(arrow.array(thousandths.astype(np.int32), mask=column.missing))


@cache
def _thousandths() -> pa.Array:
    return arrow.array([f"0.{number:03}" for number in range(1000)], TEXT)
