"""What a feature is. Sums can be added, and a text scored, only under the features that they were counted with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.encoder.finding import EncoderName, as_run_here, identify, joint_probe, renewed
from howdah.errors import HowdahError, quoted
from howdah.fields import MAIL_FIELDS, Fields, fields_named
from howdah.kernels.bag import Bag
from howdah.kernels.vocabulary import Vocabulary
from howdah.learning.word_vectors import WordVectors
from howdah.limits import MAX_NGRAMS
from howdah.settings import Settings, TokenizerName

NEWEST_TABLES = 2
UNSPACED_NGRAMS = 4
ROWS_TO_ENCODE = 64  # in a batch, so that all threads get some, and progress shows


class Scaling(NamedTuple):
    """How a document's counts c become its values."""

    damped: bool = False  # ln(1 + c) in place of c
    # The divisor: the L2 length of the values or of the counts, or the counts' root mean square.
    length: Literal["none", "values", "counts", "rms"] = "none"


@dataclass(frozen=True)
class Features:
    """N-grams of 1 to `ngrams` tokens. Each belongs to a *group*, which has its own share in a blend."""

    tokenizer: TokenizerName = "unicode"
    ngrams: int = 2
    tables: int = NEWEST_TABLES  # the version of the tokenizer's Unicode tables
    unspaced_ngrams: int = 0  # n-grams may be this long in Thai and the like, where a token is only a letter
    encoder: EncoderName | None = None  # with one, a text also has a vector
    analyzer: str | None = None  # the Lucene analyzer that prepares a text for a model from Mahout
    word_vectors: WordVectors | None = None  # with them too, a text has a vector
    fields: Fields = ()

    def __post_init__(self) -> None:
        if self.tables not in range(1, NEWEST_TABLES + 1):
            raise HowdahError(f"This model cuts words by tables of version {quoted(self.tables)}. Upgrade Howdah.")

    @classmethod
    def of(cls, settings: Settings, encoder: EncoderName | None = None, may_be_mail: bool = False) -> "Features":
        """Those of a new model. `encoder` is the one that the settings name, where that has been found already."""
        if settings.encoder:
            encoder = renewed(encoder) if encoder else identify(settings.encoder)
        is_longer = settings.may_spell and settings.tokenizer == "unicode" and 1 < settings.ngrams < UNSPACED_NGRAMS
        fields = fields_named(settings.fields) or MAIL_FIELDS * (may_be_mail and settings.allows_fields)
        return cls(
            settings.tokenizer, settings.ngrams, NEWEST_TABLES, UNSPACED_NGRAMS * is_longer, encoder, fields=fields
        )

    def as_counted_here(self) -> "Features":
        """With a record of how this machine runs the encoder."""
        return replace(self, encoder=as_run_here(self.encoder)) if self.encoder else self

    def summed_with(self, others: Iterable["Features"]) -> "Features":
        """Those of a sum of tables, which were counted alike, but perhaps on other machines."""
        if self.encoder is None:
            return self
        probe = joint_probe([features.encoder for features in (self, *others) if features.encoder])
        return replace(self, encoder=replace(self.encoder, probe=probe))

    @property
    def groups(self) -> int:
        """One for each length of n-gram. Group 0 is single words, and the last has any longer ones too."""
        return self.ngrams

    def groups_of(self, hashes: Array) -> Array:
        return np.minimum(token_counts(hashes), self.ngrams) - 1

    def bag(self, scaling: Scaling = Scaling(), vocabulary: Vocabulary | None = None) -> Bag:
        """A reader of documents, for one thread."""
        tables = self.tables if self.tokenizer == "unicode" else None
        return Bag(tables, self.ngrams, self.unspaced_ngrams, *scaling, vocabulary, bool(self.fields))

    @property
    def batch_rows(self) -> int | None:
        return ROWS_TO_ENCODE if self.encoder else None


def token_counts(hashes: Array) -> Array:
    """The number of tokens in each feature, which the low bits of its hash record."""
    return (hashes.view(np.int64) & MAX_NGRAMS - 1) + 1
