"""What a feature is. Sums can be added, and a text scored, only under the features that they were counted with."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.encoder.running import Identity, encoder_of, identify
from howdah.errors import HowdahError, quoted
from howdah.kernels.tokenize import Bag, Texts, Vocabulary
from howdah.limits import MAX_NGRAMS
from howdah.settings import Settings, TokenizerName

NEWEST_TABLES = 2
UNSPACED_NGRAMS = 4
MOST_REMEMBERED = 100_000  # vectors
ROWS_TO_ENCODE = 64  # in a batch, so that all threads get some, and progress shows
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_ADDED_SPACE = f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])"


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
    encoder: Identity | None = None  # with one, a text also has a vector
    analyzer: str | None = None  # the Lucene analyzer that prepares a text for a model from Mahout

    def __post_init__(self) -> None:
        if self.tables not in range(1, NEWEST_TABLES + 1):
            raise HowdahError(f"This model cuts words by tables of version {quoted(self.tables)}. Upgrade Howdah.")

    @classmethod
    def of(cls, settings: Settings) -> "Features":
        """Those of a new model."""
        has_long_runs = settings.may_spell and settings.tokenizer == "unicode" and 1 < settings.ngrams < UNSPACED_NGRAMS
        encoder = identify(settings.encoder) if settings.encoder else None
        return cls(settings.tokenizer, settings.ngrams, NEWEST_TABLES, UNSPACED_NGRAMS * has_long_runs, encoder)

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

    def prepared(self, texts: Texts) -> Texts:
        if self.analyzer is None:
            return texts
        from howdah.learning.analyzers import ANALYZERS

        return Texts.from_strings(" ".join(ANALYZERS[self.analyzer](text)) for text in texts.strings())

    @property
    def batch_rows(self) -> int | None:
        return ROWS_TO_ENCODE if self.encoder else None

    def vectors(self, texts: Texts, remember: bool = False) -> Array:
        """(texts, dimensions), or zeros for a text without a word.

        The encoder reads the tokens, so that all that the ledger takes for copies have one vector.
        """
        assert self.encoder
        encoder, bag = encoder_of(self.encoder), self.bag()
        vectors = np.zeros((texts.size, encoder.size), np.int16)
        for row, (key, words) in enumerate(zip(bag.identify(texts)[0].tolist(), bag.words(texts), strict=True)):
            if key in encoder.remembered:
                vectors[row] = encoder.remembered[key]
            elif words:
                vectors[row] = encoder.vector(re.sub(_ADDED_SPACE, "", " ".join(words[: encoder.most_characters])))
                if remember and len(encoder.remembered) < MOST_REMEMBERED:  # for tuning, which comes next
                    encoder.remembered[key] = vectors[row].copy()
        return vectors


# A table of letters is laid out like one of words and bigrams: its groups are the runs of two, and those of four.
LETTER_RUNS = Features(ngrams=2)


def group_count(features: Features, has_letters: bool) -> int:
    """The groups in a blend. Those of letters come last."""
    return features.groups + LETTER_RUNS.groups * has_letters


def token_counts(hashes: Array) -> Array:
    """The number of tokens in each feature, which the low bits of its hash record."""
    return (hashes.view(np.int64) & MAX_NGRAMS - 1) + 1
