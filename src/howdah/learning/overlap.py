"""How much of a text a model knows, which decides how far its scores are trusted."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array


class Overlap(NamedTuple):
    """Each field is (texts,). The words give the first values, and each later channel may change them."""

    features: Array  # how many of the text's features the model knows
    total: Array  # the sum of their values in the query
    length: Array  # the L2 length of those values
    familiarity: Array  # the share of the text's words that the model knows, each weighed by its idf
    known_phrases: Array  # the same for its longer n-grams, if it has any. It is near 1 for a repeat.

    @classmethod
    def none(cls, texts: int = 0) -> "Overlap":
        return cls(*np.zeros((len(cls._fields), texts)))

    @classmethod
    def joined(cls, parts: Iterable["Overlap"]) -> "Overlap":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def known(self) -> Array:
        """Whether a text gets an answer."""
        return self.features > 0

    @property
    def breadth(self) -> Array:
        """The square root of the number of words, where all weigh the same. Repeating a text does not widen it."""
        breadth: Array = self.total / np.maximum(self.length, 1e-300)
        return breadth

    @property
    def inverse_length(self) -> Array:
        """What scores are multiplied by, so that those of long and of short texts compare. 0 for an unknown text."""
        inverse: Array = self.known / np.where(self.known, self.length, 1)
        return inverse
