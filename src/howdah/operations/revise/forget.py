"""`forget`: takes documents out of a model again."""

from dataclasses import replace

import numpy as np

from howdah.arrays import are_among
from howdah.core.state import State
from howdah.documents.corpus import Corpus
from howdah.documents.spool import rereadable
from howdah.errors import HowdahError, listed, quoted
from howdah.learning.channels.embedding.from_words import WordEmbedding, hashes_with_vectors
from howdah.learning.fit.carrying import Earlier, refit
from howdah.learning.sums.arithmetic import subtract
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import MOST_TEXTS, add_ledgers
from howdah.learning.weigh.weighted import WeightedTable
from howdah.operations.revise.changes import Change, Comparison, check_has_sums


def forget(state: State, corpus: Corpus, threads: int, unchecked: bool) -> State:
    """With `unchecked`, a document that the ledger cannot tell of is taken out if the sums allow it."""
    check_has_sums(state, "forget")
    with rereadable(corpus) as corpus:
        change = Change(state, corpus, threads)
        comparison = change.compared()
        _check_was_learned(comparison, change, unchecked)
        counts = subtract(state.counts, change.counted().counts)
    if len(counts.labels) < 2 or not len(counts.hashes):
        raise HowdahError("That would leave fewer than two labels, or no words. Delete the model instead.")
    listed_copies = comparison.plan(np.minimum(comparison.incoming, comparison.learned))
    ledger = add_ledgers([comparison.ledger, listed_copies.negated()])
    if not {label for labels in ledger.label_sets for label in labels} <= set(counts.labels):
        raise HowdahError(
            "The model never learned some of these documents: they would use up a label. Nothing was changed."
        )
    counts = _without_lost_vectors(counts, state.counts)
    table = WeightedTable(counts, state.weighting, threads)
    earlier = Earlier(state.tuning, state.counts, withdrawn=state.counts.documents - counts.documents)
    return State.of(refit([earlier], table, state.given), ledger, state.remembered)


def _without_lost_vectors(counts: Counts, before: Counts) -> Counts:
    """A vector would show that its word had been met. The sums of other documents hold none of these."""
    if not (word_vectors := counts.features.word_vectors):
        return counts
    is_lost = are_among(word_vectors.hashes, hashes_with_vectors(before))
    is_lost &= ~are_among(word_vectors.hashes, hashes_with_vectors(counts))
    if is_lost.all():
        dense = {key: sums for key, sums in counts.dense.items() if key[0] != WordEmbedding.name}
        return replace(counts, dense=dense).under(replace(counts.features, word_vectors=None))
    return counts.under(replace(counts.features, word_vectors=word_vectors.take(np.flatnonzero(~is_lost))))


def _check_was_learned(comparison: Comparison, change: Change, unchecked: bool) -> None:
    ledger, label_sets, entries, given, held, _ = comparison
    missing = np.maximum(given - held, 0)
    can_tell = ledger.can_tell(entries["text"])
    if (missing * can_tell).any():
        first = np.flatnonzero(missing * can_tell)[0]
        text = entries["text"][first]
        labels = label_sets[entries["labels"][first]]
        others = [label_sets[own] for own in entries["labels"][(entries["text"] == text) & (held > 0)]]
        has = (
            f" It has that text only {'less often' if labels in others else f'under {listed(others[0])}'}."
            if others
            else ""
        )
        raise HowdahError(
            f"The model never learned {int((missing * can_tell).sum()):,} of these documents, or has forgotten them, "
            f"such as {quoted(change.find(text))} under {listed(labels) or 'no label'}.{has} Nothing was changed. "
            "Give each with the whole text and the label that it was learned with."
        )
    if missing.any() and not unchecked:
        raise HowdahError(
            f"The model cannot tell whether it has learned {int(missing.sum()):,} of these documents: it comes from "
            f"format 1, or has fractional weights, or over {MOST_TEXTS:,} texts. Nothing was changed. "
            "If you are sure that it has, give --unchecked."
        )
