"""What families of near-copies have added to the table, so that a text can be left out with all its relatives."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, cut_runs, starts_of, take_runs
from howdah.kernels.count import Table
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.tokenize import Texts
from howdah.learning.count.sample import Sample
from howdah.learning.tune.taking_out import Cells
from howdah.learning.weigh.weighted import WeightedTable
from howdah.parallel import map_in_threads

ALONE = -1  # the family of a text without relatives


class Members(NamedTuple):
    """Some texts with relatives, once for each label that they have."""

    texts: pa.Array
    families: Array
    labels: Array  # the number of labels stands for the total of a multi-label model
    weights: Array


class Kin:
    """A table of sums like the model's, whose columns are the *pairs* of a family and a label."""

    def __init__(self, table: WeightedTable, pairs: Array, members: Iterable[Members]) -> None:
        """`pairs` are those of all members, as `pairs_of` gives them."""
        self.pairs, self.labels, weighting = np.unique(pairs), len(table.counts.labels), table.weighting
        self.unit = weighting.unit
        sums, idf = Table(weighting.unit, table.threads), table.document_vocabulary if weighting.passes > 1 else None

        def add(some: Members) -> Array:
            codes = self.pairs.searchsorted(pairs_of(some.families, some.labels)).astype(np.uint32)
            bag, texts = table.features.bag(weighting.document, idf), Texts.from_arrow(some.texts)
            sums.add(bag, texts, np.arange(len(codes) + 1), codes, some.weights)
            return np.stack([codes, np.ceil(some.weights)]).astype(np.int64)

        self.documents = np.zeros(len(self.pairs), np.int64)
        for codes, copies in map_in_threads(add, members, table.threads):
            np.add.at(self.documents, codes, copies)
        self.table = sums.drain(
            np.arange(len(self.pairs), dtype=np.uint32), partial(map_in_threads, threads=table.threads)
        )
        self.keys = row_of_cells(self.table["row_starts"]) * len(self.pairs) + self.table["cell_labels"]

    def copies(self, families: Array) -> Array:
        """(families, labels) the documents in each. They are 0 for `ALONE`."""
        owners, pairs = _between(*self._pairs_of(families))
        copies = np.zeros((len(families), self.labels + 1), np.int64)
        copies[owners, self.pairs[pairs] & 0xFFFFFFFF] = self.documents[pairs]
        return copies[:, :-1]

    def cells(self, hashes: Array, families: Array) -> Cells:
        """For rows that are each a feature of a text in a family."""
        rows = np.flatnonzero(families != ALONE)
        firsts = self.table["hashes"].searchsorted(hashes[rows]) * len(self.pairs)
        owners, cells = _between(*(self.keys.searchsorted(firsts + edge) for edge in self._pairs_of(families[rows])))
        labels = self.pairs[self.table["cell_labels"][cells]] & 0xFFFFFFFF
        return Cells(
            rows[owners], labels, self.table["cell_sums"][cells] / self.unit, self.table["cell_documents"][cells]
        )

    def _pairs_of(self, families: Array) -> tuple[Array, Array]:
        return self.pairs.searchsorted(families << 32), self.pairs.searchsorted(families + 1 << 32)


def pairs_of(families: Array, labels: Array) -> Array:
    pairs: Array = families << 32 | labels
    return pairs


def with_relatives(families: Array) -> Array:
    """The same numbers, but `ALONE` for a family of one text."""
    return np.where(np.bincount(families)[families] > 1, families, ALONE)


def kin_of(sample: Sample, families: Array, table: WeightedTable) -> Kin:
    """That of the sample's texts whose `families` are not `ALONE`."""
    chosen = np.flatnonzero(families != ALONE)
    sample, families = sample[chosen], families[chosen]
    owners, labels, weights = row_of_cells(sample.starts), sample.labels, sample.weights.astype(np.float64)
    if table.counts.total:
        owners = np.append(owners, np.arange(len(sample)))
        labels = np.append(labels, np.full(len(sample), len(table.counts.labels)))
        weights = np.append(weights, sample.documents)
    parts = (
        Members(sample[owners[some]].strings, families[owners[some]], labels[some], weights[some])
        for some in cut_runs(starts_of(sample.tokens[owners]), 1 << 16)
    )
    return Kin(table, pairs_of(families[owners], labels), parts)


def _between(starts: Array, ends: Array) -> tuple[Array, Array]:
    """All numbers in some ranges, and before them which range each is in."""
    new_starts, numbers = take_runs(np.column_stack([starts, ends]).ravel(), np.arange(0, 2 * len(starts), 2))
    return row_of_cells(new_starts), numbers
