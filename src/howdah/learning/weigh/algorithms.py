"""Bayes and Complement Bayes, each as three sparse terms whose sum is weight[k,j]. The largest score wins.

With smoothing `alpha` for each feature and `mass` for all of them:

    bayes    ln((W + alpha) / (Sk + mass))
    cbayes  -ln((Sj - W + alpha) / (S - Sk + mass))
"""

from functools import reduce

import numpy as np

from howdah.arrays import Array
from howdah.kernels.logarithm import log1p
from howdah.learning.weigh.rows import Block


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


ALGORITHMS: dict[str, Bayes | ComplementBayes | OneVsRest] = {
    "bayes": Bayes(),
    "cbayes": ComplementBayes(),
    "one-vs-rest": OneVsRest(),
}
