"""Bayes and Complement Bayes, each as three sparse terms whose sum is weight[k,j]. The largest score wins.

With smoothing `alpha` for each feature and `mass` for all of them:

    bayes    ln((W + alpha) / (Sk + mass))
    cbayes  -ln((Sj - W + alpha) / (S - Sk + mass))
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.logarithm import log1p
from howdah.learning.weigh.rows import Block


class Formula(NamedTuple):
    """One algorithm at one alpha."""

    algorithm: str
    alpha: float

    def __str__(self) -> str:
        return f"{self.algorithm} {self.alpha!r}"

    @classmethod
    def named(cls, name: str) -> "Formula | None":
        algorithm, _, alpha = name.partition(" ")
        return cls(algorithm, float(alpha)) if algorithm in ALGORITHMS else None

    @property
    def unit(self) -> float:
        """Scores at different alphas come to about one size when multiplied by this."""
        return 1 / math.log1p(1 / self.alpha)


class Bayes:
    def label_terms(self, label_totals: Array, total: Array | float, alpha: float, mass: Array | float) -> Array:
        terms: Array = np.log(alpha / (label_totals + mass))
        return terms

    def feature_terms(self, block: Block, alpha: float) -> Array:
        return np.zeros(len(block.rows))

    def cell_terms(self, block: Block, alpha: float) -> Array:
        return log1p(block.weights / alpha)


class ComplementBayes:
    def label_terms(self, label_totals: Array, total: Array | float, alpha: float, mass: Array | float) -> Array:
        others = np.maximum(total - label_totals, 0)
        terms: Array = np.log((others + mass) / alpha)
        return terms

    def feature_terms(self, block: Block, alpha: float) -> Array:
        return -log1p(block.feature_totals / alpha)

    def cell_terms(self, block: Block, alpha: float) -> Array:
        return log1p(block.weights / (block.complements + alpha))


class OneVsRest:
    """The log odds of a label against all documents without it: the sum of the two above."""

    sides = Bayes(), ComplementBayes()

    def label_terms(self, label_totals: Array, total: Array | float, alpha: float, mass: Array | float) -> Array:
        return reduce(np.add, (side.label_terms(label_totals, total, alpha, mass) for side in self.sides))

    def feature_terms(self, block: Block, alpha: float) -> Array:
        return self.sides[1].feature_terms(block, alpha)

    def cell_terms(self, block: Block, alpha: float) -> Array:
        return reduce(np.add, (side.cell_terms(block, alpha) for side in self.sides))


class Decisive:
    """A part of the blend, and no classifier by itself: the cube of Complement Bayes' cell term, over the idf.

    Bayes adds up the evidence of all features, so many weak ones can outvote one that all but settles the label, as
    `who` does in a question. This lets such a feature count for more, even where it is common.
    """

    def label_terms(self, label_totals: Array, total: Array | float, alpha: float, mass: Array | float) -> Array:
        return np.zeros(label_totals.shape)

    def feature_terms(self, block: Block, alpha: float) -> Array:
        return np.zeros(len(block.rows))

    def cell_terms(self, block: Block, alpha: float) -> Array:
        terms = ComplementBayes().cell_terms(block, alpha)
        terms *= terms * terms
        terms *= block.rows.spread(1 / block.rows.smoothed_idf)
        return terms


ALGORITHMS: dict[str, Bayes | ComplementBayes | OneVsRest | Decisive] = {
    "bayes": Bayes(),
    "cbayes": ComplementBayes(),
    "one-vs-rest": OneVsRest(),
    "decisive": Decisive(),
}
