"""Which texts a model has learned: a hash of each, with its labels and its copies. It is a table of sums too."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from howdah.arrays import Array, find_sorted, starts_of, take_runs
from howdah.documents.batch import Label
from howdah.errors import HowdahError
from howdah.kernels.entries import ENTRY, summed

MOST_TEXTS = 10_000_000  # past this, only those with the lowest hashes are listed
ALL_HASHES = 2**64 - 1
EXCERPT_TEXTS = 16
FEWEST_TO_SUSPECT = 3  # listed texts among some, of which a ledger can tell only of a few

LabelSet = tuple[Label, ...]  # all the labels of one document, sorted


@dataclass(frozen=True)
class Lookups:
    """What a ledger says of some texts. It adds up over batches."""

    texts: int = 0
    checked: int = 0  # those that it can tell of
    listed: int = 0

    def __add__(self, other: "Lookups") -> "Lookups":
        return Lookups(self.texts + other.texts, self.checked + other.checked, self.listed + other.listed)

    @property
    def seem_learned(self) -> bool:
        """Whether the model has probably learned most of them, where only a part could be checked."""
        return self.checked < self.texts and self.listed >= FEWEST_TO_SUSPECT and 2 * self.listed > self.checked


@dataclass(frozen=True, eq=False)
class Ledger:
    label_sets: tuple[LabelSet, ...] = ()  # sorted
    # In order of `text`, a fingerprint, and of `labels`, a place in `label_sets`. Each has its `copies`.
    entries: Array = field(default_factory=lambda: np.empty(0, ENTRY))
    highest: int = ALL_HASHES  # texts with higher fingerprints are not listed
    is_whole: bool = True  # False if the model has learned texts of any fingerprint that are not listed
    has_token_hashes: bool = False  # True if some entries come from format 2, which lists a text by its tokens alone

    @cached_property
    def texts(self) -> Array:
        return np.ascontiguousarray(self.entries["text"])

    def keys(self, fingerprints: Array, token_hashes: Array) -> Array:
        """What each text is listed under, or would be. The other methods take these for fingerprints."""
        if not self.has_token_hashes:
            return fingerprints
        return np.where(self.holds(token_hashes), token_hashes, fingerprints)

    def gathered(self, fingerprints: Array, keys: Array) -> "Ledger":
        """With all copies of some texts under their keys. After a merge, one may be listed by both rules."""
        fingerprints, firsts = np.unique(fingerprints, return_index=True)
        places, is_found = find_sorted(fingerprints, self.texts)
        entries = self.entries.copy()
        entries["text"][is_found] = keys[firsts][places[is_found]]
        return add_ledgers([replace(self, entries=entries)])

    def holds(self, fingerprints: Array) -> Array:
        """Whether each text is listed, under any label."""
        return find_sorted(self.texts, fingerprints)[1]

    def can_tell(self, fingerprints: Array) -> Array:
        """Whether all copies that the model has of each text are listed."""
        return (fingerprints <= np.uint64(self.highest)) & self.is_whole

    def look_up(self, fingerprints: Array) -> Lookups:
        return Lookups(len(fingerprints), int(self.can_tell(fingerprints).sum()), int(self.holds(fingerprints).sum()))

    def entries_for(self, fingerprints: Array) -> tuple[Array, Array]:
        """Where the entries of each of some texts start, and those entries."""
        edges = np.column_stack([self.texts.searchsorted(fingerprints, side) for side in ("left", "right")]).ravel()
        starts, places = take_runs(edges, np.arange(0, len(edges), 2))
        return starts, self.entries[places]

    def copies_of(self, fingerprints: Array) -> Array:
        """Of each of some texts, under any labels."""
        starts, entries = self.entries_for(fingerprints)
        return np.diff(starts_of(entries["copies"])[starts])

    def under(self, label_sets: Sequence[LabelSet]) -> Array:
        """A copy of the entries, numbered by some label sets that include its own."""
        places = {labels: place for place, labels in enumerate(label_sets)}
        entries = self.entries.copy()
        entries["labels"] = np.array([places[labels] for labels in self.label_sets], np.uint32)[entries["labels"]]
        return entries

    def excerpt(self) -> "Ledger":
        """A few texts without their labels: enough to notice when the training set is given again."""
        texts = np.unique(self.texts)
        highest = int(texts[EXCERPT_TEXTS - 1]) if len(texts) > EXCERPT_TEXTS else self.highest
        return replace(self, label_sets=((),), entries=entries_of(texts[:EXCERPT_TEXTS], 0, 1), highest=highest)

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
    entries = summed(parts[0] if len(parts) == 1 else _joined(parts))
    highest = min(x.highest for x in ledgers)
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
    is_whole = all(ledger.is_whole for ledger in ledgers)
    return Ledger(used, entries, highest, is_whole, any(ledger.has_token_hashes for ledger in ledgers))


def _joined(parts: list[Array]) -> Array:
    """NumPy copies records a field at a time, and bytes far faster."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(ENTRY)


def entries_of(texts: Array, labels: Array | int, copies: Array | int) -> Array:
    entries = np.empty(len(texts), ENTRY)
    entries["text"], entries["labels"], entries["copies"] = texts, labels, copies
    return entries
