"""Gaussian Bayes on a text's vector, with a term for each shrinkage."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from howdah.arrays import Array
from howdah.kernels.texts import Texts
from howdah.learning.channels.channel import Channel, Coefficients, Documents, Scored, Shrinking, Shrunk, Term
from howdah.learning.channels.embedding.gaussian import SHRINKAGES, Gaussian, moments_of
from howdah.learning.channels.embedding.scoring import VectorWeights, with_vectors
from howdah.learning.channels.rounding import quantised
from howdah.learning.features import Features
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.overlap import Overlap
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings


class VectorChannel(Channel):
    """A subclass says where the vectors come from."""

    cost: ClassVar[int]  # of a text
    defaults: ClassVar[tuple[float, ...]]  # the coefficient of each shrinkage
    deviation: ClassVar[float]

    def __init__(self, table: WeightedTable, settings: Settings) -> None:
        super().__init__(table, settings)
        moments = {name: array for (channel, name), array in table.counts.dense.items() if channel == self.name}
        self.gaussian = Gaussian(moments, settings.multi_label)

    @staticmethod
    @abstractmethod
    def has_source(features: Features) -> bool: ...

    @staticmethod
    @abstractmethod
    def vectors(features: Features, texts: Texts) -> Array:
        """(texts, dimensions) whole numbers at the length `UNIT`, or zeros. Copies get the same."""

    @classmethod
    def count(cls, features: Features, documents: Documents) -> dict[str, Array]:
        if not cls.has_source(features):
            return {}
        vectors = cls.vectors(features, documents.texts)
        return moments_of(vectors, documents.label_starts, documents.labels, documents.copies)

    @classmethod
    def of(cls, table: WeightedTable, settings: Settings) -> Self | None:
        if not cls.has_source(table.features):
            return None
        channel = cls(table, settings)
        return None if channel.gaussian.is_flat else channel

    @property
    def terms(self) -> list[Term]:
        return [
            Term(f"{self.name}/shrinkage {shrinkage}", default, self.deviation, 0.0)
            for shrinkage, default in zip(SHRINKAGES, self.defaults, strict=True)
        ]

    def leave_out(self, left_out: LeftOut, overlap: Overlap) -> Scored:
        vectors = self.vectors(self.table.features, left_out.texts)
        terms, cosines = self.gaussian.left_out(vectors, left_out.copies, left_out.documents)
        return Scored(terms.astype(np.float32), with_vectors(overlap, vectors, cosines), self.cost * len(vectors))

    def linear(self, coefficients: Coefficients) -> tuple[Array, Array, Array]:
        """The fields of `VectorWeights`."""
        weights, biases = self.gaussian.blended([coefficients[term.name] for term in self.terms])
        return weights, biases, self.gaussian.directions()


class DimensionShrinking(Shrinking):
    """An item is a dimension of the vectors. One that is dropped is taken to have its mean value."""

    def __init__(self, weights: VectorWeights, gaussian: Gaussian) -> None:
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
        directions = quantised(self.weights.directions * is_kept)
        small = replace(self.weights, weights=coarse, biases=biases, directions=directions)
        rounding = (self.variances * ((self.centred * is_kept - coarse) ** 2).sum(axis=1)).sum()
        return Shrunk(small, len(items) / len(is_kept), float(self.worths[items].sum() - rounding))
