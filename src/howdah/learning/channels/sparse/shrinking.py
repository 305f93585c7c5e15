"""A sparse channel's weights in fewer bytes: fewer features, fewer cells, shorter hashes and coarser values."""

from dataclasses import replace

import numpy as np

from howdah.arrays import Array, ratios, starts_of
from howdah.kernels.sparse import group_sums, row_of_cells, row_sums
from howdah.kernels.vocabulary import directory_of
from howdah.learning.channels.channel import Shrinking, Shrunk
from howdah.learning.channels.rounding import quantised
from howdah.learning.channels.sparse.weights import SparseWeights, hash_mask
from howdah.learning.sums.counts import Counts

SPARE_HASH_BITS = 14  # so one unknown n-gram in 16,000 is taken for a known one
FEATURE_BYTES = 3.0
CELL_BYTES = 1.5
KNOWING = 0.1  # all features, as a share of what their weights are worth
DISCOUNT = 0.8  # what occurred once mostly never comes again, as Good and Turing found


class SparseShrinking(Shrinking):
    """An item is a cell. A feature stays as long as one of its cells does."""

    def __init__(self, weights: SparseWeights, counts: Counts) -> None:
        weights.check_all_rows()
        self.weights = weights
        self.counts = counts
        starts = weights.row_starts
        self.rows = row_of_cells(starts)
        terms = weights.cell_terms.astype(np.float64)
        self.row_totals = row_sums(starts, terms)

        # Each feature's part in the squared length of a usual query.
        once = counts.total or counts
        occurrences = row_sums(once.row_starts, np.maximum(once.cell_documents, 1.0)) - DISCOUNT
        squares = occurrences * (weights.query_idf**2 if len(weights.query_idf) else 1)
        self.query_shares = squares / squares.sum()
        deviations = terms - self.row_totals[self.rows] / len(counts.labels)
        if counts.bare_documents:  # then it also counts that a feature speaks against all labels
            deviations = np.hypot(deviations, terms + weights.feature_terms[self.rows])
        self.worths = self.query_shares[self.rows] * deviations**2
        # Knowing a common feature is worth something by itself: the text gets an answer, and its query a true length.
        self.worths += KNOWING * self.worths.sum() * ratios(self.query_shares, np.diff(starts))[self.rows]

        # A feature's own bytes are shared by all its cells, or else borne by the best.
        best = np.maximum.reduceat(np.append(self.worths, 0), starts[:-1]) / (FEATURE_BYTES + CELL_BYTES)
        whole = row_sums(starts, self.worths) / (FEATURE_BYTES + CELL_BYTES * np.diff(starts))
        self.worths_per_byte = np.minimum(self.worths / CELL_BYTES, np.maximum(best, whole)[self.rows])

    def keeping(self, items: Array) -> Shrunk:
        weights = self.weights
        item_rows = self.rows[items]
        features = item_rows[np.diff(item_rows, prepend=-1) > 0]
        bits = min(len(features).bit_length() + SPARE_HASH_BITS, 56)
        hashes, firsts = np.unique(weights.hashes[features] & np.uint64(hash_mask(bits)), return_index=True)
        features = features[firsts]
        row_of_feature = np.full(len(weights.hashes), -1)
        row_of_feature[features] = np.arange(len(features))
        cells = items[row_of_feature[item_rows] >= 0]
        cells = cells[np.argsort(row_of_feature[self.rows[cells]], kind="stable")]
        rows = row_of_feature[self.rows[cells]]
        sizes = np.bincount(rows, minlength=len(features))

        # The labels that are left without a cell share the mean of their terms, which becomes the row's zero.
        terms = weights.cell_terms[cells].astype(np.float64)
        dropped = self.row_totals[features] - group_sums(rows, terms, len(features))
        # Where all have one, their own mean does, since smaller values are rounded more finely.
        labels = len(self.counts.labels)
        zeros = np.where(sizes < labels, ratios(dropped, labels - sizes), self.row_totals[features] / labels)
        terms -= zeros[rows]
        coarse = quantised(terms)
        # What moves all labels alike matters only where each stands against the rest.
        feature_terms = weights.feature_terms[features] + zeros if self.counts.total else np.empty(0)
        small = replace(
            weights,
            hashes=hashes,
            hash_bits=np.array([bits], np.int64),
            directory=directory_of(hashes),
            row_starts=starts_of(sizes),
            cell_labels=weights.cell_labels[cells],
            cell_terms=coarse,
            query_idf=quantised(weights.query_idf[features]) if len(weights.query_idf) else weights.query_idf,
            feature_terms=quantised(feature_terms),
        )
        shares = self.query_shares[features]
        rounding = (shares[rows] * (coarse - terms) ** 2).sum()
        rounding += (shares[: len(feature_terms)] * (small.feature_terms - feature_terms) ** 2).sum() * labels
        return Shrunk(small, float(shares.sum()), float(self.worths[cells].sum() - rounding))
