"""Gaussian Bayes with one covariance for all labels, which is drawn toward a sphere.

For a vector x, and a label with n vectors whose mean is m:

    score = -(x - m)' inverse(A) (x - m) / 2,   A = (1 - s) W / N + s t I

W is the scatter of all N vectors around their labels' means, t their mean variance, and s a *shrinkage*. In the
basis of W's eigenvectors, every A is diagonal.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.encoder.running import UNIT
from howdah.learning.sums.moments import Moments

SHRINKAGES = (0.1, 0.5, 0.9)
LEAST_SPREAD = 1e-3


class Linear(NamedTuple):
    """What a scorer keeps. The part of a score that all labels share is left out."""

    weights: Array  # (dimensions, labels)
    biases: Array
    directions: Array  # (dimensions, labels) each label's mean, at length 1

    def score(self, vectors: Array) -> tuple[Array, Array]:
        """(texts, labels); and (texts,) the cosine to the nearest label."""
        x = vectors / UNIT
        scores = np.einsum("td,dl->tl", x, self.weights) + vectors.any(axis=1, keepdims=True) * self.biases
        return scores, np.einsum("td,dl->tl", x, self.directions).max(axis=1)


class Gaussian:
    def __init__(self, moments: Moments) -> None:
        self.sizes, self.total = moments.documents, max(int(moments.documents.sum()), 1)
        sums, products = moments.sums / UNIT, moments.products / UNIT**2
        means = sums / np.maximum(self.sizes, 1)[:, None]
        scatter, self.basis = np.linalg.eigh(products - np.einsum("la,lb->ab", means, sums))
        self.means = np.einsum("ld,de->le", means, self.basis)
        spread = np.trace(products) - (sums.sum(axis=0) ** 2).sum() / self.total
        self.is_flat = spread < LEAST_SPREAD  # as where the encoder has no token for a script
        variance = max(spread, LEAST_SPREAD) / self.total / len(scatter)
        self.inverses = [1 / ((1 - s) * np.maximum(scatter, 0) / self.total + s * variance) for s in SHRINKAGES]

    def blended(self, shares: Sequence[float]) -> Linear:
        weights = self.means * np.einsum("s,sd->d", shares, self.inverses)
        directions = self.means / np.maximum(np.sqrt((self.means**2).sum(axis=1, keepdims=True)), 1e-9)
        weights_and_directions = (np.einsum("de,le->dl", self.basis, own, order="C") for own in (weights, directions))
        return Linear(
            next(weights_and_directions), -(weights * self.means).sum(axis=1) / 2, next(weights_and_directions)
        )

    def left_out(self, vectors: Array, copies: Array) -> tuple[Array, Array]:
        """(shrinkages, texts, labels) scores, and (texts,) cosines, without each text's `copies` (texts, labels).

        Without c copies, x - m grows by n / (n - c), and W loses c n / (n - c) times (x - m) (x - m)'. The formula
        of Sherman and Morrison gives the new inverse. N and t are held fixed. A near-copy counts as a copy.
        """
        x, rows, own = (
            np.einsum("td,de->te", vectors / UNIT, self.basis),
            np.arange(len(vectors)),
            copies.argmax(axis=1),
        )
        growth = np.maximum(self.sizes, 1) / np.maximum(self.sizes - copies, 1)
        away, scores = x - self.means[own], []
        for shrinkage, inverse in zip(SHRINKAGES, self.inverses, strict=True):
            scaled = self.means * inverse
            distances = (x**2 * inverse).sum(axis=1)[:, None] - 2 * np.einsum("td,ld->tl", x, scaled)
            distances += (scaled * self.means).sum(axis=1)
            along = (x * away * inverse).sum(axis=1)[:, None] - np.einsum("td,ld->tl", away, scaled)
            lost = (1 - shrinkage) * (copies * growth)[rows, own] / self.total
            distances += (lost / np.maximum(1 - lost * along[rows, own], 0.01))[:, None] * along**2
            scores.append(-distances * growth**2 / 2)
        dots, sizes = np.einsum("td,ld->tl", x, self.means) * self.sizes, (self.means**2).sum(axis=1) * self.sizes**2
        cosines = (dots - copies) / np.sqrt(np.maximum(sizes - 2 * copies * dots + copies**2, 1e-9))
        return np.array(scores), np.where(copies < self.sizes, cosines, 0).max(axis=1)
