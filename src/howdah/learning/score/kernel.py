"""A scorer, handed to the native code."""

from howdah.arrays import Array
from howdah.kernels.score import Weights
from howdah.kernels.tokenize import Bag, Texts
from howdah.learning.features import Features
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.scorer import Scorer
from howdah.learning.weigh.weightings.base import Weighting


class Kernel:
    def __init__(self, scorer: Scorer, features: Features, weighting: Weighting, documents: int) -> None:
        self._features, self._scaling, self._vocabulary = features, weighting.query, scorer.vocabulary()
        unknown = weighting.scores_unknown_words, weighting.unknown_idf(documents)
        letters = Weights(scorer.letters, scorer.letters.vocabulary(), *unknown, None) if scorer.letters else None
        self._weights = Weights(scorer, self._vocabulary, *unknown, letters)

    def bag(self) -> Bag:
        """A reader of queries, for one thread."""
        return self._features.bag(self._scaling, self._vocabulary)

    def score(self, texts: Texts) -> tuple[Array, Evidence, Array]:
        """The scores (texts, labels), the evidence, and each text's fingerprint."""
        scores, evidence, fingerprints = self._weights.score(self.bag(), texts)
        return scores, Evidence(*evidence), fingerprints

    def from_letters(self, text: Texts) -> Array:
        """(distinct words, labels): what the spelling of each word of one text adds to its scores."""
        return self._weights.from_letters(self.bag(), text)
