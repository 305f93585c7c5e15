"""The hashes by which texts are told apart."""

from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.texts import Texts
from howdah.kernels.written import written_hashes
from howdah.learning.features import Features


class Identities(NamedTuple):
    """Each field is (texts,)."""

    fingerprints: Array  # the same for copies: texts that differ only in their spacing and their Unicode form
    token_hashes: Array  # the same for texts with the same tokens, whatever their case and punctuation
    tokens: Array  # how many each has
    min_hashes: Array  # 32 bits that near-copies mostly share

    @classmethod
    def of(cls, features: Features, texts: Texts) -> "Identities":
        return cls.from_tokens(texts, features.bag().identify(texts))

    @classmethod
    def from_tokens(cls, texts: Texts, identified: Array) -> "Identities":
        """`identified` is what a kernel found as it cut the texts into tokens."""
        token_hashes, tokens, min_hashes = identified
        # The tokens are part of a fingerprint, so that copies add the same sums under any tokenizer.
        return cls(token_hashes ^ written_hashes(texts), token_hashes, tokens.astype(np.int64), min_hashes)

    def evenly_drawn(self) -> "Identities":
        """For a sample in which each text has the same chance, whatever its near-copies and its length."""
        return self._replace(min_hashes=self.token_hashes >> np.uint64(32))

    def take(self, texts: Array | slice) -> "Identities":
        return Identities(*(values[texts] for values in self))
