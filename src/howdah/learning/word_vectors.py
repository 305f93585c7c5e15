"""A vector for each of some features. pool/ learns them from unlabelled rows, and a model keeps them, with no text."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from howdah.arrays import Array
from howdah.kernels.vectors import DIMENSIONS
from howdah.kernels.vocabulary import Vocabulary, directory_of

LARGEST_CODE = 127


@dataclass(frozen=True, eq=False)
class WordVectors:
    """The features are words, phrases, and the n-grams of four letters that stand in for a word without a vector."""

    hashes: Array  # (features,) rising
    codes: Array  # (features, DIMENSIONS) of one byte each. A vector is its code times its scale.
    scales: Array  # (features,) in single precision
    shares: Array  # (features,) likewise: the share of the texts that needed it. `compact` goes by that.

    def __post_init__(self) -> None:
        size = len(self.hashes)
        if (self.codes.shape, self.scales.shape, self.shares.shape) != ((size, DIMENSIONS), (size,), (size,)):
            raise ValueError("its word vectors do not fit together")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WordVectors) and all(map(np.array_equal, self._arrays, other._arrays))

    def __hash__(self) -> int:
        return len(self.hashes)

    @classmethod
    def rounded(cls, hashes: Array, vectors: Array, shares: Array) -> "WordVectors":
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-20) / np.float32(LARGEST_CODE)
        codes = np.rint(vectors / scales[:, None]).astype(np.int8)
        return cls(hashes, codes, scales, shares.astype(np.float32)).take(np.argsort(hashes))

    def take(self, features: Array) -> "WordVectors":
        return WordVectors(*(array[features] for array in self._arrays))

    def coarser(self, step: int) -> "WordVectors":
        """With fewer different codes, so that they pack well."""
        return replace(self, codes=np.rint(self.codes / step).astype(np.int8), scales=self.scales * np.float32(step))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.hashes, directory_of(self.hashes), self.scales)

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return self.hashes, self.codes, self.scales, self.shares
