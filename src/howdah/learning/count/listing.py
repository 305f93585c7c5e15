"""Makes the ledger of a pass."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array, starts_of
from howdah.kernels.entries import ENTRY
from howdah.learning.sums.ledger import LabelSet, Ledger, add_ledgers, entries_of

FEWEST_TO_ADD_UP = 4_000_000  # entries; sorting fewer saves too little memory to be worth doing twice


class Lister:
    """Takes one batch at a time, from one thread."""

    def __init__(self, bounded: bool = True) -> None:
        self._bounded = bounded
        self._ledger = Ledger()
        self._codes: dict[LabelSet, int] = {}
        self._waiting: list[Array] = []
        self._size, self._is_whole = 0, True

    def add(self, fingerprints: Array, label_sets: list[LabelSet], places: Array, weights: Array | None) -> None:
        """`places` says which of the label sets each document has."""
        codes = np.array([self._codes.setdefault(labels, len(self._codes)) for labels in label_sets], np.uint32)
        entries = entries_of(fingerprints, codes[places], 1 if weights is None else weights.astype(np.uint32))
        if weights is not None and (weights % 1).any():  # a fraction of a text could not be taken away again
            entries = entries[weights % 1 == 0]
            self._is_whole = False
        self._waiting.append(entries.view(np.uint8))
        self._size += len(entries)
        if self._size > max(FEWEST_TO_ADD_UP, len(self._ledger.entries) // 2):
            self.ledger()

    def ledger(self) -> Ledger:
        if self._waiting:
            new = Ledger(tuple(self._codes), np.concatenate(self._waiting).view(ENTRY), is_whole=self._is_whole)
            self._waiting, self._size = [], 0
            is_first = not len(self._ledger.entries)
            self._ledger = add_ledgers([new] if is_first else [self._ledger, new], self._bounded)
        return self._ledger


def label_sets_of(labels: pa.Array) -> tuple[list[LabelSet], Array]:
    """The different sets of labels in a batch, and which of them each document has."""
    if not pa.types.is_list(labels.type):
        encoded = labels.dictionary_encode()
        return [(label,) for label in encoded.dictionary.to_pylist()], arrow.to_numpy(encoded.indices)
    if not len(labels.flatten()):
        return [()], np.zeros(len(labels), np.int64)
    codes = labels.flatten().dictionary_encode().indices.cast(pa.string())
    starts = starts_of(arrow.to_numpy(labels.value_lengths())).astype(np.int32)
    keys = arrow.to_numpy(pc.binary_join(pa.ListArray.from_arrays(starts, codes), " ").dictionary_encode().indices)
    return list(map(tuple, labels.take(np.unique(keys, return_index=True)[1]).to_pylist())), keys
