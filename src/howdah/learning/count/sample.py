"""A bounded sample of the training documents, the same in whatever order they arrive."""

import threading
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of, take_runs

MOST_TEXTS = 20_000
MOST_TOKENS = 1_500_000
LONG_TEXT_TOKENS = 5_000  # a longer text is charged only this and a tenth of the rest, so that books give a sample too


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct texts in order of fingerprint, each with its number of copies under each label that it has."""

    texts: Array  # each a bytes object, so that choosing among them copies nothing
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
        parts = self.texts[texts], self.fingerprints[texts], self.tokens[texts], self.documents[texts]
        return Sample(*parts, starts, self.labels[pairs], self.copies[pairs], self.weights[pairs])

    @classmethod
    def of_documents(
        cls, texts: pa.Array, fingerprints: Array, tokens: Array, starts: Array, labels: Array, weights: Array
    ) -> "Sample":
        """A row for each document, with copies not yet brought together."""
        documents, sizes = np.ceil(weights).astype(np.int64), np.diff(starts)
        copies, weights = np.repeat(documents, sizes), np.repeat(weights, sizes)
        return cls(as_objects(texts), fingerprints, tokens, documents, starts, labels, copies, weights)

    @classmethod
    def joined(cls, parts: list["Sample"]) -> "Sample":
        """Brings copies together, and keeps the lowest fingerprints that fit."""
        every = {
            name: [getattr(part, name) for part in parts]
            for name in ("fingerprints", "tokens", "documents", "labels", "copies", "weights")
        }
        fingerprints, firsts, text_of = np.unique(np.concatenate(every["fingerprints"]), True, True)
        tokens = np.concatenate(every["tokens"])[firsts]
        charges = np.minimum(tokens, LONG_TEXT_TOKENS + (tokens - LONG_TEXT_TOKENS) // 10)
        size = min(int(np.searchsorted(starts_of(charges)[:-1], MOST_TOKENS)), MOST_TEXTS)
        owners = np.repeat(text_of, np.concatenate([np.diff(part.starts) for part in parts]))
        pairs, pair_of = np.unique(owners << 32 | np.concatenate(every["labels"]), return_inverse=True)
        copies = np.bincount(pair_of, np.concatenate(every["copies"])).astype(np.int64)
        weights = np.bincount(pair_of, np.concatenate(every["weights"]))
        starts = np.searchsorted(pairs, np.arange(size + 1) << 32)
        texts = np.concatenate([part.texts for part in parts])[firsts[:size]]
        labels = pairs[: starts[-1]].astype(np.uint32)
        documents = np.bincount(text_of, np.concatenate(every["documents"]))[:size].astype(np.int64)
        return cls(
            texts,
            fingerprints[:size],
            tokens[:size],
            documents,
            starts,
            labels,
            copies[: starts[-1]],
            weights[: starts[-1]],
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


class Sampler:
    """Collects the sample from any number of threads."""

    def __init__(self) -> None:
        none = np.empty(0, np.uint64), np.empty(0, np.int64), np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0)
        self._parts = [Sample.of_documents(pa.array([], pa.large_string()), *none)]
        self._waiting = 0.0
        self._highest = np.uint64(2**64 - 1)  # no higher fingerprint can enter any more
        self._lock = threading.Lock()

    def offer(
        self, texts: pa.Array, fingerprints: Array, tokens: Array, starts: Array, labels: Array, weights: Array
    ) -> None:
        chosen = np.flatnonzero((fingerprints <= self._highest) & (tokens > 0))
        starts, places = take_runs(starts, chosen)
        part = Sample.of_documents(
            texts.take(chosen), fingerprints[chosen], tokens[chosen], starts, labels[places], weights[chosen]
        )
        with self._lock:
            self._parts.append(part)
            self._waiting += max(len(part) / MOST_TEXTS, part.tokens.sum() / MOST_TOKENS, 0.001)
            if self._waiting > 1:
                self.sample()

    def sample(self) -> Sample:
        sample = Sample.joined(self._parts)
        if len(sample) and sample.fingerprints[-1] < max(part.fingerprints.max(initial=0) for part in self._parts):
            self._highest = sample.fingerprints[-1]
        self._parts, self._waiting = [sample], 0
        return sample
