"""The formula that Mahout's documentation gives."""

from howdah.arrays import Array
from howdah.learning.features import Scaling
from howdah.learning.weigh.rows import Rows
from howdah.learning.weigh.weightings.base import Weighting


class Classic(Weighting):
    document = Scaling(length="rms")

    def plain_weights(self, rows: Rows) -> Array:
        weights: Array = rows.sums * rows.spread(rows.plain_idf)
        return weights

    def smoothing_mass(self, alpha: float, features: Array | int) -> Array | float:
        return features
