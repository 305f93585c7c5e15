"""Rows of a table with some texts taken out of them, and those texts' sums against what is left."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import group_sums, row_of_cells, row_sums
from howdah.kernels.terms import changed_cells, sums_without
from howdah.learning.weigh.algorithms import COMPLEMENT, Formula, in_fitting_groups, in_lanes
from howdah.learning.weigh.rows import Frequencies
from howdah.learning.weigh.weighted import WeightedTable


class Cells(NamedTuple):
    """What to take from some rows. Each field is (cells,)."""

    rows: Array
    labels: Array
    sums: Array  # in the weighting's unit
    documents: Array

    def take(self, cells: Array) -> "Cells":
        return Cells(*(values[cells] for values in self))

    def joined(self, other: "Cells") -> "Cells":
        return Cells(*map(np.concatenate, zip(self, other, strict=True)))


class Removal:
    """How some rows change when their texts are taken out. No row is copied: only a few cells and the idf change.

    A weight is a product: W[k,j] = T[k,j] * label factor * cell factor * feature factor.
    """

    def __init__(
        self, table: WeightedTable, texts: Array, features: Array, taken: Cells, total: "Removal | None" = None
    ) -> None:
        """`texts` and `features` are (rows,). `total` is the change to the total of a multi-label model."""
        counts, weighting = table.counts, table.weighting
        self.counts = counts
        self.texts = texts
        self.features = features
        changes = changed_cells(counts, features, taken)
        self.change_starts, self.changed, self.cells = changes.starts, changes.places, changes.row_cells
        self.taken = Cells(row_of_cells(changes.starts), changes.labels, changes.lost_sums, changes.lost_documents)

        self.documents_left = changes.documents_before - changes.lost_documents  # (changed cells,)
        sums_left = np.maximum(changes.sums_before - changes.lost_sums, 0) * (self.documents_left > 0)
        self.label_factors = weighting.label_factors(counts.label_documents) / weighting.unit
        self.cell_factors = table.cell_factors
        self.changed_weights = sums_left * self.label_factors[self.taken.labels]
        if self.cell_factors is not None:
            self.changed_weights *= weighting.cell_factors(
                counts.label_documents, self.taken.labels, self.documents_left
            )

        self.before: Frequencies = total.before if total else Frequencies(changes.row_documents, counts.documents)
        rest = changes.row_documents - row_sums(changes.starts, changes.lost_documents.astype(np.float64))
        self.after: Frequencies = total.after if total else Frequencies(rest, counts.documents)
        self.factors_before = weighting.feature_factors(self.before)
        self.factors_after = weighting.feature_factors(self.after)
        self.given_totals: Array | None = None
        self.total_lost: Array | None = None  # (rows,)
        if total:  # which has one cell in each row
            whole = total.counts.cell_sums[features] * total.label_factors[0]
            left = whole.copy()
            left[total.taken.rows] = total.changed_weights
            self.given_totals = left * self.factors_after
            self.total_lost = whole * self.factors_before - self.given_totals


class Remainder:
    """A table as each of some texts finds it."""

    def __init__(self, table: WeightedTable, texts: int, removal: Removal) -> None:
        self.table = table
        self.removal = removal
        self.texts = removal.texts  # (rows,) whose each row is
        self.cells = removal.cells  # how many the rows have
        self._text_starts = self.texts.searchsorted(np.arange(texts + 1))
        self.is_known = removal.after.documents > 0  # (rows,)
        self.vocabulary_sizes = np.maximum(table.size - self.by_text(1.0 - self.is_known), 1)  # V: (texts,)

    def by_text(self, rows: Array) -> Array:
        return row_sums(self._text_starts, rows)

    def ask(self, query: Array, hashes: Array) -> None:
        """Sets each row's value."""
        texts = len(self.vocabulary_sizes)
        groups = self.table.features.groups
        self.query = query
        self.groups = self.table.features.groups_of(hashes)
        self.masses = group_sums(self.texts * groups + self.groups, query, texts * groups).reshape(texts, groups)

    def sums(self, formulas: Sequence[Formula], with_feature_terms: bool = True) -> list[Array]:
        """For each formula, query times weight, as (texts, groups, labels). algorithms.py has a weight's terms."""
        return [sums for some in in_fitting_groups(formulas) for sums in self._sums(some, with_feature_terms)]

    def _sums(self, formulas: Sequence[Formula], with_feature_terms: bool) -> list[Array]:
        table = self.table
        parts = sum(len(formula.parts) for formula in formulas)
        labels = len(table.counts.labels)
        shape = len(self.masses), parts, table.features.groups, labels + with_feature_terms
        of_cells, lost = sums_without(self.removal, self.query, self.groups, shape, in_lanes(formulas))
        label_totals = np.maximum(table.label_totals - lost, 0)  # Sk: (texts, labels)
        total_lost = self.removal.total_lost
        total = table.total - (lost.sum(axis=1) if total_lost is None else self.by_text(total_lost))  # S: (texts,)

        results = []
        by_part = iter(of_cells.swapaxes(0, 1))
        for formula in formulas:
            mass = table.weighting.smoothing_mass(formula.alpha, self.vocabulary_sizes[:, None])
            sums = self.masses[:, :, None] * formula.label_terms(label_totals, total[:, None], mass)[:, None, :]
            for part, own in zip(formula.parts, by_part, strict=False):
                sums += own[:, :, :labels]
                if with_feature_terms and part == COMPLEMENT:
                    sums -= own[:, :, labels:]
            results.append(sums)
        return results
