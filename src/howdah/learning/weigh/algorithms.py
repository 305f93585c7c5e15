"""Bayes and Complement Bayes, each as three sparse terms whose sum is weight[k,j]. The largest score wins.

With smoothing `alpha` for each feature and `mass` for all of them:

    bayes    ln((W + alpha) / (Sk + mass))
    cbayes  -ln((Sj - W + alpha) / (S - Sk + mass))

The *label term* is what a feature that no document has would get. The *feature term* adds what one gets that only other
labels have, and the *cell term* adds the rest.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.terms import MOST_PARTS, blended_terms
from howdah.learning.weigh.rows import Block


class Part(NamedTuple):
    """kernels/terms.pyx works out its cell terms."""

    uses_complement: bool
    is_cubed: bool = False  # such a part has neither label terms nor feature terms


BAYES, COMPLEMENT = Part(uses_complement=False), Part(uses_complement=True)
ALGORITHMS = {
    "bayes": (BAYES,),
    "cbayes": (COMPLEMENT,),
    "one-vs-rest": (BAYES, COMPLEMENT),  # the log odds of a label against all documents without it
    # No classifier by itself, but a part of the blend. Bayes adds up the evidence of all features, so many weak ones
    # can outvote one that all but settles the label, as `who` does in a question. The cube of Complement Bayes' cell
    # term, over the idf, lets such a feature count for more, even where it is common.
    "decisive": (Part(uses_complement=True, is_cubed=True),),
}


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

    @property
    def parts(self) -> tuple[Part, ...]:
        return ALGORITHMS[self.algorithm]

    def label_terms(self, label_totals: Array, total: Array | float, mass: Array | float) -> Array:
        terms = np.zeros(label_totals.shape)
        if BAYES in self.parts:
            terms += np.log(self.alpha / (label_totals + mass))
        if COMPLEMENT in self.parts:
            terms += np.log((np.maximum(total - label_totals, 0) + mass) / self.alpha)
        return terms

    def feature_terms(self, block: Block) -> Array:
        return -np.log1p(block.feature_totals / self.alpha) if COMPLEMENT in self.parts else np.zeros(len(block.rows))


def in_lanes(formulas: Iterable[Formula]) -> Array:
    """(3, MOST_PARTS): their parts as the kernel takes them. A lane that is not needed has Bayes at an alpha of 1."""
    parts = [(formula.alpha, *part) for formula in formulas for part in formula.parts]
    return np.array(parts + [(1, *BAYES)] * (MOST_PARTS - len(parts)), np.float32).T.copy()


def in_fitting_groups(formulas: Sequence[Formula]) -> Iterator[Sequence[Formula]]:
    """Each has few enough parts for the lanes."""
    size = MOST_PARTS // max(len(formula.parts) for formula in formulas)
    return (formulas[first : first + size] for first in range(0, len(formulas), size))


def cell_terms(block: Block, coefficients: Mapping[Formula, Sequence[float]], groups: Array) -> Array:
    """Those of a sum of formulas. Each has a coefficient for each group, and `groups` has that of each row."""
    by_row = block.feature_totals, block.rows.frequencies.smoothed_idf, groups

    def of_some(formulas: Sequence[Formula]) -> Array:
        by_part = np.array([coefficients[formula] for formula in formulas for _ in formula.parts])
        by_lane = np.zeros((by_part.shape[1], MOST_PARTS), np.float32)
        by_lane[:, : len(by_part)] = by_part.T
        return blended_terms(block.rows.starts, block.weights, *by_row, in_lanes(formulas), by_lane)

    return reduce(np.add, map(of_some, in_fitting_groups(list(coefficients))))
