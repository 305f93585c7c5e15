"""The table of sums: all that Howdah keeps of a corpus."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of, take_runs
from howdah.documents.batch import Label
from howdah.errors import HowdahError
from howdah.kernels.count import Table
from howdah.kernels.texts import Texts
from howdah.learning.features import Features
from howdah.learning.sums.dense import DenseSums

ANY_LABEL = "any label"


@dataclass(frozen=True, eq=False)
class Counts:
    """A sparse table with a row for each feature, sorted by hash, and a cell for each label that has it.

    Every number is an integer, so the table is the same in whatever order it was added up.
    """

    features: Features
    labels: tuple[Label, ...]  # sorted
    label_documents: Array  # (labels,)
    hashes: Array  # (features,), rising
    term_starts: Array  # (features + 1,) where each feature's text starts in `term_bytes`
    term_bytes: Array
    row_starts: Array  # (features + 1,) where each feature's cells start
    cell_labels: Array  # (cells,) places in `labels`, rising within a row
    cell_sums: Array  # (cells,) in the weighting's unit
    cell_documents: Array  # (cells,)
    cell_occurrences: Array = field(default_factory=lambda: np.empty(0, np.uint32))  # only until `min_count` has pruned
    # Where a document may have several labels: the same rows under one label that every document has once.
    total: "Counts | None" = None
    bare_documents: int = 0  # those to which no label applies. A feature that only they have has an empty row.
    fields: "Counts | None" = None  # the table of the fields' tokens, with the same labels and documents
    dense: DenseSums = field(default_factory=dict)
    on_disk: bool = False  # whether the arrays are in temporary files, as what is made of them should then be

    @property
    def documents(self) -> int:
        return int((self.total or self).label_documents.sum())

    @property
    def terms(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self.term_starts), pa.py_buffer(self.term_bytes)]
        return pa.Array.from_buffers(pa.large_binary(), len(self.hashes), buffers)

    def __getitem__(self, features: slice) -> "Counts":
        rows, terms = (starts[features.start : features.stop + 1] for starts in (self.row_starts, self.term_starts))
        cells = {name: array[rows[0] : rows[-1]] for name, array in vars(self).items() if name.startswith("cell_")}
        return replace(
            self,
            hashes=self.hashes[features],
            term_starts=terms - terms[0],
            term_bytes=self.term_bytes[terms[0] : terms[-1]],
            row_starts=rows - rows[0],
            total=self.total and self.total[features],
            on_disk=False,
            **cells,
        )

    def beside(self, total: "Counts") -> "Counts":
        """With this total, and so with its features."""
        if len(total.hashes) == len(self.hashes):
            return replace(self, total=total)
        row_starts = self.row_starts[np.append(self.hashes.searchsorted(total.hashes), len(self.hashes))]
        terms: dict[str, Any] = {name: getattr(total, name) for name in ("hashes", "term_starts", "term_bytes")}
        return replace(self, **terms, row_starts=row_starts, total=total)

    def under(self, features: Features) -> "Counts":
        """The same sums, where these features would have given them too."""
        return replace(self, features=features, total=self.total and self.total.under(features))

    def without_fields(self) -> "Counts":
        return replace(self, fields=None).under(replace(self.features, fields=()))

    def term(self, feature: int) -> str:
        start, end = self.term_starts[feature : feature + 2]
        return self.term_bytes[start:end].tobytes().decode(errors="replace")

    def check(self) -> None:
        """The arithmetic trusts the arrays, so those from a file go through this first."""
        cells = len(self.cell_labels)
        rows = len(self.hashes) + 1

        def are_starts(starts: Array, total: int) -> bool:
            rises = (starts[1:] >= starts[:-1]).all()  # a difference could wrap around
            return bool(len(starts) == rows and starts[0] == 0 and starts[-1] == total and rises)

        if not (
            are_starts(self.row_starts, cells)
            and are_starts(self.term_starts, len(self.term_bytes))
            and len(self.cell_sums) == len(self.cell_documents) == cells
            and self.cell_labels.max(initial=0) < len(self.label_documents) == len(self.labels)
            and (self.total is None or np.array_equal(self.total.row_starts, np.arange(rows)))
        ):
            raise HowdahError("The model is damaged: its sums do not fit together. Restore it, or train again.")
        if self.total:
            self.total.check()
        if self.fields:
            self.fields.check()
            if self.fields.labels != self.labels or np.diff(self.fields.term_starts).min(initial=3) < 3:
                raise HowdahError("The model is damaged: its sums do not fit together. Restore it, or train again.")

    def pruned(self, min_df: int, min_count: int) -> "Counts":
        """Without the features that are in too few documents, or that occur too seldom."""
        counts = replace(self, cell_occurrences=np.empty(0, np.uint32), total=self.total and self.total.pruned(1, 1))
        counts = replace(counts, fields=self.fields and self.fields.pruned(min_df, min_count))
        if min_df <= 1 and min_count <= 1:
            return counts
        once = self.total or self
        kept = np.diff(starts_of(once.cell_documents)[once.row_starts]) >= min_df
        if min_count > 1:
            kept &= np.diff(starts_of(once.cell_occurrences)[once.row_starts]) >= min_count
        return counts.take(np.flatnonzero(kept))

    def take(self, features: Array) -> "Counts":
        row_starts, cells = take_runs(self.row_starts, features)
        term_starts, positions = take_runs(self.term_starts, features)
        return replace(
            self,
            hashes=self.hashes[features],
            term_starts=term_starts,
            term_bytes=self.term_bytes[positions],
            row_starts=row_starts,
            cell_labels=self.cell_labels[cells],
            cell_sums=self.cell_sums[cells],
            cell_documents=self.cell_documents[cells],
            total=self.total and self.total.take(features),
        )


def counts_of_texts(texts: Texts, features: Features) -> Counts:
    """Plain counts, under one label."""
    table = Table(1.0, 1)
    size = texts.size
    table.add(features.bag(), texts, np.arange(size + 1), np.zeros(size, np.uint32), np.ones(size))
    return Counts(features, (ANY_LABEL,), np.array([size]), **table.drain(np.zeros(1, np.uint32), map))
