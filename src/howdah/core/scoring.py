"""Scoring with a model, for a few texts or for a stream of any length."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np
import pyarrow as pa

from howdah.core.predictions import Predictions
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.field_tokens import text_sizes
from howdah.kernels.texts import Texts
from howdah.learning.overlap import Overlap
from howdah.parallel import map_in_threads

SCORES_AT_ONCE = 1 << 19
SAMPLE_ROWS_AT_ONCE = 500


def prepared(state: State, texts: Texts) -> Texts:
    """As the model learned them. Only one from Mahout needs that."""
    if state.features.analyzer is None:
        return texts
    from howdah.learning.analyzers import ANALYZERS

    return Texts.from_strings(" ".join(ANALYZERS[state.features.analyzer](text)) for text in texts.strings())


def answer(state: State, texts: Texts) -> Predictions:
    texts = prepared(state, texts)
    if state.check_file:  # before, so as to read no page that is gone; and after, so as to give no wrong answer
        state.check_file()
    scores, overlap = state.scoring.score(texts)
    if state.check_file:
        state.check_file()
    if not state.features.fields:
        return Predictions(state.names, scores, overlap, state.tuning)
    is_alone = text_sizes(texts)[1] == 0
    overlap = state.tuning.calibration.minding_texts_alone(overlap, is_alone)
    return Predictions(state.names, scores, overlap, state.tuning, is_alone)


Result = TypeVar("Result")


def map_answers(
    state: State, work: Callable[[Batch, Predictions], Result], batches: Iterable[Batch], threads: int
) -> Iterator[Result]:
    """Calls `work` with each batch and its answers, on the threads that score. In order, and in bounded memory."""
    rows = state.features.batch_rows or max(SCORES_AT_ONCE // len(state.labels), 1)
    pieces = (piece for batch in batches for piece in batch.pieces(rows))
    return map_in_threads(lambda batch: work(batch, answer(state, Texts.from_arrow(batch.texts))), pieces, threads)


def answer_batches(state: State, batches: Iterable[Batch], threads: int) -> Iterator[tuple[Batch, Predictions]]:
    return map_answers(state, lambda batch, answers: (batch, answers), batches, threads)


def answer_all(state: State, texts: pa.Array, threads: int) -> Predictions:
    """For a sample that is not empty, and whose scores fit in memory."""
    parts = [answers for _, answers in answer_batches(state, Batch(texts).pieces(SAMPLE_ROWS_AT_ONCE), threads)]
    scores = np.concatenate([own.scores for own in parts])
    overlap = Overlap.joined(own.overlap for own in parts)
    return Predictions(state.names, scores, overlap, state.tuning)
