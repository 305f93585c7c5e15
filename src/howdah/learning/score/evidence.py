"""How much a model knows of each text, which decides how far its scores are trusted."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array


class Evidence(NamedTuple):
    """Each field is (texts,), and is about the values of the features that the model knows."""

    features: Array
    total: Array
    length: Array  # L2
    familiarity: Array  # the share of the text's words that the model knows, each weighed by its idf

    @classmethod
    def of_none(cls) -> "Evidence":
        return cls(*np.empty((len(cls._fields), 0)))

    @classmethod
    def joined(cls, parts: Iterable["Evidence"]) -> "Evidence":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, texts: Array | slice) -> "Evidence":
        return Evidence(*(values[texts] for values in self))

    def with_meaning(self, has_vector: Array, cosines: Array) -> "Evidence":
        """A text with a vector gets an answer. It is familiar as far as it is near a label, and its words are known."""
        familiarity = (self.familiarity + np.clip(cosines, 0, 1)) / 2
        return Evidence(self.features + has_vector, np.maximum(self.total, has_vector), 1.0 * has_vector, familiarity)

    @property
    def known(self) -> Array:
        return self.features > 0

    @property
    def breadth(self) -> Array:
        """The square root of the number of words, where all weigh the same. Repeating a text does not widen it."""
        breadth: Array = self.total / np.maximum(self.length, 1e-300)
        return breadth
