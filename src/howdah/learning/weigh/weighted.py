"""The sums under a weighting: W[k,j] and its totals. docs/internals/mathematics.md has the notation."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np

from howdah.arrays import Array, cut_runs
from howdah.kernels.vocabulary import Vocabulary, directory_of
from howdah.learning.features import Features
from howdah.learning.sums import disk
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ranges import concatenate
from howdah.learning.weigh.rows import Block, Rows
from howdah.learning.weigh.weightings.base import Weighting
from howdah.parallel import map_in_threads

Result = TypeVar("Result")

# Blocks stay in cache. Their edges depend on the table alone, so floats add up alike on any number of threads.
BLOCK_CELLS = 1 << 15


@dataclass(frozen=True, eq=False)
class WeightedTable:
    counts: Counts
    weighting: Weighting
    threads: int = 1

    def map_blocks(self, work: Callable[[slice, Block], Result]) -> Iterator[Result]:
        """Calls `work` with each slice of the features and its block."""

        def weigh(features: slice) -> Result:
            rows = Rows.of(self.counts, features, self.weighting.unit)
            result = work(features, Block(rows, self.weighting.weights))
            disk.release_pages()
            return result

        size = max(BLOCK_CELLS, len(self.counts.labels))
        return map_in_threads(weigh, cut_runs(self.counts.row_starts, size), self.threads)

    def add_up(self, per_label: Callable[[Block], Array]) -> Array:
        return sum(self.map_blocks(lambda _, block: per_label(block)), np.zeros(len(self.counts.labels)))

    @property
    def size(self) -> int:
        """V, the number of features"""
        return len(self.counts.hashes)

    @property
    def features(self) -> Features:
        return self.counts.features

    @cached_property
    def label_totals(self) -> Array:
        """Sk[k]"""
        return self.add_up(lambda block: block.rows.by_label(block.weights))

    @cached_property
    def total(self) -> float:
        """S"""
        if self.counts.total is None:
            return math.fsum(self.label_totals)  # the same in any order of the labels
        return self.of_total.total

    @property
    def cells_in_a_pass(self) -> float:
        """How many a pass over the training documents reads, if each reads the whole row of each of its features."""

        def of_block(_: slice, block: Block) -> float:
            rows = block.rows
            return float((np.diff(rows.starts) * rows.by_feature(rows.documents)).sum())

        return sum(self.map_blocks(of_block))

    @cached_property
    def of_total(self) -> "WeightedTable":
        """That of a multi-label model's total."""
        assert self.counts.total
        return replace(self, counts=self.counts.total)

    @cached_property
    def cell_factors(self) -> Array | None:
        """(cells,) where the weighting has any."""
        if not self.weighting.has_cell_factors:
            return None
        return self.weighting.cell_factors(
            self.counts.label_documents, self.counts.cell_labels, self.counts.cell_documents
        )

    @cached_property
    def directory(self) -> Array:
        hashes = self.counts.hashes
        if not self.counts.on_disk:
            return directory_of(hashes)
        bits = len(hashes).bit_length()
        slots = (
            np.arange(start, min(start + BLOCK_CELLS, 1 << bits), dtype=np.uint64)
            for start in range(0, 1 << bits, BLOCK_CELLS)
        )
        starts = chain((hashes.searchsorted(some << np.uint64(64 - bits)) for some in slots), [np.array([len(hashes)])])
        return disk.joined(([some.astype(np.uint32)] for some in starts), on_disk=True)[0]

    def only(self, is_wanted: Callable[[Array], Array]) -> "WeightedTable":
        """The rows with some of the hashes, in memory. The totals of such a table are not those of the whole."""

        def pick(features: slice, _: Block) -> Counts:
            part = replace(self.counts[features], fields=None)
            return part.take(np.flatnonzero(is_wanted(part.hashes)))

        return replace(self, counts=concatenate(self.map_blocks(pick)))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.counts.hashes, self.directory, np.empty(0, np.float32))

    @cached_property
    def document_vocabulary(self) -> Vocabulary:
        """The vocabulary, with the idf that the weighting gives to the words of a training document."""
        if self.weighting.passes == 1:
            return self.vocabulary
        idf = self.map_blocks(lambda _, block: self.weighting.document_idf(block.rows))
        return Vocabulary(self.counts.hashes, self.directory, np.concatenate(list(idf), dtype=np.float32))
