"""A scorer, handed to the native code."""

from threading import Lock

import numpy as np

from howdah.arrays import Array
from howdah.kernels.score import Weights
from howdah.kernels.slots import Slots
from howdah.kernels.tokenize import Bag, Texts
from howdah.learning.features import Features
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.scorer import Scorer
from howdah.learning.weigh.weightings.base import Weighting
from howdah.machine import available_memory

BYTES_BEFORE_INDEX = 1  # of text scored, for each feature of the model. By then, more is likely to come.
LARGEST_INDEX = 1 / 8  # of the memory
LARGEST_INDEX_IF_SHARED, LARGE_BATCH = 256 << 20, 1 << 16


class Kernel:
    def __init__(
        self, scorer: Scorer, features: Features, weighting: Weighting, documents: int, is_shared: bool = False
    ) -> None:
        """A scorer `is_shared` if other processes may map its file too. They cannot share an index."""
        self._is_shared, self._meaning = is_shared, scorer.meaning
        self._features, self._scaling, self._vocabulary = features, weighting.query, scorer.vocabulary()
        self._slots, self._indexing = [Slots(scorer, self._vocabulary)], Lock()
        self._bytes_left = BYTES_BEFORE_INDEX * len(scorer.hashes)
        unknown, letters = (weighting.scores_unknown_words, weighting.unknown_idf(documents)), None
        if scorer.letters:
            self._slots.append(Slots(scorer.letters, scorer.letters.vocabulary()))
            letters = Weights(scorer.letters, self._slots[1], False, *unknown, None)
        self._weights = Weights(scorer, self._slots[0], weighting.query.length == "values", *unknown, letters)
        self._plain = self._scaling._replace(length="none")

    def bag(self) -> Bag:
        """A reader of queries, for one thread."""
        return self._features.bag(self._scaling, self._vocabulary)

    def score(self, texts: Texts) -> tuple[Array, Evidence, Array]:
        """The scores (texts, labels), the evidence, and each text's fingerprint."""
        if texts.nbytes > LARGE_BATCH or not self._is_shared:
            self._bytes_left -= texts.nbytes
        if self._bytes_left < 0 and self._indexing.acquire(blocking=False):  # never released, so it is done once
            most = int(LARGEST_INDEX * available_memory())
            for slots in self._slots:
                slots.make_index(min(most, LARGEST_INDEX_IF_SHARED) if self._is_shared else most)
        scores, evidence, fingerprints = self._weights.score(self._features.bag(self._plain), texts)
        if self._meaning is None or not texts.nbytes:  # a model can be opened without its encoder
            return scores, Evidence(*evidence), fingerprints
        more, cosines = self._meaning.score(vectors := self._features.vectors(texts))
        return scores + more, Evidence(*evidence).with_meaning(np.asarray(vectors.any(axis=1)), cosines), fingerprints

    def from_letters(self, text: Texts) -> Array:
        """(distinct words, labels): what the spelling of each word of one text adds to its scores."""
        return self._weights.from_letters(self._features.bag(self._plain), text)
