"""Bayes and Complement Bayes, each as three sparse terms whose sum is weight[k,j]. The largest score wins.

With smoothing `alpha` for each feature and `mass` for all of them:

    bayes    ln((W + alpha) / (Sk + mass))
    cbayes  -ln((Sj - W + alpha) / (S - Sk + mass))
"""

import numpy as np

from howdah.arrays import Array
from howdah.learning.weighted import Block


class Bayes:
    def label_terms(self, label_totals: Array, alpha: float, mass: Array | float) -> Array:
        terms: Array = np.log(alpha / (label_totals + mass))
        return terms

    def feature_terms(self, block: Block, alpha: float) -> Array:
        return np.zeros(len(block.rows))

    def cell_terms(self, block: Block, alpha: float) -> Array:
        terms: Array = np.log1p(block.weights / alpha)
        return terms


class ComplementBayes:
    def label_terms(self, label_totals: Array, alpha: float, mass: Array | float) -> Array:
        others = np.maximum(label_totals.sum(axis=-1, keepdims=True) - label_totals, 0)
        terms: Array = np.log((others + mass) / alpha)
        return terms

    def feature_terms(self, block: Block, alpha: float) -> Array:
        terms: Array = -np.log1p(block.feature_totals / alpha)
        return terms

    def cell_terms(self, block: Block, alpha: float) -> Array:
        terms: Array = np.log1p(block.weights / (block.complements + alpha))
        return terms


ALGORITHMS: dict[str, Bayes | ComplementBayes] = {"bayes": Bayes(), "cbayes": ComplementBayes()}
