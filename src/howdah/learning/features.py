"""What a feature is. Sums can be added, and a text scored, only under the features that they were counted with."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.errors import HowdahError, quoted
from howdah.kernels.tokenize import Bag, Vocabulary
from howdah.limits import MAX_NGRAMS
from howdah.settings import Settings, TokenizerName

NEWEST_TABLES = 2
UNSPACED_NGRAMS = 4


class Scaling(NamedTuple):
    """How a document's counts c become its values."""

    damped: bool = False  # ln(1 + c) in place of c
    # The divisor: the L2 length of the values or of the counts, or the counts' root mean square.
    length: Literal["none", "values", "counts", "rms"] = "none"


@dataclass(frozen=True)
class Features:
    """Runs of 1 to `ngrams` tokens. Each belongs to a *group*, which has its own share in a blend."""

    tokenizer: TokenizerName = "unicode"
    ngrams: int = 2
    tables: int = NEWEST_TABLES  # the version of the tokenizer's Unicode tables
    unspaced_ngrams: int = 0  # runs may be this long in Thai and the like, where a token is only a letter

    def __post_init__(self) -> None:
        if self.tables not in range(1, NEWEST_TABLES + 1):
            raise HowdahError(f"This model cuts words by tables of version {quoted(self.tables)}. Upgrade Howdah.")

    @classmethod
    def of(cls, settings: Settings) -> "Features":
        """Those of a new model."""
        has_long_runs = settings.may_spell and settings.tokenizer == "unicode" and 1 < settings.ngrams < UNSPACED_NGRAMS
        return cls(settings.tokenizer, settings.ngrams, unspaced_ngrams=UNSPACED_NGRAMS * has_long_runs)

    @property
    def groups(self) -> int:
        """One for each length of n-gram. Group 0 is single words, and the last has any longer runs too."""
        return self.ngrams

    def groups_of(self, hashes: Array) -> Array:
        return np.minimum(token_counts(hashes), self.ngrams) - 1

    def bag(self, scaling: Scaling = Scaling(), vocabulary: Vocabulary | None = None) -> Bag:
        """A reader of documents, for one thread."""
        tables = self.tables if self.tokenizer == "unicode" else None
        return Bag(tables, self.ngrams, self.unspaced_ngrams, *scaling, vocabulary)


# A table of letters is laid out like one of words and bigrams: its groups are the runs of two, and those of four.
LETTER_RUNS = Features(ngrams=2)


def group_count(features: Features, has_letters: bool) -> int:
    """The groups in a blend. Those of letters come last."""
    return features.groups + LETTER_RUNS.groups * has_letters


def token_counts(hashes: Array) -> Array:
    """The number of tokens in each feature, which the low bits of its hash record."""
    return (hashes.view(np.int64) & MAX_NGRAMS - 1) + 1
