"""The query of letters has a value for each n-gram in each distinct word: ln(1 + the word's count) times the n-gram's
idf, at L2 length 1. A word of which no n-gram of four letters is known is left out.
"""

from dataclasses import replace

import numpy as np

from howdah.kernels.texts import Texts
from howdah.learning.channels.channel import Coefficients, Reading, Scored, Scoring, Signs
from howdah.learning.channels.letters.leaving_out import LettersLeftOut
from howdah.learning.channels.letters.measured import MEASURED_COEFFICIENTS
from howdah.learning.channels.letters.sums import letters_of
from howdah.learning.channels.sparse.channel import SparseChannel
from howdah.learning.channels.sparse.weights import SparseWeights
from howdah.learning.channels.words.scoring import WordScoring
from howdah.learning.features import Features, token_counts
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.overlap import Overlap
from howdah.learning.sums.counts import Counts
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

# Past these, `auto` does not try letters: they would gain little, and cost much to find out.
MOST_CELLS = 4_000_000
LONG_DOCUMENT = 50  # distinct words
MOST_WORDS_IN_LONG_ONES = 250_000  # those, added up over all documents


class LetterWeights(SparseWeights):
    def scoring(self, reading: Reading, earlier: Scoring | None) -> "LetterScoring":
        assert isinstance(earlier, WordScoring)
        return LetterScoring(earlier.weights, reading, self)


class LetterScoring(WordScoring):
    def explain(self, text: Texts, signs: Signs) -> dict[str, float]:
        """Each word is credited with its letters."""
        added = super().explain(text, signs)
        (tokens,) = self.reading.features.bag().words(text)
        for word, scores in zip(dict.fromkeys(tokens), self.kernel.from_letters(text).tolist(), strict=True):
            if spelling := sum(sign * scores[label] for label, sign in signs.items()):
                added[word] = added.get(word, 0) + spelling
        return added


class Letters(SparseChannel):
    """Its groups are the n-grams of two letters, and those of four."""

    name = "letters"
    weights_type = LetterWeights
    measured_coefficients = MEASURED_COEFFICIENTS

    @classmethod
    def of(cls, table: WeightedTable, settings: Settings) -> "Letters | None":
        if not (settings.may_spell and (settings.letters == "on" or _are_worth_trying(table.counts))):
            return None
        counts = letters_of(table.only(lambda hashes: token_counts(hashes) == 1).counts)
        return cls(replace(table, counts=counts), settings, groups={"2": 1, "4": 1}) if counts else None

    @staticmethod
    def describe(features: Features, is_used: bool) -> str | None:
        return "It learns from spelling as well as from words." if is_used else None

    @property
    def is_optional(self) -> bool:
        return self.settings.letters != "on"

    def leave_out(self, left_out: LeftOut, overlap: Overlap) -> Scored:
        letters = LettersLeftOut(self.table, left_out)
        terms = np.concatenate(self.term_values(letters.remainder), axis=1, dtype=np.float32)
        return Scored(terms, letters.overlap(overlap), letters.remainder.cells)

    def weights(self, coefficients: Coefficients) -> LetterWeights:
        return LetterWeights(**self.sparse_weights(coefficients))


def _are_worth_trying(counts: Counts) -> bool:
    if len(counts.cell_labels) > MOST_CELLS:
        return False
    words = int((counts.total or counts).cell_documents.sum()) / counts.features.ngrams  # roughly
    return words <= max(LONG_DOCUMENT * counts.documents, MOST_WORDS_IN_LONG_ONES)
