"""Which texts a model has learned: a hash of each, with its labels and its copies. It is a table of sums too."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from howdah.arrays import Array, take_runs
from howdah.documents.batch import Label
from howdah.errors import HowdahError
from howdah.kernels.entries import ENTRY, summed

MOST_TEXTS = 10_000_000  # past this, only those with the lowest hashes are listed
ALL_HASHES = 2**64 - 1

LabelSet = tuple[Label, ...]  # all the labels of one document, sorted


@dataclass(frozen=True, eq=False)
class Ledger:
    label_sets: tuple[LabelSet, ...] = ()  # sorted
    # In order of `text`, a fingerprint, and of `labels`, a place in `label_sets`. Each has its `copies`.
    entries: Array = field(default_factory=lambda: np.empty(0, ENTRY))
    highest: int = ALL_HASHES  # texts with higher fingerprints are not listed
    is_whole: bool = True  # False if the model has learned texts of any fingerprint that are not listed

    @cached_property
    def texts(self) -> Array:
        return np.ascontiguousarray(self.entries["text"])

    def holds(self, fingerprints: Array) -> Array:
        """Whether each text is listed, under any label."""
        if not len(self.texts):
            return np.zeros(len(fingerprints), bool)
        holds: Array = self.texts.take(self.texts.searchsorted(fingerprints), mode="clip") == fingerprints
        return holds

    def can_tell(self, fingerprints: Array) -> Array:
        """Whether all copies that the model has of each text are listed."""
        return (fingerprints <= np.uint64(self.highest)) & self.is_whole

    def about(self, fingerprints: Array) -> Array:
        """The entries of some texts, which are distinct and sorted."""
        edges = np.column_stack([self.texts.searchsorted(fingerprints, side) for side in ("left", "right")]).ravel()
        entries: Array = self.entries[take_runs(edges, np.arange(0, len(edges), 2))[1]]
        return entries

    def under(self, label_sets: Sequence[LabelSet]) -> Array:
        """A copy of the entries, numbered by some label sets that include its own."""
        places = {labels: place for place, labels in enumerate(label_sets)}
        entries = self.entries.copy()
        entries["labels"] = np.array([places[labels] for labels in self.label_sets], np.uint32)[entries["labels"]]
        return entries

    def negated(self) -> "Ledger":
        entries = self.entries.copy()
        entries["copies"] = -entries["copies"]
        return Ledger(self.label_sets, entries)

    def check(self) -> None:
        if (
            self.entries["labels"].max(initial=0) >= max(len(self.label_sets), 1)
            or (self.texts[1:] < self.texts[:-1]).any()
        ):
            raise HowdahError("The model is damaged: its ledger is out of order. Restore it, or train again.")


def add_ledgers(ledgers: Sequence[Ledger], bounded: bool = True) -> Ledger:
    """The same in any order. The parts need not be sorted, and neither need their label sets."""
    label_sets = sorted({labels for ledger in ledgers for labels in ledger.label_sets})
    parts = [ledger.under(label_sets) for ledger in ledgers]
    entries, highest = summed(parts[0] if len(parts) == 1 else _joined(parts)), min(x.highest for x in ledgers)
    if bounded and len(entries) > MOST_TEXTS:
        texts = entries["text"]
        firsts = np.flatnonzero(texts[1:] != texts[:-1]) + 1  # of each text but the first
        if len(firsts) >= MOST_TEXTS:
            highest = min(highest, int(texts[firsts[MOST_TEXTS - 1] - 1]))
    if highest < ALL_HASHES:
        entries = entries[entries["text"] <= np.uint64(highest)]
    is_used = np.bincount(entries["labels"], minlength=len(label_sets)) > 0
    if not is_used.all():
        entries["labels"] = (np.cumsum(is_used) - 1)[entries["labels"]]
    used = tuple(labels for labels, is_kept in zip(label_sets, is_used.tolist(), strict=True) if is_kept)
    return Ledger(used, entries, highest, all(ledger.is_whole for ledger in ledgers))


def _joined(parts: list[Array]) -> Array:
    """NumPy copies records a field at a time, and bytes far faster."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(ENTRY)


def entries_of(texts: Array, labels: Array, copies: Array | int) -> Array:
    entries = np.empty(len(texts), ENTRY)
    entries["text"], entries["labels"], entries["copies"] = texts, labels, copies
    return entries
