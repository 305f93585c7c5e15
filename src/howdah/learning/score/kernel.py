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
        self._vocabulary = scorer.vocabulary()
        self._features, self._scaling = features, weighting.query
        self._weights = Weights(
            self._vocabulary,
            scorer.row_starts,
            scorer.cell_labels,
            scorer.cell_terms,
            scorer.feature_terms,
            scorer.label_terms,
            scorer.label_scales,
            scorer.biases,
            weighting.scores_unknown_words,
            weighting.unknown_idf(documents),
        )

    def bag(self) -> Bag:
        """A reader of queries, for one thread."""
        return self._features.bag(self._scaling, self._vocabulary)

    def score(self, texts: Texts) -> tuple[Array, Evidence, Array]:
        """The scores (texts, labels), the evidence, and each text's fingerprint."""
        scores, evidence, fingerprints = self._weights.score(self.bag(), texts)
        return scores, Evidence(*evidence), fingerprints
