"""Scoring with a model, for a few texts or for a stream of any length."""

from collections.abc import Iterable, Iterator

from howdah.core.kinds import Operation
from howdah.core.predictions import Predictions, Wanted
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.tokenize import Texts
from howdah.parallel import map_in_threads

SCORES_AT_ONCE = 1 << 20


def answer(state: State, texts: Texts) -> Predictions:
    return Predictions(state.names, *state.kernel.score(texts), state.recipe)


def answer_batches(state: State, batches: Iterable[Batch], threads: int) -> Iterator[tuple[Batch, Predictions]]:
    """Each batch with its answers, in order, in bounded memory."""
    rows = max(SCORES_AT_ONCE // len(state.labels), 1)
    pieces = (piece for batch in batches for piece in batch.pieces(rows))
    return map_in_threads(lambda batch: (batch, answer(state, Texts.from_arrow(batch.texts))), pieces, threads)


def checked(state: State, wanted: Wanted) -> Wanted:
    if wanted.threshold:
        state.kind.require(Operation.THRESHOLD)
    return wanted
