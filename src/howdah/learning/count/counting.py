"""One pass over a corpus, which adds up its sums on all threads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any, NamedTuple

import numpy as np

from howdah import arrow
from howdah.arrays import Array, cut_runs, starts_of
from howdah.documents.batch import Batch, Label
from howdah.kernels.bag import Bag
from howdah.kernels.count import Table
from howdah.kernels.texts import Texts
from howdah.kernels.vocabulary import Vocabulary
from howdah.learning.channels import count_dense
from howdah.learning.channels.channel import Documents
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.count.listing import Lister, label_sets_of
from howdah.learning.count.spilling import TABLE_SHARE, Spill
from howdah.learning.features import Features
from howdah.learning.field_tokens import FIELD_TOKENS, tokens_of_fields
from howdah.learning.holdout.sample import Sample, Sampler
from howdah.learning.identity import Identities
from howdah.learning.sums.arithmetic import overflow
from howdah.learning.sums.counts import ANY_LABEL, Counts
from howdah.learning.sums.dense import DenseSums, add_dense
from howdah.learning.sums.disk import scratch_file
from howdah.learning.sums.ledger import Ledger
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.learning.weigh.weightings.base import Weighting
from howdah.parallel import map_in_threads
from howdah.settings import Settings


class Counted(NamedTuple):
    """All that a pass keeps of a corpus."""

    counts: Counts
    sample: Sample
    ledger: Ledger


class _Tables:
    """A native table; and where a document may have several labels, a second in which each counts once."""

    def __init__(self, features: Features, unit: float, multi_label: bool, threads: int) -> None:
        self.features, self.multi_label, self.threads = features, multi_label, threads
        self.table, self.total = Table(unit, threads), Table(unit, threads)

    @property
    def bytes(self) -> int:
        return self.table.bytes + self.total.bytes

    def add(self, bag: Bag, texts: Texts, starts: Array, codes: Array, weights: Array) -> Array:
        if self.multi_label:
            self.total.add(bag, texts, np.arange(texts.size + 1), np.zeros(texts.size, np.uint32), weights)
        return self.table.add(bag, texts, starts, codes, weights)

    def drain(self, labels: tuple[Label, ...], new_codes: Array, by_code: Array, documents: int, bare: int) -> Counts:
        in_threads = partial(map_in_threads, threads=self.threads)
        arrays = self.table.drain(new_codes, in_threads)
        counts = Counts(self.features, labels, by_code[np.argsort(new_codes)], **arrays, bare_documents=bare)
        if not self.multi_label:
            return counts
        arrays = self.total.drain(np.zeros(1, np.uint32), in_threads)
        return counts.beside(Counts(self.features, (ANY_LABEL,), np.array([documents]), **arrays))


class _Counter:
    """The native tables, with the labels and the sample of what has gone into them."""

    def __init__(self, settings: Settings, features: Features, threads: int, idf: Vocabulary | None) -> None:
        self.settings = settings
        self.features = features.as_counted_here()
        self.threads = threads
        self.idf = idf
        self.weighting = WEIGHTINGS[settings.weighting]
        self.words = _Tables(self.features, self.weighting.unit, settings.multi_label, threads)
        self.fields = _Tables(FIELD_TOKENS, 1.0, settings.multi_label, threads) if features.fields else None
        self.labels = LabelCodes()
        self.sampler = Sampler()
        self.lister = Lister()
        self.dense: DenseSums = {}  # its labels are in order of code

    def count(self, batches: Iterator[Batch], most_bytes: float) -> tuple[Counts, bool]:
        """The sums of the next batches, until the tables take `most_bytes`; and whether that stopped it."""
        is_full = False
        documents = 0
        bare = 0
        by_code = np.zeros(len(self.labels.codes), np.int64)

        def encoded() -> Iterator[tuple[Batch, Array, Array]]:
            nonlocal is_full
            for batch in batches:
                yield batch, *self.labels.encode(batch.labels)
                if is_full := self.words.bytes + (self.fields.bytes if self.fields else 0) > most_bytes:
                    return

        try:
            for copies, bare_copies, some, listing, dense in map_in_threads(self._add, encoded(), self.threads):
                self.lister.add(*listing)
                documents = documents + copies
                by_code = np.pad(by_code, (0, len(self.labels.codes) - len(by_code)))
                by_code[: len(some)] += some
                bare += bare_copies
                if dense:
                    self.dense = add_dense([self.dense, dense], [np.arange(len(by_code))] * 2, len(by_code))
        except OverflowError:
            raise overflow() from None
        sizes = tuple(sorted(self.labels.codes)), self.new_codes(), by_code, documents, bare
        return replace(self.words.drain(*sizes), fields=self.fields.drain(*sizes) if self.fields else None), is_full

    def new_codes(self) -> Array:
        """Each label's place in sorted order, by its code."""
        return np.argsort([code for _, code in sorted(self.labels.codes.items())]).astype(np.uint32)

    def _add(self, item: tuple[Batch, Array, Array]) -> tuple[int, int, Array, tuple[Any, ...], DenseSums]:
        batch, starts, codes = item
        bag = self.features.bag(self.weighting.document, self.idf)
        texts = Texts.from_arrow(batch.texts)
        weights = np.ones(len(batch)) if batch.weights is None else arrow.to_numpy(batch.weights)
        identities = Identities.from_tokens(texts, self.words.add(bag, texts, starts, codes, weights))
        self.sampler.offer(batch.texts, identities, starts, codes, weights)
        if self.fields:
            self.fields.add(FIELD_TOKENS.bag(), tokens_of_fields(texts, self.features), starts, codes, weights)
        copies = np.ceil(weights)
        listing = identities.fingerprints, *label_sets_of(batch.labels), None if batch.weights is None else weights
        by_label = np.bincount(codes, np.repeat(copies, np.diff(starts))).astype(np.int64)
        dense = count_dense(self.features, Documents(texts, starts, codes, copies.astype(np.int64)))
        return int(copies.sum()), int(copies[np.diff(starts) == 0].sum()), by_label, listing, dense


