"""Update, forget and merge: arithmetic on the sums, whose cost follows the change and the model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

import pyarrow as pa

from howdah.core.kinds import Operation
from howdah.core.state import State
from howdah.corpus.layout.spelling import similar_pair
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus
from howdah.documents.labels import as_text
from howdah.documents.tally import ColumnNames
from howdah.errors import HowdahError, listed, quoted
from howdah.learning.count.counting import count
from howdah.learning.count.sample import Sample
from howdah.learning.sums import arithmetic
from howdah.learning.sums.counts import Counts
from howdah.learning.tune.combining import carried_over, merged
from howdah.learning.tune.retuning import retune
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import flag

COUNTING_SETTINGS = ("weighting", "ngrams", "tokenizer", "multi_label")


def update(state: State, corpus: Corpus, threads: int) -> State:
    change, sample = _count(state, corpus, threads)
    table = _table(state, arithmetic.add([state.counts, change]), threads)
    recipe = retune(sample, change, state.table(), table, state.given, state.recipe)
    recipe = recipe or carried_over(state.recipe, state.labels, table.counts.labels)
    return State.of(table, state.given, recipe, state.columns)


def forget(state: State, corpus: Corpus, threads: int) -> State:
    counts = arithmetic.subtract(state.counts, _count(state, corpus, threads)[0])
    if len(counts.labels) < 2 or not len(counts.hashes):
        raise HowdahError("That would leave fewer than two labels, or no words. Delete the model instead.")
    recipe = carried_over(state.recipe, state.counts.labels, counts.labels)
    return State.of(_table(state, counts, threads), state.given, recipe, state.columns)


def merge(states: Sequence[State], threads: int) -> State:
    for state in states:
        _check_has_sums(state)
    for name in COUNTING_SETTINGS:
        first, *others = dict.fromkeys(getattr(state.given, name) for state in states)
        if others:
            raise HowdahError(
                f"The models count differently: {flag(name)} is {first} in one and {others[0]} in another."
            )
    counts = arithmetic.add([state.counts for state in states])
    for one, other in combinations({state.counts.labels for state in states}, 2):
        if pair := similar_pair(one, other):
            raise HowdahError(
                f"The models spell a label in two ways, {listed(sorted(pair, key=str))}. Train one of them again."
            )
    settings, recipe = merged([(state.given, state.recipe, state.counts) for state in states], counts.labels)
    columns = ColumnNames.agreed(state.columns for state in states)
    return State.of(_table(states[0], counts, threads), settings, recipe, columns)


def _check_has_sums(state: State) -> None:
    state.kind.require(Operation.REVISE)
    state.counts.check()


def _table(state: State, counts: Counts, threads: int) -> WeightedTable:
    return WeightedTable(counts, state.weighting, threads)


def _count(state: State, corpus: Corpus, threads: int) -> tuple[Counts, Sample]:
    _check_has_sums(state)
    batches = corpus.batches(state.request(threads, labelled=True, row_ids=False))
    if corpus.labels_are_text and not isinstance(state.labels[0], str):
        batches = _typed(batches, state.labels)
    counts, sample = count(batches, state.given, state.features, threads)
    if not counts.labels:
        raise corpus.no_documents()
    return counts.pruned(1, 1), sample


def _typed(batches: Iterator[Batch], known: Sequence[Label]) -> Iterator[Batch]:
    """Gives the labels from a file the type of the model's."""
    kind = type(known[0])

    def typed(text: str) -> Label:
        with suppress(ValueError):
            if as_text(label := text == "true" if kind is bool else kind(text)) == text:
                return label
        raise HowdahError(
            f"The model's labels are like {known[0]!r}, and {quoted(text)} is not. Write it that way, or train again."
        )

    for batch in batches:
        yield batch.with_each_label(pa.array(list(map(typed, batch.each_label.to_pylist()))))
