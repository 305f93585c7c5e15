"""The weights of an embedding, which are linear in a text's vector."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from howdah.arrays import Array
from howdah.encoder.running import UNIT
from howdah.kernels.tokenize import Texts
from howdah.learning.channels.channel import Reading, Scoring, Signs, Weights
from howdah.learning.channels.embedding.vectors import vectors_of
from howdah.learning.overlap import Overlap

MEANING = "(meaning)"  # stands among the words of an explanation for what the embedding adds


@dataclass(frozen=True, eq=False)
class EmbeddingWeights(Weights):
    weights: Array  # (dimensions, labels)
    biases: Array  # (labels,)
    directions: Array  # (dimensions, labels) each label's mean, at length 1

    uses_encoder = True

    def scoring(self, reading: Reading, earlier: Scoring | None) -> "EmbeddingScoring":
        assert earlier
        return EmbeddingScoring(self, reading, earlier)

    def relabelled(self, places: Array) -> Self:
        labels = np.argsort(places)
        return type(self)(*(np.ascontiguousarray(array[..., labels]) for array in vars(self).values()))

    def arrays(self) -> dict[str, Array]:
        return vars(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        shape = -1, len(arrays["biases"])
        return cls(arrays["weights"].reshape(shape), arrays["biases"], arrays["directions"].reshape(shape))


@dataclass(frozen=True, eq=False)
class EmbeddingScoring(Scoring):
    weights: EmbeddingWeights
    reading: Reading
    earlier: Scoring

    def score(self, texts: Texts) -> tuple[Array, Overlap]:
        scores, overlap = self.earlier.score(texts)
        if not texts.nbytes:  # so that a model can be opened without its encoder
            return scores, overlap
        vectors = vectors_of(self.reading.features, texts)
        cosines = np.einsum("td,dl->tl", vectors / UNIT, self.weights.directions).max(axis=1)
        return scores + self._own_scores(vectors), with_vectors(overlap, vectors, cosines)

    def explain(self, text: Texts, signs: Signs) -> dict[str, float]:
        (scores,) = self._own_scores(vectors_of(self.reading.features, text))
        added = float(sum(sign * scores[label] for label, sign in signs.items()))
        return self.earlier.explain(text, signs) | {MEANING: added}

    def _own_scores(self, vectors: Array) -> Array:
        scores: Array = np.einsum("td,dl->tl", vectors / UNIT, self.weights.weights)
        scores += vectors.any(axis=1, keepdims=True) * self.weights.biases
        return scores


def with_vectors(overlap: Overlap, vectors: Array, cosines: Array) -> Overlap:
    """A text with a vector gets an answer. It is familiar as far as it is near a label, and its words are known."""
    has_vector = np.asarray(vectors.any(axis=1), np.float64)
    return overlap._replace(
        features=overlap.features + has_vector,
        total=np.maximum(overlap.total, has_vector),
        length=has_vector,
        familiarity=(overlap.familiarity + np.clip(cosines, 0, 1)) / 2,
    )
