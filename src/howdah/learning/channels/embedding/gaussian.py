"""Gaussian Bayes with one covariance for all classes, which is drawn toward a sphere.

For a vector x, and a class whose vectors have the mean m:

    score = -(x - m)' inverse(A) (x - m) / 2,   A = (1 - s) W / N + s t I

W is the scatter of all N vectors around their centres, t their mean variance, and s a *shrinkage*. In the basis of W's
eigenvectors, every A is diagonal.

With one label for each document, a class is a label, and a vector's centre is its label's mean. With several, each
label makes two classes, the documents with it and the rest, and its score is the difference of theirs. All vectors then
have one centre.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from howdah.arrays import Array, eigenpairs, regrouped
from howdah.encoder.running import UNIT
from howdah.kernels.sparse import row_of_cells

SHRINKAGES = (0.1, 0.5, 0.9)
LEAST_SPREAD = 1e-3


def moments_of(vectors: Array, label_starts: Array, labels: Array, copies: Array) -> dict[str, Array]:
    """The sums of some documents. One without a word has a vector of zeros, and does not count."""
    exact = vectors.astype(np.float64)  # doubles hold one batch's sums exactly, so BLAS may add them in any order
    vectors = vectors.astype(np.int64)
    is_many = copies != 1
    products = (exact.T @ exact).astype(np.int64)
    products += np.einsum("ta,tb->ab", vectors[is_many] * (copies[is_many, None] - 1), vectors[is_many])
    weighted = vectors * copies[:, None]
    counted = copies * vectors.any(axis=1)
    owners = row_of_cells(label_starts)
    label_count = int(labels.max(initial=0)) + 1 if len(labels) else 0
    return {
        "label_documents": regrouped(counted[owners], labels, label_count),  # (labels,)
        "label_sums": regrouped(weighted[owners], labels, label_count),  # (labels, dimensions)
        "documents": counted.sum(keepdims=True),  # (1,)
        "sums": weighted.sum(axis=0),  # (dimensions,)
        "products": products,  # (dimensions, dimensions)
    }


class Gaussian:
    def __init__(self, moments: Mapping[str, Array], multi_label: bool) -> None:
        self.multi_label = multi_label
        self.labels = len(moments["label_documents"])
        self.total = max(int(moments["documents"][0]), 1)
        all_sums = moments["sums"] / UNIT
        products = moments["products"] / UNIT**2
        self.sizes = self._by_class(moments["label_documents"], self.total)
        sums = self._by_class(moments["label_sums"].T / UNIT, all_sums[:, None]).T
        means = sums / np.maximum(self.sizes, 1)[:, None]
        around_all = np.outer(all_sums, all_sums) / self.total
        around_centres = around_all if multi_label else np.einsum("la,lb->ab", means, sums)
        scatter, self.basis = eigenpairs(products - around_centres)
        self.means = np.einsum("ld,de->le", means, self.basis)  # (classes, dimensions)
        # These two are by the encoder's own dimensions.
        self.mean_vector = all_sums / self.total
        self.variances = np.diag(products - around_all) / self.total

        spread = np.trace(products) - np.trace(around_all)
        self.is_flat = spread < LEAST_SPREAD  # as where the encoder has no token for a script
        variance = max(spread, LEAST_SPREAD) / self.total / len(scatter)
        self.inverses = [1 / ((1 - s) * np.maximum(scatter, 0) / self.total + s * variance) for s in SHRINKAGES]

    def _by_class(self, by_label: Array, of_all: Array | int) -> Array:
        """The last axis is the labels', and becomes the classes'."""
        return np.concatenate([by_label, of_all - by_label], axis=-1) if self.multi_label else by_label

    def _by_label(self, by_class: Array) -> Array:
        return by_class[..., : self.labels] - by_class[..., self.labels :] if self.multi_label else by_class

    def blended(self, coefficients: Sequence[float]) -> tuple[Array, Array]:
        """The weights (dimensions, labels) and the biases. The part of a score that all classes share is left out."""
        weights = self.means * np.einsum("s,sd->d", coefficients, self.inverses)
        biases = -(weights * self.means).sum(axis=1) / 2
        return self._by_label(np.einsum("de,le->dl", self.basis, weights, order="C")), self._by_label(biases)

    def directions(self) -> Array:
        """(dimensions, labels) each label's mean, at length 1."""
        means = self.means[: self.labels]
        lengths = np.maximum(np.sqrt((means**2).sum(axis=1, keepdims=True)), 1e-9)
        directions: Array = np.einsum("de,le->dl", self.basis, means / lengths, order="C")
        return directions

    def left_out(self, vectors: Array, copies: Array, documents: Array) -> tuple[Array, Array]:
        """(texts, shrinkages, labels) scores, and (texts,) cosines to the nearest label.

        Each text's `documents` are taken out, which have `copies` (texts, labels). A near-copy counts as a copy.
        Without c of a class's n vectors, x - m grows by n / (n - c), and W loses c n / (n - c) times (x - m) (x - m)'.
        The formula of Sherman and Morrison gives the new inverse. N and t are held fixed.
        """
        x = np.einsum("td,de->te", vectors / UNIT, self.basis)
        taken = self._by_class(copies, documents[:, None])
        growth = np.maximum(self.sizes, 1) / np.maximum(self.sizes - taken, 1)  # (texts, classes)
        if self.multi_label:
            away = x - np.einsum("d,de->e", self.mean_vector, self.basis)
            lost = documents * self.total / np.maximum(self.total - documents, 1)
        else:
            away = x - self.means[copies.argmax(axis=1)]
            lost = (copies * growth)[np.arange(len(x)), copies.argmax(axis=1)]
        scores = []
        for shrinkage, inverse in zip(SHRINKAGES, self.inverses, strict=True):
            scaled = self.means * inverse
            distances = (x**2 * inverse).sum(axis=1)[:, None] - 2 * np.einsum("td,ld->tl", x, scaled)
            distances += (scaled * self.means).sum(axis=1)
            along = (x * away * inverse).sum(axis=1)[:, None] - np.einsum("td,ld->tl", away, scaled)
            downdate = (1 - shrinkage) * lost / self.total
            downdate /= np.maximum(1 - downdate * (away**2 * inverse).sum(axis=1), 0.01)
            distances += downdate[:, None] * along**2
            scores.append(self._by_label(-distances * growth**2 / 2))
        return np.stack(scores, axis=1), self._cosines(x, copies)

    def _cosines(self, x: Array, copies: Array) -> Array:
        sizes = self.sizes[: self.labels]
        sums = self.means[: self.labels] * sizes[:, None]
        dots = np.einsum("td,ld->tl", x, sums)
        squares_left = (sums**2).sum(axis=1) - 2 * copies * dots + copies**2
        cosines = (dots - copies) / np.sqrt(np.maximum(squares_left, 1e-9))
        nearest: Array = np.where(copies < sizes, cosines, 0).max(axis=1)
        return nearest
