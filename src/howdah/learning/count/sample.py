"""A bounded sample of the training documents, the same in whatever order they arrive."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, cut_runs, starts_of, take_runs
from howdah.kernels.families import SKETCH_SIZE
from howdah.learning.count.families import families_of, sketch
from howdah.learning.features import Features
from howdah.parallel import map_in_threads

MOST_TEXTS = 20_000
MOST_TOKENS = 1_500_000
LONG_TEXT_TOKENS = 5_000  # a longer text is charged only this and a tenth of the rest, so that books give a sample too


_BY_TEXT = ("texts", "lots", "fingerprints", "tokens", "documents")
_BY_LABEL = ("labels", "copies", "weights")


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct texts, each with its number of copies under each label that it has."""

    texts: Array  # each a bytes object, so that choosing among them copies nothing
    lots: Array  # the sample has the texts with the lowest; see `lot` in kernels/tokenize.pyx
    fingerprints: Array
    tokens: Array
    documents: Array  # how many hold each text
    starts: Array  # where each text's labels begin
    labels: Array
    copies: Array
    weights: Array  # the same, unless documents have weights that are not whole

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def strings(self) -> pa.Array:
        return pa.array(self.texts, pa.large_binary()).view(pa.large_string())

    def __getitem__(self, texts: slice | Array) -> "Sample":
        starts, pairs = take_runs(
            self.starts, np.arange(*texts.indices(len(self))) if isinstance(texts, slice) else texts
        )
        by_text = {name: getattr(self, name)[texts] for name in _BY_TEXT}
        return Sample(**by_text, starts=starts, **{name: getattr(self, name)[pairs] for name in _BY_LABEL})

    @classmethod
    def of_documents(
        cls, texts: pa.Array, identified: Sequence[Array], starts: Array, labels: Array, weights: Array
    ) -> "Sample":
        """A row for each document, with copies not yet brought together. `identified` is what `Table.add` returns."""
        fingerprints, tokens, lots = identified
        documents, sizes = np.ceil(weights).astype(np.int64), np.diff(starts)
        copies, weights = np.repeat(documents, sizes), np.repeat(weights, sizes)
        return cls(as_objects(texts), lots, fingerprints, tokens, documents, starts, labels, copies, weights)

    @classmethod
    def joined(cls, parts: list["Sample"]) -> "Sample":
        """Brings copies together, and keeps the lowest lots that fit, in their order."""
        every = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _BY_TEXT + _BY_LABEL}
        _, firsts, text_of = np.unique(every["lots"], True, True)
        tokens = every["tokens"][firsts]
        charges = np.minimum(tokens, LONG_TEXT_TOKENS + (tokens - LONG_TEXT_TOKENS) // 10)
        size = min(int(np.searchsorted(starts_of(charges)[:-1], MOST_TOKENS)), MOST_TEXTS)
        owners = np.repeat(text_of, np.concatenate([np.diff(part.starts) for part in parts]))
        pairs, pair_of = np.unique(owners << 32 | every["labels"], return_inverse=True)
        starts = np.searchsorted(pairs, np.arange(size + 1) << 32)
        return cls(
            **{name: every[name][firsts[:size]] for name in _BY_TEXT if name != "documents"},
            documents=np.bincount(text_of, every["documents"])[:size].astype(np.int64),
            starts=starts,
            labels=pairs[: starts[-1]].astype(np.uint32),
            copies=np.bincount(pair_of, every["copies"])[: starts[-1]].astype(np.int64),
            weights=np.bincount(pair_of, every["weights"])[: starts[-1]],
        )

    def relabelled(self, new_labels: Array) -> "Sample":
        return Sample.joined([replace(self, labels=new_labels[self.labels])])

    def by_label(self, values: Array, labels: int) -> Array:
        """`copies` or `weights`, with a row for each text and a column for each label."""
        table = np.zeros((len(self), labels), values.dtype)
        table[np.repeat(np.arange(len(self)), np.diff(self.starts)), self.labels] = values
        return table


def as_objects(texts: pa.Array) -> Array:
    objects: Array = texts.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    return objects


def with_families(sample: Sample, features: Features, threads: int) -> tuple[Sample, Array]:
    """In order of fingerprint, which is at random; and for each text, the place of its family's first."""
    sample = sample[np.argsort(sample.fingerprints)]
    parts = map_in_threads(
        lambda some: sketch(features, sample[some].strings), cut_runs(starts_of(sample.tokens), 1 << 16), threads
    )
    return sample, families_of(np.concatenate([np.empty((0, SKETCH_SIZE), np.uint64), *parts]))


class Sampler:
    """Collects the sample from any number of threads."""

    def __init__(self) -> None:
        none = np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.uint64)
        no_labels = np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0)
        self._parts = [Sample.of_documents(pa.array([], pa.large_string()), none, *no_labels)]
        self._waiting = 0.0
        self._highest = np.uint64(2**64 - 1)  # no higher lot can enter any more
        self._lock = threading.Lock()

    def offer(self, texts: pa.Array, identified: Sequence[Array], starts: Array, labels: Array, weights: Array) -> None:
        _, tokens, lots = identified
        chosen = np.flatnonzero((lots <= self._highest) & (tokens > 0))
        starts, places = take_runs(starts, chosen)
        part = Sample.of_documents(
            texts.take(chosen), [x[chosen] for x in identified], starts, labels[places], weights[chosen]
        )
        with self._lock:
            self._parts.append(part)
            self._waiting += max(len(part) / MOST_TEXTS, part.tokens.sum() / MOST_TOKENS, 0.001)
            if self._waiting > 1:
                self.sample()

    def sample(self) -> Sample:
        sample = Sample.joined(self._parts)
        if len(sample) and sample.lots[-1] < max(part.lots.max(initial=0) for part in self._parts):
            self._highest = sample.lots[-1]
        self._parts, self._waiting = [sample], 0
        return sample
