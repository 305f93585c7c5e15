"""Transformed weight-normalised Complement Naive Bayes (Rennie, Shih, Teevan and Karger, 2003)."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.features import Scaling
from howdah.learning.weigh.algorithms import Formula, cell_terms
from howdah.learning.weigh.rows import Block, Rows
from howdah.learning.weigh.weightings.base import Totals, Weighting


class Twcnb(Weighting):
    document = Scaling(damped=True, length="values")
    passes = 2
    algorithms = ("cbayes",)
    blends = False

    def document_idf(self, rows: Rows) -> Array:
        return rows.frequencies.plain_idf

    def theta(self, algorithm: str, alpha: float, table: Totals) -> Array:
        """The sum of each label's weights, none of which is negative."""
        cbayes = Formula("cbayes", alpha)
        label_terms = cbayes.label_terms(table.label_totals, table.total, self.smoothing_mass(alpha, table.size))

        def weight_sums(block: Block) -> Array:
            shared = len(block.rows) * label_terms + cbayes.feature_terms(block).sum()
            one_group = np.zeros(len(block.rows), np.int64)
            sums: Array = shared + block.rows.by_label(cell_terms(block, {cbayes: [1.0]}, one_group).astype(np.float64))
            return sums

        return table.add_up(weight_sums)

    def label_scales(self, algorithm: str, alpha: float, table: Totals) -> Array:
        # With one feature, every weight is ln 1.
        return 1 / self.theta(algorithm, alpha, table) if table.size > 1 else np.ones(len(table.label_totals))
