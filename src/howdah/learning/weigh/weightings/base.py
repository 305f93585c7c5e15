"""What a weighting can decide, with the most common answers."""

from typing import Literal, NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.learning.weigh.rows import Rows
from howdah.learning.weigh.weighted import WeightedTable


class Scaling(NamedTuple):
    """How a document's counts c become its values."""

    damped: bool = False  # ln(1 + c) in place of c
    # The divisor: the L2 length of the values or of the counts, or the counts' root mean square.
    length: Literal["none", "values", "counts", "rms"] = "none"


class Weighting:
    document = Scaling()
    query = Scaling()
    unit = float(2**30)  # sums are whole multiples of 1 / unit
    scores_unknown_words = False
    passes = 1
    algorithms: tuple[str, ...] = ("cbayes", "bayes")
    blends = True  # a theta normaliser belongs to one algorithm and alpha, so `auto` then chooses one

    def document_idf(self, rows: Rows) -> Array:
        """Multiplies a training document's values before they are scaled, where there are two passes."""
        return np.ones(len(rows))

    def query_idf(self, rows: Rows) -> Array | None:
        """Multiplies a query's values before they are scaled."""
        return None

    def weights(self, rows: Rows) -> Array:
        """W[k,j] of each cell."""
        return rows.sums

    def smoothing_mass(self, alpha: float, features: Array | int) -> Array | float:
        return alpha * features

    def biases(self, algorithm: str, label_documents: Array) -> Array:
        return np.zeros(label_documents.shape)

    def theta(self, algorithm: str, alpha: float, table: WeightedTable) -> Array | None:
        """The normaliser of each label's weights, where there is one."""
        return None

    def label_scales(self, algorithm: str, alpha: float, table: WeightedTable) -> Array:
        """Multiplies each label's score."""
        return np.ones(len(table.counts.labels))
