"""Hands the weights of words to the native code."""

from collections import Counter
from functools import partial
from math import inf
from threading import Lock

import numpy as np

from howdah.arrays import Array
from howdah.kernels.bag import Bag
from howdah.kernels.score import Kernel, Linear
from howdah.kernels.slots import Slots
from howdah.kernels.texts import Texts
from howdah.learning.channels.channel import Reading, Scoring, Signs
from howdah.learning.channels.sparse.weights import SparseWeights
from howdah.learning.overlap import Overlap
from howdah.learning.phrases import phrases_of
from howdah.resources import available_memory

BYTES_BEFORE_INDEX = 1  # of text scored, for each feature of the model. By then, more is likely to come.
LARGEST_INDEX = 1 / 8  # of the memory
# Processes that map one file cannot share an index.
LARGEST_INDEX_IF_SHARED = 256 << 20
LARGE_BATCH = 1 << 16


class WordWeights(SparseWeights):
    def scoring(self, reading: Reading, earlier: Scoring | None) -> "WordScoring":
        return WordScoring(self, reading)


class WordScoring(Scoring):
    def __init__(self, weights: SparseWeights, reading: Reading, inner: SparseWeights | None = None) -> None:
        """`inner` are the weights of features inside words. The kernel adds their scores in the same pass."""
        self.weights = weights
        self.reading = reading
        weighting = reading.weighting
        self.slots = [Slots(own, own.vocabulary()) for own in (weights, inner) if own]
        unknown = weighting.scores_unknown_words, weighting.unknown_idf(reading.documents)
        words = Linear(weights, self.slots[0], weighting.query.length == "values", *unknown)
        unscaled = weighting.query._replace(length="none")  # the kernel applies the idf and the length itself
        letters = Linear(inner, self.slots[1], False, *unknown) if inner else None
        self.kernel = Kernel(partial(reading.features.bag, unscaled), words, letters)
        self._bytes_left = inf if reading.is_for_one_batch else BYTES_BEFORE_INDEX * len(weights.hashes)
        self._indexing = Lock()

    def score(self, texts: Texts) -> tuple[Array, Overlap]:
        if texts.nbytes > LARGE_BATCH or not self.reading.is_shared:
            self._bytes_left -= texts.nbytes
        if self._bytes_left < 0 and self._indexing.acquire(blocking=False):  # never released, so it is done once
            most = int(LARGEST_INDEX * available_memory())
            self._bytes_left = inf
            for slots in self.slots:
                slots.make_index(min(most, LARGEST_INDEX_IF_SHARED) if self.reading.is_shared else most)
        scores, overlap = self.kernel.score(texts)
        return scores, Overlap(*overlap)

    def explain(self, text: Texts, signs: Signs) -> dict[str, float]:
        features, weighting = self.reading.features, self.reading.weighting
        occurrences = Counter(phrases_of(text, features))
        hashes = Bag(None, 1).feature_hashes(Texts.from_strings(occurrences))
        places = self.weights.find(hashes)
        _, known, known_values, _, _ = features.bag(weighting.query, self.weights.vocabulary()).vectors(text)
        value_at = dict(zip(known.tolist(), known_values.tolist(), strict=True))
        values = [value_at.get(*pair) for pair in zip(places.tolist(), occurrences.values(), strict=True)]
        groups = features.groups_of(hashes)
        weights = sum(sign * self.weights.of_label(places, groups, label) for label, sign in signs.items())
        counts = (places >= 0) | weighting.scores_unknown_words
        added = zip(occurrences, np.multiply(values, weights).tolist(), counts, strict=True)
        return {phrase: value for phrase, value, is_counted in added if is_counted}
