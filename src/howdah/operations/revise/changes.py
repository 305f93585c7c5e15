"""What update and forget share: documents read against a model's ledger, and counted as a plan says."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, find_sorted, take_runs
from howdah.core.state import State
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus, Request, Stream
from howdah.documents.labels import as_text
from howdah.documents.with_fields import text_of
from howdah.errors import HowdahError, quoted
from howdah.kernels.texts import Texts
from howdah.learning.count.counting import Counted, count
from howdah.learning.count.listing import Lister, label_sets_of
from howdah.learning.identity import Identities
from howdah.learning.sums.arithmetic import all_labels
from howdah.learning.sums.ledger import LabelSet, Ledger, add_ledgers, entries_of
from howdah.parallel import map_in_threads


@dataclass(frozen=True)
class Revision:
    """What an operation did, in documents."""

    added: int = 0
    corrected: int = 0
    already_learned: int = 0
    unchecked: int = 0  # those of which the ledger could not tell whether the model had them
    shared: int = 0  # texts that more than one of the merged models had
    unlabelled: int = 0  # learned documents that came without their label, and are kept


def check_has_sums(state: State, use: str) -> None:
    state.require(use)
    state.counts.check()
    state.ledger.check()


class Change:
    """Some documents, as a model reads them."""

    def __init__(self, state: State, corpus: Corpus, threads: int) -> None:
        self.state = state
        self.corpus = TypedLikeModel(corpus, state.labels)
        self.threads = threads

    def compared(self) -> "Comparison":
        """One pass, which lists every text."""
        ledger = self.state.ledger
        lister = Lister(bounded=False)
        older = []

        bare = [np.empty(0, np.uint64)]

        def note_unlabelled(texts: pa.Array) -> None:
            keys = self.state.ledger_keys(Texts.from_arrow(texts))
            bare.append(keys[ledger.holds(keys)])

        def identified(batch: Batch) -> tuple[Batch, Identities]:
            return batch, Identities.of(self.state.features, Texts.from_arrow(batch.texts))

        batches = self._batches(note_unlabelled)
        for batch, (fingerprints, token_hashes, _, _) in map_in_threads(identified, batches, self.threads):
            keys = ledger.keys(fingerprints, token_hashes)
            lister.add(keys, *label_sets_of(batch.labels), None)
            if ledger.has_token_hashes:
                older.append(np.stack([fingerprints, keys])[:, (keys != fingerprints) & ledger.holds(fingerprints)])
        if not len((listed := lister.ledger()).entries):
            raise self.corpus.no_documents()
        all_labels([self.state.labels, *listed.label_sets])  # which refuses labels of another type
        ledger = ledger.gathered(*np.hstack(older)) if older else ledger
        texts, rows = np.unique(np.concatenate(bare), return_counts=True)
        unlabelled = np.clip(ledger.copies_of(texts) - listed.copies_of(texts), 0, rows)
        return Comparison.of(listed, ledger)._replace(unlabelled=int(unlabelled.sum()))

    def counted(self, plan: Ledger | None = None) -> Counted:
        """One pass, which counts every row; or else each text of `plan` with the labels and the copies that it says."""
        batches = self._batches() if plan is None else self._planned(plan)
        counted = count(batches, self.state.given, self.state.features, self.threads)
        if plan is None and not counted.counts.documents:
            raise self.corpus.no_documents()
        return counted._replace(counts=counted.counts.pruned(1, 1))

    def find(self, fingerprint: int) -> str:
        """One of the texts, for a message."""
        for batch, fingerprints in map(self._identified, self._batches()):
            for row in np.flatnonzero(fingerprints == fingerprint):
                return text_of(batch.texts[row].as_py())
        return ""

    def _planned(self, plan: Ledger) -> Iterator[Batch]:
        if not len(plan.entries):
            return
        labels = arrow.array(
            [list(own) if self.state.given.multi_label else own[0] for own in plan.label_sets], self._label_type
        )
        texts, starts = np.unique(plan.texts, return_index=True)
        starts = np.append(starts, len(plan.texts))
        is_done = np.zeros(len(texts), bool)
        for batch, fingerprints in map_in_threads(self._identified, self._batches(), self.threads):
            distinct, rows = np.unique(fingerprints, return_index=True)
            places, is_planned = find_sorted(texts, distinct)
            is_wanted = is_planned & ~is_done[places]
            is_done[places[is_wanted]] = True
            new_starts, chosen = take_runs(starts, places[is_wanted])
            entries = plan.entries[chosen]
            rows = np.repeat(rows[is_wanted], np.diff(new_starts))
            if len(rows):
                copies = arrow.array(entries["copies"].astype(np.float64))
                yield Batch(
                    batch.texts.take(arrow.array(rows)), labels.take(arrow.array(entries["labels"])), weights=copies
                )
        if not is_done.all():
            raise HowdahError(f"{self.corpus.name} changed while it was read. Nothing was changed; try again.")

    @property
    def _label_type(self) -> pa.DataType:
        kind = arrow.scalar(self.state.labels[0]).type
        return pa.list_(kind) if self.state.given.multi_label else kind

    def _identified(self, batch: Batch) -> tuple[Batch, Array]:
        return batch, self.state.ledger_keys(Texts.from_arrow(batch.texts))

    def _batches(self, on_unlabelled: Callable[[pa.Array], None] | None = None) -> Iterator[Batch]:
        request = self.state.request(self.threads, labelled=True, row_ids=False)
        return self.corpus.batches(replace(request, on_unlabelled=on_unlabelled))


class TypedLikeModel(Corpus):
    """Labels from a file are text. Where a model's are not, this gives them the model's type."""

    def __init__(self, corpus: Corpus, labels: Sequence[Label]) -> None:
        self.corpus = corpus
        self.labels = labels
        self.name = corpus.name
        self.rereadable = corpus.rereadable

    def stream(self, request: Request) -> Stream:
        is_typed = not self.corpus.labels_are_text or isinstance(self.labels[0], str)
        for batch in self.corpus.batches(request):
            yield batch if is_typed else _typed(batch, self.labels)
        yield replace(self.corpus.tally, documents=0)  # this pass counts the documents itself


def _typed(batch: Batch, known: Sequence[Label]) -> Batch:
    batch = batch.with_each_label(
        arrow.array([like(known[0], text) for text in batch.each_label.to_pylist()], arrow.scalar(known[0]).type)
    )
    if pa.types.is_list(batch.labels.type):  # numbers sort otherwise than their digits
        return replace(batch, labels=arrow.array(list(map(sorted, batch.labels.to_pylist())), batch.labels.type))
    return batch


def like(known: Label, text: str) -> Label:
    """A label that came as text, in the type of a model's."""
    kind = type(known)
    with suppress(ValueError):
        if as_text(label := text == "true" if kind is bool else kind(text)) == text:
            return label
    raise HowdahError(
        f"The model's labels are {'true or false' if kind is bool else 'numbers'}, written like {as_text(known)}, "
        f"and {quoted(text)} is not. Write it that way, or train again."
    )


class Comparison(NamedTuple):
    """An entry for each text of a change under each label set that the change or the model has it with."""

    ledger: Ledger  # the model's
    label_sets: tuple[LabelSet, ...]
    entries: Array
    incoming: Array  # (entries,) copies in the change
    learned: Array  # (entries,) copies in the model
    unlabelled: int = 0  # copies in the model that the change has only without a label

    @classmethod
    def of(cls, change: Ledger, model: Ledger) -> "Comparison":
        learned = Ledger(model.label_sets, model.entries_for(np.unique(change.texts))[1])
        both = add_ledgers([change, learned], bounded=False)
        texts = np.unique(both.texts)

        def keys(entries: Array) -> Array:
            keys: Array = texts.searchsorted(entries["text"]) << 32 | entries["labels"]
            return keys

        incoming = np.zeros(len(both.entries), np.int64)
        incoming[keys(both.entries).searchsorted(keys(change.under(both.label_sets)))] = change.entries["copies"]
        return cls(model, both.label_sets, both.entries, incoming, both.entries["copies"] - incoming)

    def plan(self, copies: Array) -> Ledger:
        entries = entries_of(self.entries["text"], self.entries["labels"], copies)
        return Ledger(self.label_sets, entries[copies > 0])
