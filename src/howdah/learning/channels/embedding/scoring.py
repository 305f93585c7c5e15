"""The weights of an embedding, which are linear in a text's vector."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from howdah.arrays import Array
from howdah.encoder.running import UNIT
from howdah.kernels.texts import Texts
from howdah.kernels.vectors import TILE_COLUMNS, dense_product
from howdah.learning.channels.channel import Reading, Scoring, Signs, Weights
from howdah.learning.features import Features
from howdah.learning.overlap import Overlap

LINEAR = ("weights", "biases", "directions")


@dataclass(frozen=True, eq=False)
class VectorWeights(Weights):
    weights: Array  # (dimensions, labels)
    biases: Array  # (labels,)
    directions: Array  # (dimensions, labels) each label's mean, at length 1

    @abstractmethod
    def vectors(self, features: Features, texts: Texts) -> Array: ...

    @abstractmethod
    def parts(self, features: Features, text: Texts, direction: Array, total: float) -> dict[str, float]:
        """For an explanation. The text's vector times `direction`, plus a bias, comes to `total`."""

    def scoring(self, reading: Reading, earlier: Scoring | None) -> "VectorScoring":
        assert earlier
        return VectorScoring(self, reading, earlier)

    def relabelled(self, places: Array) -> Self:
        labels = np.argsort(places)
        return replace(self, **{name: np.ascontiguousarray(getattr(self, name)[..., labels]) for name in LINEAR})

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in LINEAR}

    @staticmethod
    def linear_in(arrays: Mapping[str, Array]) -> tuple[Array, Array, Array]:
        shape = -1, len(arrays["biases"])
        return arrays["weights"].reshape(shape), arrays["biases"], arrays["directions"].reshape(shape)


@dataclass(frozen=True, eq=False)
class VectorScoring(Scoring):
    weights: VectorWeights
    reading: Reading
    earlier: Scoring

    def score(self, texts: Texts) -> tuple[Array, Overlap]:
        scores, overlap = self.earlier.score(texts)
        if not texts.nbytes and self.weights.uses_encoder:  # so that a model can be opened without its encoder
            return scores, overlap
        vectors = self.weights.vectors(self.reading.features, texts)
        own, cosines = self._scores_and_cosines(vectors)
        return scores + own, with_vectors(overlap, vectors, cosines.max(axis=1))

    def explain(self, text: Texts, signs: Signs) -> dict[str, float]:
        (scores,), _ = self._scores_and_cosines(self.weights.vectors(self.reading.features, text))
        by_label = np.zeros(len(scores))
        by_label[list(signs)] = list(signs.values())
        direction = self.weights.weights @ by_label
        total = float(scores @ by_label)
        added = self.earlier.explain(text, signs)
        for part, weight in self.weights.parts(self.reading.features, text, direction, total).items():
            added[part] = added.get(part, 0) + weight
        return added

    def _scores_and_cosines(self, vectors: Array) -> tuple[Array, Array]:
        products = dense_product(vectors, self._tiles)
        labels = len(self.weights.biases)
        scores = products[:, :labels] + self.weights.biases
        scores[~vectors.any(axis=1)] = 0
        return scores, products[:, labels : 2 * labels]

    @cached_property
    def _tiles(self) -> Array:
        table = np.hstack([self.weights.weights, self.weights.directions], dtype=np.float64) / UNIT
        table = np.pad(table, ((0, 0), (0, -table.shape[1] % TILE_COLUMNS)))
        return np.ascontiguousarray(table.reshape(len(table), -1, TILE_COLUMNS).swapaxes(0, 1))


def with_vectors(overlap: Overlap, vectors: Array, cosines: Array) -> Overlap:
    """A text with a vector gets an answer. It is familiar as far as it is near a label, and its words are known."""
    has_vector = np.asarray(vectors.any(axis=1), np.float64)
    return overlap._replace(
        features=overlap.features + has_vector,
        total=np.maximum(overlap.total, has_vector),
        length=np.maximum(has_vector, overlap.known),
        familiarity=(overlap.familiarity + np.clip(cosines, 0, 1)) / 2,
    )
