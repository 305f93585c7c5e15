"""Which documents of a corpus are copies or near-copies, and which labels those have."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of, take_runs
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.texts import Texts
from howdah.learning.count.listing import label_sets_of
from howdah.learning.features import Features
from howdah.learning.holdout.families import Kinship, apart_where_labels_differ
from howdah.learning.holdout.family_sums import ALONE, FamilySums, Members
from howdah.learning.sums.arithmetic import positions
from howdah.learning.sums.ledger import LabelSet, Ledger, add_ledgers, entries_of
from howdah.learning.weigh.weighted import WeightedTable
from howdah.operations.folds import Batches


class Census:
    """A *text* here stands for all documents with the same tokens. Texts are numbered in order of their hashes."""

    def __init__(self, features: Features, batches: Batches, threads: int) -> None:
        self.batches = batches
        numbers: dict[LabelSet, int] = {}
        parts = []

        def texts() -> Iterator[pa.Array]:
            for batch in batches():
                label_sets, places = label_sets_of(batch.labels)
                parts.append(np.array([numbers.setdefault(own, len(numbers)) for own in label_sets])[places])
                yield batch.texts

        self.token_hashes, self.families, self.text_of = Kinship.of(features, texts(), threads)
        self.label_set_of = np.concatenate(parts)  # (documents,)
        if features.fields:
            by_text = np.zeros(len(self.families), np.int64)
            by_text[self.text_of] = self.label_set_of
            self.families = apart_where_labels_differ(self.families, by_text)
        entries = entries_of(self.token_hashes[self.text_of], self.label_set_of, 1)
        self.ledger = add_ledgers([Ledger(tuple(numbers), entries, has_token_hashes=True)], bounded=False)

        self._label_sets = list(numbers)
        (wordless,), _, _ = features.bag().identify(Texts.from_strings([""]))
        label_sets = np.diff(self.ledger.entries_for(self.token_hashes)[0])
        self.in_conflict = (label_sets > 1) & (self.token_hashes != wordless)  # (texts,)

    def agreements(self) -> Array:
        """(documents,) the share of each one's family that has the same labels; or NaN if it has no relatives."""
        families = self.families[self.text_of]
        _, pair_of, alike = np.unique(families << 32 | self.label_set_of, return_inverse=True, return_counts=True)
        sizes = np.bincount(families)[families]
        return np.where(sizes > 1, alike[pair_of] / sizes, np.nan)

    def family_sums(self, table: WeightedTable, families: Array) -> FamilySums:
        """Of the texts whose `families` are not `ALONE`. It takes a pass."""
        families = families[self.text_of]
        # Each set's places among the model's labels. One more stands for the total of a multi-label model.
        total = [len(table.counts.labels)] * bool(table.counts.total)
        places = positions([label for own in self._label_sets for label in own], table.counts.labels)
        own_places = np.split(places, np.cumsum(list(map(len, self._label_sets)))[:-1])
        set_labels = np.concatenate([np.append(own, total) for own in own_places]).astype(np.int64)
        set_starts = starts_of(np.array([len(own) + len(total) for own in self._label_sets]))

        def labelled(documents: Array) -> tuple[Array, Array]:
            """Each document once for each of its labels, and those."""
            starts, places = take_runs(set_starts, self.label_set_of[documents])
            return documents[row_of_cells(starts)], set_labels[places]

        def members() -> Iterator[Members]:
            first = 0
            for batch in self.batches() if len(documents) else ():
                own, own_labels = labelled(first + np.flatnonzero(families[first : first + len(batch)] != ALONE))
                yield Members(batch.texts.take(own - first), families[own], own_labels, np.ones(len(own)))
                first += len(batch)

        documents, labels = labelled(np.flatnonzero(families != ALONE))
        return FamilySums(table, families[documents] << 32 | labels, members())
