"""Transformed weight-normalised Complement Naive Bayes (Rennie, Shih, Teevan and Karger, 2003)."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.weigh.algorithms import ComplementBayes
from howdah.learning.weigh.rows import Rows
from howdah.learning.weigh.weighted import Block, WeightedTable
from howdah.learning.weigh.weightings.base import Scaling, Weighting


class Twcnb(Weighting):
    document = Scaling(damped=True, length="values")
    passes = 2
    algorithms = ("cbayes",)
    blends = False

    def document_idf(self, rows: Rows) -> Array:
        return rows.plain_idf

    def theta(self, algorithm: str, alpha: float, table: WeightedTable) -> Array:
        """The sum of each label's weights, none of which is negative."""
        cbayes = ComplementBayes()
        label_terms = cbayes.label_terms(
            table.label_totals, table.total, alpha, self.smoothing_mass(alpha, table.features)
        )

        def weight_sums(block: Block) -> Array:
            shared = len(block.rows) * label_terms + cbayes.feature_terms(block, alpha).sum()
            sums: Array = shared + block.rows.by_label(cbayes.cell_terms(block, alpha))
            return sums

        return table.add_up(weight_sums)

    def label_scales(self, algorithm: str, alpha: float, table: WeightedTable) -> Array:
        # With one feature, every weight is ln 1.
        return 1 / self.theta(algorithm, alpha, table) if table.features > 1 else np.ones(len(table.counts.labels))
