"""Gaussian Bayes on a text's vector, with a term for each shrinkage."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.channels.channel import Channel, Coefficients, Documents, Scored, Shrinking, Shrunk, Term, Weights
from howdah.learning.channels.embedding.gaussian import SHRINKAGES, Gaussian, moments_of
from howdah.learning.channels.embedding.scoring import EmbeddingWeights, with_vectors
from howdah.learning.channels.embedding.vectors import vectors_of
from howdah.learning.channels.rounding import quantised
from howdah.learning.features import Features
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.overlap import Overlap
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

COEFFICIENT = 0.1  # by default, and give or take as much
COST = 3_000  # of a text, which may have to be encoded again


class Embedding(Channel):
    name = "embedding"
    weights_type = EmbeddingWeights

    def __init__(self, table: WeightedTable, settings: Settings) -> None:
        super().__init__(table, settings)
        moments = {name: array for (channel, name), array in table.counts.dense.items() if channel == self.name}
        self.gaussian = Gaussian(moments, settings.multi_label)

    @staticmethod
    def count(features: Features, documents: Documents) -> dict[str, Array]:
        if not features.encoder:
            return {}
        vectors = vectors_of(features, documents.texts, remember=True)
        return moments_of(vectors, documents.label_starts, documents.labels, documents.copies)

    @classmethod
    def of(cls, table: WeightedTable, settings: Settings) -> "Embedding | None":
        if not table.features.encoder:
            return None
        channel = cls(table, settings)
        return None if channel.gaussian.is_flat else channel

    @staticmethod
    def describe(features: Features, is_used: bool) -> str | None:
        use = "It learns from meaning too, with" if is_used else "Its answers gained nothing from"
        return f"{use} the encoder {features.encoder.name}." if features.encoder else None

    @property
    def terms(self) -> list[Term]:
        return [Term(f"embedding/shrinkage {shrinkage}", COEFFICIENT, COEFFICIENT, 0.0) for shrinkage in SHRINKAGES]

    def leave_out(self, left_out: LeftOut, overlap: Overlap) -> Scored:
        vectors = vectors_of(self.table.features, left_out.texts)
        terms, cosines = self.gaussian.left_out(vectors, left_out.copies, left_out.documents)
        return Scored(terms.astype(np.float32), with_vectors(overlap, vectors, cosines), COST * len(vectors))

    def weights(self, coefficients: Coefficients) -> EmbeddingWeights:
        weights, biases = self.gaussian.blended([coefficients[term.name] for term in self.terms])
        return EmbeddingWeights(weights, biases, self.gaussian.directions())

    def shrinking(self, weights: Weights) -> Shrinking:
        assert isinstance(weights, EmbeddingWeights)
        return EmbeddingShrinking(weights, self.gaussian)


class EmbeddingShrinking(Shrinking):
    """An item is a dimension of the vectors. One that is dropped is taken to have its mean value."""

    def __init__(self, weights: EmbeddingWeights, gaussian: Gaussian) -> None:
        self.weights = weights
        self.mean = gaussian.mean_vector
        # A softmax ignores what all labels share, and the rest is smaller, and so is rounded more finely.
        self.centred = weights.weights - weights.weights.mean(axis=1, keepdims=True) * (not gaussian.multi_label)
        self.variances = gaussian.variances
        self.worths = self.variances * (self.centred**2).sum(axis=1)
        self.worths_per_byte = self.worths / (1.3 * gaussian.labels)  # a weight and a direction for each label

    def keeping(self, items: Array) -> Shrunk:
        is_kept = np.isin(np.arange(len(self.worths)), items)[:, None]
        coarse = quantised(self.centred * is_kept)
        biases = self.weights.biases + np.einsum("d,dl->l", self.mean, self.centred - coarse)
        small = EmbeddingWeights(coarse, biases, quantised(self.weights.directions * is_kept))
        rounding = (self.variances * ((self.centred * is_kept - coarse) ** 2).sum(axis=1)).sum()
        return Shrunk(small, len(items) / len(is_kept), float(self.worths[items].sum() - rounding))
