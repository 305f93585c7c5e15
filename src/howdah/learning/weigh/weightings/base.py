"""What a weighting can decide, with the most common answers."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from howdah.arrays import Array
from howdah.learning.features import Scaling
from howdah.learning.weigh.rows import Block, Frequencies, Rows


class Totals(Protocol):
    """What a normaliser may ask of the whole table. `WeightedTable` is the one that answers."""

    @property
    def size(self) -> int: ...
    @property
    def label_totals(self) -> Array: ...
    @property
    def total(self) -> float: ...
    def add_up(self, per_label: Callable[[Block], Array]) -> Array: ...


class Weighting:
    document = Scaling()
    query = Scaling()
    unit = float(2**30)  # sums are whole multiples of 1 / unit
    scores_unknown_words = False
    has_cell_factors = False
    passes = 1
    algorithms: tuple[str, ...] = ("cbayes", "bayes")
    blends = True  # a theta normaliser belongs to one algorithm and alpha, so `auto` then chooses one

    def __init__(self, is_balanced: bool = False) -> None:
        self.is_balanced = is_balanced

    def document_idf(self, rows: Rows) -> Array:
        """Multiplies a training document's values before they are scaled, where there are two passes."""
        return np.ones(len(rows))

    def query_idf(self, frequencies: Frequencies) -> Array | None:
        """Multiplies a query's values before they are scaled."""
        return None

    def unknown_idf(self, documents: int) -> float:
        """The query idf of a feature that no document has."""
        return 1.0

    def weights(self, rows: Rows) -> Array:
        """W[k,j] of each cell: its sum, times the three factors below."""
        weights: Array = rows.sums * rows.spread(self.feature_factors(rows.frequencies))
        if self.is_balanced:
            weights *= self.label_factors(rows.label_documents)[rows.labels]
        if self.has_cell_factors:
            weights *= self.cell_factors(rows.label_documents, rows.labels, rows.documents)
        return weights

    def feature_factors(self, frequencies: Frequencies) -> Array:
        return np.ones(len(frequencies.documents))

    def label_factors(self, label_documents: Array) -> Array:
        """Balanced, it is as if each label had the same number of documents."""
        return label_documents.mean() / label_documents if self.is_balanced else np.ones(len(label_documents))

    def cell_factors(self, label_documents: Array, labels: Array, documents: Array) -> Array:
        """Of cells with these labels and documents."""
        return np.ones(len(labels))

    def smoothing_mass(self, alpha: float, features: Array | int) -> Array | float:
        return alpha * features

    def biases(self, algorithm: str, label_documents: Array) -> Array:
        return np.zeros(label_documents.shape)

    def theta(self, algorithm: str, alpha: float, table: Totals) -> Array | None:
        """The normaliser of each label's weights, where there is one."""
        return None

    def label_scales(self, algorithm: str, alpha: float, table: Totals) -> Array:
        """Multiplies each label's score."""
        return np.ones(len(table.label_totals))
