"""What families of near-copies have added to the table, so that a text can be left out with all its relatives."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, cut_runs, distinct, starts_of, take_runs
from howdah.kernels.count import Table
from howdah.kernels.sparse import cells_between, row_of_cells
from howdah.kernels.texts import Texts
from howdah.kernels.vocabulary import Vocabulary, directory_of
from howdah.learning.field_tokens import FIELD_TOKENS, tokens_of_fields
from howdah.learning.holdout.removal import Cells
from howdah.learning.holdout.sample import Sample
from howdah.learning.weigh.weighted import WeightedTable
from howdah.parallel import map_in_threads

ALONE = -1  # the family of a text that is left out without relatives


class Members(NamedTuple):
    """Some texts with relatives, once for each label that they have."""

    texts: pa.Array
    families: Array
    labels: Array  # the number of labels stands for the total of a multi-label model
    weights: Array

    @property
    def pairs(self) -> Array:
        pairs: Array = self.families << 32 | self.labels
        return pairs


class FamilySums:
    """A table of sums like the model's, whose columns are the *pairs* of a family and a label."""

    def __init__(self, table: WeightedTable, pairs: Array, members: Iterable[Members]) -> None:
        """`pairs` are those of all members."""
        weighting = table.weighting
        self.pairs = distinct(pairs)
        self.labels = len(table.counts.labels)
        sums = Table(weighting.unit, table.threads)
        field_sums = Table(1.0, table.threads) if table.counts.fields else None
        idf = table.document_vocabulary if weighting.passes > 1 else None

        def add(some: Members) -> Array:
            columns = self.pairs.searchsorted(some.pairs).astype(np.uint32)
            bag = table.features.bag(weighting.document, idf)
            texts = Texts.from_arrow(some.texts)
            by_text = (np.arange(len(columns) + 1), columns, some.weights)
            sums.add(bag, texts, *by_text)
            if field_sums:
                field_sums.add(FIELD_TOKENS.bag(), tokens_of_fields(texts, table.features), *by_text)
            return np.stack([columns, np.ceil(some.weights)]).astype(np.int64)

        self.pair_documents = np.zeros(len(self.pairs), np.int64)
        for columns, copies in map_in_threads(add, members, table.threads):
            np.add.at(self.pair_documents, columns, copies)
        in_threads = partial(map_in_threads, threads=table.threads)
        self._drained = []  # the arrays and the vocabulary of the words, and then of any fields
        for own in (sums, field_sums) if field_sums else (sums,):
            arrays = own.drain(np.arange(len(self.pairs), dtype=np.uint32), in_threads)
            hashes = arrays["hashes"]
            vocabulary = Vocabulary(hashes, directory_of(hashes), np.empty(0, np.float32)) if len(hashes) else None
            self._drained.append((arrays, vocabulary))

    @classmethod
    def of_sample(cls, table: WeightedTable, sample: Sample, families: Array) -> "FamilySums":
        """Of those texts whose family is not `ALONE`."""
        chosen = np.flatnonzero((families != ALONE) & (sample.documents > 0))
        sample = sample[chosen]
        owners = row_of_cells(sample.starts)
        labels = sample.labels
        weights = sample.weights.astype(np.float64)
        if table.counts.total:
            owners = np.append(owners, np.arange(len(sample)))
            labels = np.append(labels, np.full(len(sample), len(table.counts.labels)))
            weights = np.append(weights, sample.documents)
        families = families[chosen][owners]
        members = (
            Members(sample[owners[some]].strings, families[some], labels[some], weights[some])
            for some in cut_runs(starts_of(sample.tokens[owners]), 1 << 16)
        )
        return cls(table, families << 32 | labels, members)

    def documents(self, families: Array) -> Array:
        """(families, labels + 1): those under each label, and then in a multi-label model's total. `ALONE` has none."""
        owners, pairs = _between(np.column_stack(self._pairs_of(families)).ravel())
        documents = np.zeros((len(families), self.labels + 1), np.int64)
        documents[owners, self.pairs[pairs] & 0xFFFFFFFF] = self.pair_documents[pairs]
        return documents

    def cells(self, hashes: Array, texts: Array, families: Array, of_fields: bool = False) -> tuple[Cells, Cells]:
        """For rows that are each a feature of a text: its family's cells under labels, and in the total.

        `families` is (texts,), and the others are (rows,).
        """
        rows = np.flatnonzero((families != ALONE)[texts])
        table, vocabulary = self._drained[of_fields]
        features = vocabulary.places(hashes[rows]) if vocabulary else np.full(len(rows), -1)
        rows, features = rows[features >= 0], features[features >= 0]
        columns = (edges[texts[rows]] for edges in self._pairs_of(families))
        owners, cells = _between(cells_between(table["row_starts"], table["cell_labels"], features, *columns))
        labels = self.pairs[table["cell_labels"][cells]] & 0xFFFFFFFF
        sums = table["cell_sums"][cells].astype(np.float64)
        found = Cells(rows[owners], labels % self.labels, sums, table["cell_documents"][cells])
        is_total = labels == self.labels
        return found.take(~is_total) if is_total.any() else found, found.take(is_total)

    def _pairs_of(self, families: Array) -> tuple[Array, Array]:
        return self.pairs.searchsorted(families << 32), self.pairs.searchsorted((families + 1) << 32)


def with_relatives(families: Array) -> Array:
    """The same numbers, but `ALONE` for a family of one text."""
    return np.where(np.bincount(families)[families] > 1, families, ALONE)


def _between(edges: Array) -> tuple[Array, Array]:
    """All numbers in some ranges, and before them which range each is in. `edges` has each start and end."""
    new_starts, numbers = take_runs(edges, np.arange(0, len(edges), 2))
    return row_of_cells(new_starts), numbers