def count(
    batches: Iterable[Batch],
    settings: Settings,
    features: Features,
    threads: int,
    idf: Vocabulary | None = None,
    memory: int | None = None,
) -> Counted:
    """With a bound on `memory`, the table is also pruned, because it may end up on disk."""
    counter = _Counter(settings, features, threads, idf)
    most_bytes = inf if memory is None else memory * TABLE_SHARE
    # The batches that are on their way when the table fills up still go in, so they must be small beside it.
    size = int(min(max(most_bytes / (100 * threads * features.ngrams), 1 << 14), 1 << 30))
    batches = (batch[rows] for batch in batches for rows in cut_runs(starts_of(batch.sizes + 1), size))
    counts, is_full = counter.count(batches, most_bytes)
    if memory is not None and is_full:
        with scratch_file() as file:
            spill = Spill(file)
            spill.add(counts)
            while is_full:
                del counts
                counts, is_full = counter.count(batches, most_bytes)
                spill.add(counts)
            del counts
            counts = spill.total(settings, memory)
    elif memory is not None:
        counts = counts.pruned(settings.min_df, settings.min_count)
    counts = replace(counts, dense=add_dense([counter.dense], [counter.new_codes()], len(counts.labels)))
    return Counted(counts, counter.sampler.sample().relabelled(counter.new_codes()), counter.lister.ledger())


# Counts the whole corpus, on threads or on a cluster. A second pass is given the idf of the first.
CountPass = Callable[[Vocabulary | None], Counted]


def finish_counting(count_pass: CountPass, first: Counted, weighting: Weighting, threads: int) -> Counted:
    """Takes the result of the first pass, and makes the second where the weighting needs one."""
    if weighting.passes == 1:
        return first
    return count_pass(WeightedTable(first.counts, weighting, threads).document_vocabulary)
