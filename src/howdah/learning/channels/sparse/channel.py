"""The terms of a sparse channel. For each group of features, such as all bigrams, there are two kinds:

    a formula   the query's values times the formula's weights
    a trend     the sum of the query's values, times a number for each label

Bayes favours labels with many documents, or with few, depending on alpha. The trend with the labels' sizes corrects it.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from howdah.arrays import Array
from howdah.learning.channels.channel import Channel, Coefficients, Shrinking, Term, Weights
from howdah.learning.channels.sparse.formulas import by_formula, formulas_of
from howdah.learning.channels.sparse.shrinking import SparseShrinking
from howdah.learning.channels.sparse.weights import SparseWeights, weigh
from howdah.learning.holdout.removal import Remainder
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

WORD_COEFFICIENT = 1.2  # with no evidence, what a formula's scores are multiplied by, in its unit
LEAST_COEFFICIENT = 1 / 20  # of the default. It is positive, so that misleading evidence cannot turn the scores around.
TREND_DEVIATION = 0.05


class SparseChannel(Channel):
    def __init__(self, table: WeightedTable, settings: Settings, groups: Mapping[str, float]) -> None:
        """`table` has the channel's own features. `groups` gives each group's default, where single words have 1."""
        super().__init__(table, settings)
        self.groups = {f"{self.name}/{group}": coefficient for group, coefficient in groups.items()}
        self.formulas = formulas_of(settings)
        _ = table.total  # worked out once, before threads ask for it

    @cached_property
    def trends(self) -> dict[str, Array]:
        """Each is (labels,). A softmax ignores what is the same for all labels, and a sigmoid does not."""
        sizes = np.log(self.table.counts.label_documents)
        trends = {"size": sizes - sizes.mean()}
        return trends | {"level": np.ones(len(sizes))} if self.settings.multi_label else trends

    @property
    def terms(self) -> list[Term]:
        terms = []
        for formula in self.formulas:
            for group, coefficient in self.groups.items():
                default = WORD_COEFFICIENT * formula.unit * coefficient / len(self.formulas)
                terms.append(Term(f"{group}/{formula}", default, formula.unit, default * LEAST_COEFFICIENT))
        return terms + [self.trend_term(group, trend) for trend in self.trends for group in self.groups]

    def trend_term(self, group: str, trend: str) -> Term:
        # The odds of one label against the rest are far from even, so there a trend may be as large as a formula.
        deviation = WORD_COEFFICIENT if self.settings.multi_label else TREND_DEVIATION
        return Term(f"{group}/{trend}", 0.0, deviation, -np.inf)

    def term_values(self, remainder: Remainder) -> list[Array]:
        """In the order of `terms`, in parts that are each (texts, groups, labels)."""
        of_formulas = remainder.sums(self.formulas, with_feature_terms=self.settings.multi_label)
        return of_formulas + [remainder.masses[:, :, None] * trend for trend in self.trends.values()]

    def trend_sum(self, group: str, coefficients: Coefficients) -> Array:
        """(labels,)"""
        total: Array = np.sum([coefficients[f"{group}/{name}"] * trend for name, trend in self.trends.items()], axis=0)
        return total

    def sparse_weights(self, coefficients: Coefficients) -> dict[str, Array]:
        """The arrays of `SparseWeights`."""
        own = by_formula({term: value for term, value in coefficients.items() if term.startswith(f"{self.name}/")})
        arrays = weigh(self.table, own, has_feature_terms=self.settings.multi_label)
        arrays["label_terms"] += [self.trend_sum(group, coefficients) for group in self.groups]
        return arrays

    def shrinking(self, weights: Weights) -> Shrinking:
        assert isinstance(weights, SparseWeights)
        return SparseShrinking(weights, self.table.counts)
