"""The sums of Gaussian Bayes on an encoder's vectors. They are whole numbers, like all other sums."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from howdah.arrays import Array


@dataclass(frozen=True, eq=False)
class Moments:
    documents: Array  # (labels,) those that have a vector
    sums: Array  # (labels, dimensions)
    products: Array  # (dimensions, dimensions) the sum of each vector times itself

    @classmethod
    def of(cls, vectors: Array, labels: Array, copies: Array, label_count: int) -> "Moments":
        """Each document has one label. One without a word has a vector of zeros."""
        weighted = vectors.astype(np.int64) * copies[:, None]
        each = cls(copies * vectors.any(axis=1), weighted, np.einsum("ta,tb->ab", weighted, vectors.astype(np.int64)))
        return cls.added([each], [labels], label_count)

    @classmethod
    def added(cls, parts: Sequence["Moments"], places: Sequence[Array], label_count: int) -> "Moments":
        """`places` says where each part's labels go."""
        documents, sums = np.zeros(label_count, np.int64), np.zeros((label_count, len(parts[0].products)), np.int64)
        for part, own in zip(parts, places, strict=True):
            np.add.at(documents, own, part.documents)
            np.add.at(sums, own, part.sums)
        return cls(documents, sums, np.sum([part.products for part in parts], axis=0))

    def negated(self) -> "Moments":
        return Moments(-self.documents, -self.sums, -self.products)

    def of_labels(self, labels: Array) -> "Moments":
        return Moments(self.documents[labels], self.sums[labels], self.products)
