"""Rows of a table with some texts taken out of them, and those texts' sums against what is left."""

from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import group_sums, row_sums, rows_without, take_from_cells
from howdah.learning.sums.counts import Counts
from howdah.learning.weigh.algorithms import ALGORITHMS, Formula
from howdah.learning.weigh.rows import Block, Rows
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings.base import Weighting


class Vectors(NamedTuple):
    """The features of some texts. Each field is (rows,)."""

    texts: Array  # whose feature it is
    features: Array  # its place in the table
    added: Array  # what one copy of the text added to its sums, in the weighting's unit


class Cells(NamedTuple):
    """What to take from some rows. Each field is (cells,)."""

    rows: Array
    labels: Array
    sums: Array
    documents: Array

    def take(self, cells: Array) -> "Cells":
        return Cells(*(values[cells] for values in self))


class Removal(NamedTuple):
    """The rows before and after their texts are taken out."""

    before: Rows
    block: Block  # the rows after, with their weights
    lost: Array  # (texts, labels) the weight that goes with each text

    @classmethod
    def of(
        cls,
        counts: Counts,
        weighting: Weighting,
        vectors: Vectors,
        copies: Array,
        multiples: Array,
        cells: Cells | None,
        total: "Removal | None" = None,
    ) -> "Removal":
        """`copies` and `multiples` are (texts, labels): how often a text counts as a document, and in the sums.

        `cells` are taken out as well.
        """
        starts, labels, sums, documents = rows_without(
            counts, weighting.unit, vectors.features, vectors.texts, vectors.added, copies, multiples.astype(np.float64)
        )
        if cells is not None:
            take_from_cells(starts, labels, sums[1], documents[1], cells)
        sizes = counts.label_documents, counts.documents
        before = Rows(starts, labels, sums[0], documents[0], *sizes, total.before if total else None)
        after = Rows(starts, labels, sums[1], documents[1], *sizes, total.after if total else None)
        block = Block(after, weighting.weights)
        lost = weighting.weights(before) - block.weights  # (cells,)
        return cls(before, block, after.by_group(lost, np.ones(len(after)), vectors.texts, len(copies)))

    @property
    def after(self) -> Rows:
        return self.block.rows

    def taken(self) -> Cells:
        before, after = self.before, self.after
        cells = np.flatnonzero(before.documents != after.documents)
        differences = before.sums[cells] - after.sums[cells], before.documents[cells] - after.documents[cells]
        return Cells(after.starts.searchsorted(cells, "right") - 1, after.labels[cells], *differences)


class Remainder:
    """A table as each of some texts finds it. `total` is the change to the total of a multi-label model."""

    def __init__(self, table: WeightedTable, texts: Array, change: Removal, total: Removal | None) -> None:
        self.table = table
        self.texts = texts  # (rows,) whose each row is
        self._text_starts = texts.searchsorted(np.arange(len(change.lost) + 1))
        self.change = change
        self.total_change = total
        self.block = change.block
        self.label_totals = np.maximum(table.label_totals - change.lost, 0)  # Sk: (texts, labels)
        self.total = table.total - (total or change).lost.sum(axis=1, keepdims=True)  # S: (texts, 1)
        self.is_known = change.after.feature_documents > 0  # (rows,)
        self.vocabulary_sizes = np.maximum(table.size - self.by_text(1.0 - self.is_known), 1)  # V: (texts,)

    def by_text(self, rows: Array) -> Array:
        return row_sums(self._text_starts, rows)

    def ask(self, query: Array, hashes: Array) -> None:
        """Sets each row's value. Rows are added up for each text and group, which `bins` numbers as one."""
        features, size = self.table.features, len(self.total)
        self.query = query
        self.bins = self.texts * features.groups + features.groups_of(hashes)
        self.masses = group_sums(self.bins, query, size * features.groups).reshape(size, features.groups)

    def sums(self, formula: Formula) -> Array:
        """Query times weight, as (texts, groups, labels). A weight has three terms: see algorithms.py."""
        texts, groups = self.masses.shape
        algorithm = ALGORITHMS[formula.algorithm]
        alpha = formula.alpha
        cell_terms = algorithm.cell_terms(self.block, alpha)
        sums = self.block.rows.by_group(cell_terms, self.query, self.bins, texts * groups).reshape(texts, groups, -1)

        feature_terms = algorithm.feature_terms(self.block, alpha)
        if feature_terms.any():
            sums += group_sums(self.bins, self.query * feature_terms, texts * groups).reshape(texts, groups, 1)

        mass = self.table.weighting.smoothing_mass(alpha, self.vocabulary_sizes[:, None])
        label_terms = algorithm.label_terms(self.label_totals, self.total, alpha, mass)  # (texts, labels)
        sums += self.masses[:, :, None] * label_terms[:, None, :]
        return sums
