"""The words as a blend of formulas, or under just one."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.channels.channel import Coefficients, Scored, Term
from howdah.learning.channels.sparse.channel import WORD_COEFFICIENT, SparseChannel
from howdah.learning.channels.sparse.formulas import blends, by_formula
from howdah.learning.channels.sparse.weights import weigh
from howdah.learning.channels.words.measured import MEASURED_COEFFICIENTS
from howdah.learning.channels.words.scoring import WordWeights
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.overlap import Overlap
from howdah.learning.weigh.algorithms import Formula
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

BIAS = "words/bias"  # stands for a group that every text has once


class Words(SparseChannel):
    """Each length of n-gram is a group."""

    name = "words"
    weights_type = WordWeights
    measured_coefficients = MEASURED_COEFFICIENTS

    def __init__(self, table: WeightedTable, settings: Settings) -> None:
        # N-grams overlap, so they count the same evidence n times.
        super().__init__(table, settings, {str(n): 1 / n for n in range(1, table.features.groups + 1)})

    @classmethod
    def of(cls, table: WeightedTable, settings: Settings) -> "Words":
        return (Words if blends(settings) else OneFormula)(table, settings)

    @property
    def is_optional(self) -> bool:
        return False

    @property
    def terms(self) -> list[Term]:
        return super().terms + [self.trend_term(BIAS, trend) for trend in self.trends]

    def leave_out(self, left_out: LeftOut, overlap: Overlap) -> Scored:
        biases = np.tile(list(self.trends.values()), (left_out.texts.size, 1, 1))
        terms = np.concatenate([*self.term_values(left_out.words), biases], axis=1, dtype=np.float32)
        return Scored(terms, overlap, left_out.words.cells)

    def weights(self, coefficients: Coefficients) -> WordWeights:
        return WordWeights(**self.sparse_weights(coefficients) | {"biases": self.trend_sum(BIAS, coefficients)})


class OneFormula(Words):
    """Each term is a formula's whole score, with its normaliser and its prior. Tuning picks one of them."""

    def __init__(self, table: WeightedTable, settings: Settings) -> None:
        super().__init__(table, settings)
        self._scales: dict[Formula, Array] = {}

    def scales(self, formula: Formula) -> Array:
        if formula not in self._scales:
            self._scales[formula] = self.table.weighting.label_scales(*formula, self.table)
        return self._scales[formula]

    @property
    def terms(self) -> list[Term]:
        """A default is the coefficient that would make the formula's scores about as large as those of a blend."""
        defaults = {own: WORD_COEFFICIENT * own.unit / float(self.scales(own).mean()) for own in self.formulas}
        return [Term(f"words/all/{formula}", default, 0.0, 0.0) for formula, default in defaults.items()]

    def leave_out(self, left_out: LeftOut, overlap: Overlap) -> Scored:
        label_documents = np.maximum(self.table.counts.label_documents - left_out.copies, 1)

        def scores(formula: Formula, by_group: Array) -> Array:
            sums: Array = by_group.sum(axis=1) * self.scales(formula)
            sums += self.table.weighting.biases(formula.algorithm, label_documents)
            return sums

        terms = np.stack(list(map(scores, self.formulas, left_out.words.sums(self.formulas))), axis=1, dtype=np.float32)
        return Scored(terms, overlap, left_out.words.cells)

    def weights(self, coefficients: Coefficients) -> WordWeights:
        (formula,) = by_formula(coefficients)
        arrays = weigh(self.table, {formula: [1.0] * len(self.groups)}, has_feature_terms=formula.algorithm != "bayes")
        biases = self.table.weighting.biases(formula.algorithm, self.table.counts.label_documents)
        return WordWeights(**arrays | {"label_scales": self.scales(formula), "biases": biases})
