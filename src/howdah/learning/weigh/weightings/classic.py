"""The formula that Mahout's documentation gives."""

from howdah.arrays import Array
from howdah.learning.features import Scaling
from howdah.learning.weigh.rows import Frequencies
from howdah.learning.weigh.weightings.base import Weighting


class Classic(Weighting):
    document = Scaling(length="rms")

    def feature_factors(self, frequencies: Frequencies) -> Array:
        return frequencies.plain_idf

    def smoothing_mass(self, alpha: float, features: Array | int) -> Array | float:
        return features
