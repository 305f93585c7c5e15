"""A model of some of the documents, which can then judge the others."""

from collections.abc import Callable, Iterable

from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.vocabulary import Vocabulary
from howdah.learning.channels import channels_of
from howdah.learning.count.counting import Counted, count, finish_counting
from howdah.learning.fit.tuning import Tuned
from howdah.learning.sums.arithmetic import positions
from howdah.learning.weigh.weighted import WeightedTable

Batches = Callable[[], Iterable[Batch]]


def trained_like(state: State, batches: Batches, threads: int, memory: int) -> State | None:
    """With the tuning of `state`. None if there is too little to learn."""

    def count_pass(idf: Vocabulary | None) -> Counted:
        return count(batches(), state.given, state.features, threads, idf, memory)

    counts = (first := count_pass(None)).counts
    if len(counts.labels) < 2 or not len(counts.hashes):
        return None
    table = WeightedTable(finish_counting(count_pass, first, state.weighting, threads).counts, state.weighting, threads)
    tuning = state.tuning.relabelled(positions(state.labels, counts.labels), len(counts.labels))
    return State.of(Tuned(tuning, channels_of(table, state.given, tuning.channels)), first.ledger)
