"""Each view of each field is a group with its own share in the blend, so one cell can outweigh a long text.

A token that n documents have, of which n[k] have the label k, multiplies its share p[k] of all documents by

    lift[k] = (n[k] + m p[k]) / ((n + m) p[k])

That is Cestnik's m-estimate, in which m documents of the usual mix are added. A term adds up the logarithms of the
lifts, at one m. A token that was never seen has a lift of 1, so an id or an empty cell adds nothing.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from howdah.arrays import Array, find_sorted, take_runs
from howdah.kernels.sparse import row_of_cells, row_sums
from howdah.kernels.vocabulary import Vocabulary
from howdah.learning.channels.channel import Channel, Coefficients, Scored, Shrinking, Shrunk, Term, Weights
from howdah.learning.channels.fields.kinds import VIEWS, Layout, kinds_of
from howdah.learning.channels.fields.scoring import VIEWS_A_FIELD, FieldWeights, Query, vocabulary_of, with_fields
from howdah.learning.channels.rounding import quantised
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.overlap import Overlap
from howdah.learning.sums.counts import Counts
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

SMOOTHINGS = (2, 20)  # the values of m
DEFAULT = 0.8  # with no evidence, the sum of a field's coefficients
DEVIATION = 0.7
NOT_USED = -1


class Fields(Channel):
    name = "fields"
    weights_type = FieldWeights
    has_equal_share = False

    def __init__(self, table: WeightedTable, settings: Settings, counts: Counts) -> None:
        super().__init__(table, settings)
        self.counts = counts
        self.layout = Layout.of(counts)
        self.shares = counts.label_documents / counts.documents
        self.groups = np.full(len(counts.hashes), NOT_USED)  # (features,)
        self.names: dict[int, tuple[str, int]] = {}  # by group: its name, and how many views its field has
        for field, kind in enumerate(kinds_of(table.features.fields, counts, self.layout)):
            for place, view in enumerate(VIEWS[kind] if kind else ""):
                self.groups[self.layout.rows(field, view)] = group = field * VIEWS_A_FIELD + place
                self.names[group] = f"fields/{field}{view}", len(VIEWS[kind or ""])

    @classmethod
    def of(cls, table: WeightedTable, settings: Settings) -> "Fields | None":
        channel = cls(table, settings, table.counts.fields) if table.counts.fields else None
        return channel if channel and (channel.groups != NOT_USED).any() else None

    @property
    def is_optional(self) -> bool:
        return False

    @property
    def terms(self) -> list[Term]:
        return [
            Term(f"{name}/m {m}", DEFAULT / views / len(SMOOTHINGS), DEVIATION, 0.0)
            for name, views in self.names.values()
            for m in SMOOTHINGS
        ]

    def leave_out(self, left_out: LeftOut, overlap: Overlap) -> Scored:
        counts = self.counts
        labels = len(self.shares)
        query = Query.of(self.table.features, left_out.texts, self._vocabulary)
        taken, taken_in_all = left_out.of_fields(query.texts, counts.hashes[query.rows])
        in_all = self.layout.documents[query.rows] - taken_in_all  # (tokens,)
        known = np.flatnonzero((in_all > 0) & (self.groups[query.rows] != NOT_USED))
        starts, cells = take_runs(counts.row_starts, query.rows[known])
        owners = row_of_cells(starts)
        cell_labels = counts.cell_labels[cells]
        documents = counts.cell_documents[cells].astype(np.float64)
        places, is_there = find_sorted(known[owners] * labels + cell_labels, taken.rows * labels + taken.labels)
        np.subtract.at(documents, places[is_there], taken.documents[is_there])

        query = Query(query.texts[known], query.rows[known])
        values = query.values(groups := self.groups[query.rows])
        slots = query.texts * len(self.names) + np.searchsorted(list(self.names), groups)
        size = left_out.texts.size * len(self.names)
        terms = np.empty((size, len(SMOOTHINGS), labels), np.float32)
        for place, m in enumerate(SMOOTHINGS):
            by_cell = values[owners] * self._cell_terms(np.maximum(documents, 0), cell_labels, m)
            terms[:, place] = np.bincount(slots[owners] * labels + cell_labels, by_cell, size * labels).reshape(
                -1, labels
            )
            terms[:, place] -= np.bincount(slots, values * np.log1p(in_all[known] / m), size)[:, None]
        terms = terms.reshape(left_out.texts.size, -1, labels)
        return Scored(terms, with_fields(overlap, left_out.texts, query.texts), len(cells))

    def weights(self, coefficients: Coefficients) -> FieldWeights:
        counts = self.counts
        owners = row_of_cells(self.counts.row_starts)
        cell_terms = np.zeros(len(owners))
        feature_terms = np.zeros(len(self.groups))
        for m in SMOOTHINGS:
            by_group = np.zeros(max(self.names) + 2)  # the last is for those that are not used
            by_group[list(self.names)] = [coefficients[f"{name}/m {m}"] for name, _ in self.names.values()]
            by_row = by_group[self.groups]
            cell_terms += by_row[owners] * self._cell_terms(counts.cell_documents, counts.cell_labels, m)
            feature_terms -= by_row * np.log1p(self.layout.documents / m)
        by_feature = counts.hashes, self.groups.astype(np.uint8), feature_terms.astype(np.float32)
        whole = FieldWeights(*by_feature, counts.row_starts, counts.cell_labels, cell_terms.astype(np.float32))
        return whole.take(np.flatnonzero(self.groups != NOT_USED))

    def shrinking(self, weights: Weights) -> Shrinking:
        assert isinstance(weights, FieldWeights)
        return FieldShrinking(
            weights, self.layout.documents[self.groups != NOT_USED] / self.counts.documents, self.shares
        )

    def _cell_terms(self, documents: Array, labels: Array, m: float) -> Array:
        return np.asarray(np.log1p(documents / (m * self.shares[labels])))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.counts.hashes)


class FieldShrinking(Shrinking):
    """An item is a token."""

    def __init__(self, weights: FieldWeights, frequencies: Array, shares: Array) -> None:
        self.weights = weights
        weighed = shares[weights.cell_labels] * weights.cell_terms
        means, squares = (row_sums(weights.row_starts, own) for own in (weighed, weighed * weights.cell_terms))
        self.worths = frequencies * np.maximum(squares - means**2, 0)
        self.worths_per_byte = self.worths / (11 + 2 * np.diff(weights.row_starts))

    def keeping(self, items: Array) -> Shrunk:
        small = self.weights.take(items)
        rounded = {name: quantised(getattr(small, name)).astype(np.float32) for name in ("cell_terms", "feature_terms")}
        return Shrunk(replace(small, **rounded), 1.0, float(self.worths[items].sum()))
