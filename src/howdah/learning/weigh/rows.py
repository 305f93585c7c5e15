"""Some rows of the table of sums, in the form that the formulas read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import group_sums, row_of_cells, row_sums, spread
from howdah.learning.sums.counts import Counts


@dataclass(frozen=True, eq=False)
class Frequencies:
    documents: Array  # df[j]
    total_documents: int  # D

    @property
    def plain_idf(self) -> Array:
        """ln(D / df[j])"""
        idf: Array = np.log(self.total_documents / np.maximum(self.documents, 1))
        return idf

    @cached_property
    def smoothed_idf(self) -> Array:
        """ln((1 + D) / (1 + df[j])) + 1"""
        documents = self.documents.clip(0, self.total_documents)  # letters count once for each word
        idf: Array = np.log((1 + self.total_documents) / (1 + documents)) + 1
        return idf


@dataclass(frozen=True, eq=False)
class Rows:
    starts: Array
    labels: Array  # k of each cell
    sums: Array  # T[k,j]
    documents: Array  # DF[k,j]
    label_documents: Array  # N[k]
    total_documents: int  # D
    total: "Rows | None" = None  # as in Counts

    @classmethod
    def of(cls, counts: Counts, features: slice, unit: float) -> "Rows":
        starts = counts.row_starts[features.start : features.stop + 1]
        cells = slice(starts[0], starts[-1])
        return cls(
            starts - starts[0],
            counts.cell_labels[cells],
            counts.cell_sums[cells] * (1 / unit),
            counts.cell_documents[cells].astype(np.float64),
            counts.label_documents,
            counts.documents,
            cls.of(counts.total, features, unit) if counts.total else None,
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def row_of_cell(self) -> Array:
        return row_of_cells(self.starts)

    @cached_property
    def frequencies(self) -> Frequencies:
        documents = self.by_feature(self.documents) if self.total is None else self.total.documents
        return Frequencies(documents, self.total_documents)

    def by_feature(self, cells: Array) -> Array:
        return row_sums(self.starts, cells)

    def by_label(self, cells: Array) -> Array:
        return group_sums(self.labels, cells, len(self.label_documents))

    def spread(self, features: Array) -> Array:
        """Each feature's value, once for each of its cells."""
        return spread(self.starts, features.astype(np.float64, copy=False))


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows with their weights."""

    rows: Rows
    weigh: Callable[[Rows], Array]  # a weighting's formula for W

    @cached_property
    def weights(self) -> Array:
        """W[k,j]"""
        return self.weigh(self.rows)

    @cached_property
    def feature_totals(self) -> Array:
        """Sj[j]"""
        return self.rows.by_feature(self.weights) if self.rows.total is None else self.weigh(self.rows.total)

    @cached_property
    def complements(self) -> Array:
        """Sj[j] - W[k,j]: the feature's weight under all other labels."""
        complements: Array = np.maximum(self.rows.spread(self.feature_totals) - self.weights, 0)
        return complements
