"""`merge`: adds models up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations

import numpy as np

from howdah.arrays import are_among
from howdah.core.state import State
from howdah.corpus.layout.spelling import similar_pair
from howdah.documents.remembered import Remembered
from howdah.errors import HowdahError, listed
from howdah.kernels.texts import Texts
from howdah.learning.channels.embedding.from_words import hashes_with_vectors
from howdah.learning.fit.carrying import Earlier, refit
from howdah.learning.sums.arithmetic import add
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import add_ledgers
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.word_vectors import WordVectors
from howdah.operations.revise.changes import Revision, check_has_sums
from howdah.settings import Settings, flag

COUNTING_SETTINGS = ("weighting", "ngrams", "tokenizer", "multi_label", "balance")


def merge(states: Sequence[State], threads: int) -> tuple[State, Revision]:
    for state in states:
        check_has_sums(state, "merge")
    _check_count_alike(states)
    counts = add(_under_the_same_features(states))
    for one, other in combinations({state.labels for state in states}, 2):
        if pair := similar_pair(one, other):
            raise HowdahError(
                f"The models spell a label in two ways, {listed(sorted(pair, key=str))}. Use `howdah relabel`."
            )
    given = _most_common_settings(states)
    table = WeightedTable(counts, states[0].weighting, threads)
    tuned = refit([Earlier(state.tuning, state.counts) for state in states if state.given == given], table, given)
    ledger = add_ledgers([state.ledger for state in states])
    _, holders = np.unique(np.concatenate([np.unique(state.ledger.texts) for state in states]), return_counts=True)
    merged = State.of(tuned, ledger, Remembered.agreed(state.remembered for state in states))
    return merged, Revision(shared=int((holders > 1).sum()), unchecked=_incomparable_documents(states))


def _incomparable_documents(states: Sequence[State]) -> int:
    """Format 2 lists texts by another rule, so what it has in common with a later model cannot be seen."""
    by_old_rule = sum(state.counts.documents for state in states if state.ledger.has_token_hashes)
    by_new_rule = sum(state.counts.documents for state in states) - by_old_rule
    return min(by_old_rule, by_new_rule)


def _check_count_alike(states: Sequence[State]) -> None:
    if len({state.features.encoder.is_of_format_2 for state in states if state.features.encoder}) > 1:
        raise HowdahError(
            "The models come from different releases of Howdah, which give the encoder different text. "
            "Train the older one again, or use `howdah update`."
        )
    if len({state.features.encoder and state.features.encoder.checksum for state in states}) > 1:
        raise HowdahError("The models do not have the same --encoder. Train them alike.")
    if len({state.remembered.mail == "raw" for state in states}) > 1:
        raise HowdahError("One model reads mail with its headers, by --format folders, and one not. Train them alike.")
    if len({state.features.fields for state in states}) > 1:
        raise HowdahError("The models do not have the same fields. Train them again with the same --field.")
    for name in COUNTING_SETTINGS:
        first, *others = dict.fromkeys(getattr(state.given, name) for state in states)
        if others:
            raise HowdahError(
                f"The models count differently: {flag(name)} is {first} in one and {others[0]} in another. "
                "Train them alike, or `update` one with the other's documents."
            )


def _under_the_same_features(states: Sequence[State]) -> list[Counts]:
    """A model that was cut in another way can join only if the newest way would have given it the same features."""
    features = max(
        (state.features for state in states), key=lambda own: (own.tables, own.unspaced_ngrams, repr(own.encoder))
    )

    features = features.summed_with(state.features for state in states)
    features = replace(features, word_vectors=_common_word_vectors(states))

    def cuts_alike(counts: Counts) -> bool:
        terms = Texts(counts.term_bytes, counts.term_starts)
        has_unspaced = counts.features.unspaced_ngrams != features.unspaced_ngrams and features.bag().any_unspaced(
            terms
        )
        return not has_unspaced and np.array_equal(features.bag().feature_hashes(terms), counts.hashes)

    if not all(state.features == features or cuts_alike(state.counts) for state in states):
        raise HowdahError(
            "The models cut these texts differently: they come from different releases of Howdah, or differ in "
            "--letters or --algorithm. Train them alike, or use `howdah update`."
        )
    return [state.counts.under(features) for state in states]


def _common_word_vectors(states: Sequence[State]) -> WordVectors | None:
    """A model that has forgotten documents lacks some. That does no harm, unless another's sums hold them."""
    each = [own for state in states if (own := state.features.word_vectors)]
    if not each:
        return None
    hashes = reduce(np.intersect1d, (own.hashes for own in each))
    first, *others = (own.take(own.hashes.searchsorted(hashes)) for own in each)
    if len(each) < len(states) or not len(hashes) or any(own != first for own in others):
        raise HowdahError(
            "The models do not have the same word vectors. Train them with the same --unlabelled, or `update` one "
            "with the other's documents."
        )
    for state, own in zip(states, each, strict=True):
        if are_among(np.setdiff1d(own.hashes, hashes), hashes_with_vectors(state.counts)).any():
            raise HowdahError(
                "One model has forgotten word vectors that another uses. `update` one with the other's documents."
            )
    return first


def _most_common_settings(states: Sequence[State]) -> Settings:
    documents = Counter[Settings]()
    for state in states:
        documents[state.given] += state.counts.documents
    return max(sorted(documents, key=repr), key=documents.__getitem__)
