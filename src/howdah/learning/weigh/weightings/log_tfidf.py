"""The default: damped counts at unit length, with a smoothed idf on both the sums and the query."""

import math

from howdah.arrays import Array
from howdah.learning.features import Scaling
from howdah.learning.weigh.rows import Frequencies
from howdah.learning.weigh.weightings.base import Weighting


class LogTfidf(Weighting):
    document = Scaling(damped=True, length="values")
    query = Scaling(damped=True, length="values")

    def query_idf(self, frequencies: Frequencies) -> Array:
        return frequencies.smoothed_idf

    def unknown_idf(self, documents: int) -> float:
        return math.log(1 + documents) + 1

    def feature_factors(self, frequencies: Frequencies) -> Array:
        return frequencies.smoothed_idf
