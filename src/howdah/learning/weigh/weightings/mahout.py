"""What Mahout 0.5 computes, with the vocabulary's size held at its trained value."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.features import Scaling
from howdah.learning.weigh.rows import Block
from howdah.learning.weigh.weightings.base import Totals, Weighting


class Mahout(Weighting):
    document = Scaling(damped=True, length="counts")
    scores_unknown_words = True
    has_cell_factors = True
    blends = False

    def cell_factors(self, label_documents: Array, labels: Array, documents: Array) -> Array:
        if not label_documents.any():  # an imported model has its weights in place of sums
            return np.ones(len(labels))
        idf: Array = np.log(label_documents[labels] / np.maximum(documents, 1))
        return idf

    def smoothing_mass(self, alpha: float, features: Array | int) -> Array | float:
        return features

    def theta(self, algorithm: str, alpha: float, table: Totals) -> Array:
        totals, features = table.label_totals, table.size
        total = totals.sum()
        labels = len(totals)

        def bayes(block: Block) -> Array:
            return block.rows.by_label(np.log((block.weights + alpha) / (totals[block.rows.labels] + features)))

        def cbayes(block: Block) -> Array:
            everywhere = np.log(block.feature_totals + alpha).sum() - len(block.rows) * np.log(
                total - totals + features
            )
            shares = 2 * block.weights / (total / features + labels * block.weights) if total else block.weights
            theta: Array = everywhere + block.rows.by_label(np.log1p(-shares))
            return theta

        return table.add_up(bayes if algorithm == "bayes" else cbayes)

    def label_scales(self, algorithm: str, alpha: float, table: Totals) -> Array:
        if algorithm == "bayes":
            return super().label_scales(algorithm, alpha, table)
        # Theta is negative, but for a huge alpha or a lone feature. Mahout then picks the worst label, or none.
        sizes = np.abs(self.theta(algorithm, alpha, table))
        scales: Array = max(1, sizes.max()) / np.where(sizes > 0, sizes, 1)
        return scales
