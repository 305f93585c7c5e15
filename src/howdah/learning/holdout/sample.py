"""A bounded sample of the training documents, the same in whatever order they arrive."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, ratios, starts_of, take_runs
from howdah.kernels.sparse import row_of_cells, row_sums
from howdah.kernels.texts import Texts
from howdah.learning.identity import Identities

MOST_TEXTS = 20_000
MOST_TOKENS = 1_500_000
LONG_TEXT_TOKENS = 5_000  # a longer text is charged only this and a tenth of the rest, so that books give a sample too


_BY_TEXT = ("texts", "draws", "fingerprints", "token_hashes", "tokens", "documents")
_BY_LABEL = ("labels", "copies", "weights")


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct texts, each with its number of copies under each label that it has."""

    texts: Array  # each a bytes object, so that choosing among them copies nothing
    draws: Array  # the sample has the texts with the lowest
    fingerprints: Array
    token_hashes: Array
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
        return arrow.array(self.texts.tolist(), pa.large_binary()).view(pa.large_string())

    @cached_property
    def written_hashes(self) -> Array:
        hashes: Array = self.fingerprints ^ self.token_hashes
        return hashes

    def __getitem__(self, texts: slice | Array) -> "Sample":
        starts, pairs = take_runs(
            self.starts, np.arange(*texts.indices(len(self))) if isinstance(texts, slice) else texts
        )
        by_text = {name: getattr(self, name)[texts] for name in _BY_TEXT}
        return Sample(**by_text, starts=starts, **{name: getattr(self, name)[pairs] for name in _BY_LABEL})

    @classmethod
    def of_documents(
        cls, texts: pa.Array, identities: Identities, starts: Array, labels: Array, weights: Array
    ) -> "Sample":
        """A row for each document, with copies not yet brought together."""
        fingerprints, token_hashes, tokens, _ = identities
        documents = np.ceil(weights).astype(np.int64)
        sizes = np.diff(starts)
        copies, weights = np.repeat(documents, sizes), np.repeat(weights, sizes)
        by_text = as_objects(texts), draws_of(identities), fingerprints, token_hashes, tokens, documents
        return cls(*by_text, starts, labels, copies, weights)

    @classmethod
    def joined(cls, parts: list["Sample"]) -> "Sample":
        """Brings copies together, and keeps the lowest draws that fit, in their order."""
        every = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _BY_TEXT + _BY_LABEL}
        _, firsts, text_of = np.unique(every["draws"], True, True)
        tokens = every["tokens"][firsts]
        charges = np.minimum(tokens, LONG_TEXT_TOKENS + (tokens - LONG_TEXT_TOKENS) // 10)
        size = min(int(np.searchsorted(starts_of(charges)[:-1], MOST_TOKENS)), MOST_TEXTS)
        by_text = {name: every[name][firsts] for name in _BY_TEXT}
        owners = np.repeat(text_of, np.concatenate([np.diff(part.starts) for part in parts]))
        unlabelled = replace(parts[0], **by_text)
        documents = np.bincount(text_of, every["documents"])
        return unlabelled.with_labels(owners, every["labels"], every["copies"], every["weights"], documents)[:size]

    def with_labels(self, owners: Array, labels: Array, copies: Array, weights: Array, documents: Array) -> "Sample":
        """The same texts under other labels. `owners` says whose each label is, and equal pairs are added up."""
        pairs, pair_of = np.unique(owners << 32 | labels, return_inverse=True)
        return replace(
            self,
            documents=documents.astype(np.int64),
            starts=pairs.searchsorted(np.arange(len(self) + 1) << 32),
            labels=pairs.astype(np.uint32),
            copies=np.bincount(pair_of, copies, len(pairs)).astype(np.int64),
            weights=np.bincount(pair_of, weights, len(pairs)).astype(np.float64),
        )

    def without_copies(self) -> "Sample":
        none = np.empty(0, np.int64)
        return self.with_labels(none, none, none, none, 0 * self.documents)

    def relabelled(self, new_labels: Array) -> "Sample":
        return self.with_labels(
            row_of_cells(self.starts), new_labels[self.labels], self.copies, self.weights, self.documents
        )

    @cached_property
    def first_labels(self) -> Array:
        """(texts,) one label of each, or 0 where it has none."""
        firsts: Array = np.append(self.labels, 0)[self.starts[:-1]] * (np.diff(self.starts) > 0)
        return firsts.astype(np.int64)

    @cached_property
    def text_weights(self) -> Array:
        """(texts,) the weight of all its documents."""
        copies = row_sums(self.starts, self.copies.astype(np.float64))
        weights: Array = self.documents * np.where(copies > 0, ratios(row_sums(self.starts, self.weights), copies), 1)
        return weights

    def by_label(self, values: Array, labels: int) -> Array:
        """`copies` or `weights`, with a row for each text and a column for each label."""
        table = np.zeros((len(self), labels), values.dtype)
        table[np.repeat(np.arange(len(self)), np.diff(self.starts)), self.labels] = values
        return table


def draws_of(identities: Identities) -> Array:
    """Numbers that look random, but are mostly close for near-copies, so that a sample has whole families."""
    draws: Array = identities.min_hashes << np.uint64(32) | identities.fingerprints >> np.uint64(32)
    return draws


def as_objects(texts: pa.Array) -> Array:
    return np.fromiter(Texts.from_arrow(texts).contents(), object, len(texts))


class Sampler:
    """Collects the sample from any number of threads."""

    def __init__(self) -> None:
        none = Identities(*(np.empty(0, kind) for kind in (np.uint64, np.uint64, np.int64, np.uint64)))
        no_labels = np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0)
        self._parts = [Sample.of_documents(arrow.array([], pa.large_string()), none, *no_labels)]
        self._waiting = 0.0
        self._highest = np.uint64(2**64 - 1)  # no higher draw can enter any more
        self._lock = threading.Lock()

    def offer(self, texts: pa.Array, identities: Identities, starts: Array, labels: Array, weights: Array) -> Array:
        """Returns the places of the texts that may end up in the sample."""
        chosen = np.flatnonzero((draws_of(identities) <= self._highest) & (identities.tokens > 0))
        starts, places = take_runs(starts, chosen)
        part = Sample.of_documents(
            texts.take(arrow.array(chosen)), identities.take(chosen), starts, labels[places], weights[chosen]
        )
        with self._lock:
            self._parts.append(part)
            self._waiting += max(len(part) / MOST_TEXTS, part.tokens.sum() / MOST_TOKENS, 0.001)
            if self._waiting > 1:
                self.sample()
        return chosen

    def offer_unlabelled(self, texts: pa.Array, identities: Identities) -> Array:
        no_labels = np.zeros(len(texts) + 1, np.int64), np.empty(0, np.uint32)
        return self.offer(texts, identities, *no_labels, np.ones(len(texts)))

    def sample(self) -> Sample:
        sample = Sample.joined(self._parts)
        if len(sample) and sample.draws[-1] < max(part.draws.max(initial=0) for part in self._parts):
            self._highest = sample.draws[-1]
        self._parts = [sample]
        self._waiting = 0
        return sample
