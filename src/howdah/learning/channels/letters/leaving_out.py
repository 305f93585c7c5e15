"""Leaves texts out of the table of letters: what a word loses, its n-grams lose too.

The query and the overlap are those of `Speller` in kernels/score.pyx. A *word* below is one distinct word of one text,
an *n-gram* is one that the table has in one such word, and a *row* is one distinct n-gram of one text.
"""

import numpy as np

from howdah.arrays import Array, ratios, take_runs
from howdah.kernels.score import LEAST_LIKENESS
from howdah.kernels.sparse import group_sums, row_sums, spread
from howdah.kernels.spell import distinct_ngrams, spell
from howdah.learning.channels.letters.sums import LAYOUT
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.holdout.removal import Cells, Remainder, Removal
from howdah.learning.overlap import Overlap
from howdah.learning.weigh.weighted import WeightedTable


class LettersLeftOut:
    def __init__(self, table: WeightedTable, left_out: LeftOut) -> None:
        self.table = table
        self.left_out = left_out
        hashes, ends, self.word_texts, word_counts, word_features = spell(left_out.query_bag, left_out.texts)
        self.word_values = np.log1p(word_counts)
        self.words_in_table = np.flatnonzero(
            word_features >= 0
        )  # in the order of the rows that `left_out` has for them
        self.ngram_starts, self.ngram_rows, self.row_texts, self.row_features = distinct_ngrams(
            table.vocabulary.places(hashes), ends, self.word_texts, table.size
        )
        self.row_hashes = table.counts.hashes.take(self.row_features)
        # A word with n n-grams has n / 2 - 1 of four letters.
        self.long_ngrams = np.maximum(np.diff(ends, prepend=0) / 2 - 1, 0)  # (words,)

        total = left_out.total and self._removal(table.of_total, left_out.total, None)
        self.remainder = Remainder(table, left_out.texts.size, self._removal(table, left_out.words.removal, total))
        is_known_and_long = (self.remainder.is_known * LAYOUT.groups_of(self.row_hashes)).astype(np.float64)
        self.known_long_ngrams = row_sums(self.ngram_starts, is_known_and_long.take(self.ngram_rows))  # (words,)
        self.query_values = self.word_values * (self.known_long_ngrams > 0)  # (words,)
        self._ask()

    def _removal(self, table: WeightedTable, of_words: Removal, total: Removal | None) -> Removal:
        is_word = self.left_out.is_word
        word_of_row = np.zeros(len(is_word), np.int64)
        word_of_row[is_word] = self.words_in_table
        taken = of_words.taken.take(is_word[of_words.taken.rows])
        starts, ngrams = take_runs(self.ngram_starts, word_of_row[taken.rows])
        cells = Cells(self.ngram_rows.take(ngrams), *(values.repeat(np.diff(starts)) for values in taken[1:]))
        return Removal(table, self.row_texts, self.row_features, cells, total)

    def _ask(self) -> None:
        idf = np.asarray(self.table.weighting.query_idf(self.remainder.removal.after)) * self.remainder.is_known
        squares = self.query_values**2 * row_sums(self.ngram_starts, (idf**2).take(self.ngram_rows))  # (words,)
        lengths = np.sqrt(group_sums(self.word_texts, squares, self.left_out.texts.size))
        by_word = ratios(self.query_values, lengths[self.word_texts])
        self.remainder.ask(
            group_sums(self.ngram_rows, spread(self.ngram_starts, by_word), len(idf)) * idf, self.row_hashes
        )

    def overlap(self, of_words: Overlap) -> Overlap:
        """A new word is familiar as far as its n-grams of four letters are known."""

        def by_text(by_word: Array) -> Array:
            return group_sums(self.word_texts, by_word.astype(np.float64), self.left_out.texts.size)

        is_new = np.ones(len(self.word_texts), bool)
        is_new[self.words_in_table] = ~self.left_out.words.is_known[self.left_out.is_word]
        new_values = self.word_values * is_new
        familiar = ratios(by_text(new_values * ratios(self.known_long_ngrams, self.long_ngrams)), by_text(new_values))
        likeness = ratios(by_text(self.known_long_ngrams), by_text(self.long_ngrams))
        features = of_words.features + (likeness >= LEAST_LIKENESS)
        breadth = ratios(by_text(self.query_values), np.sqrt(by_text(self.query_values**2)))
        return of_words._replace(
            features=features,
            total=np.maximum(of_words.total, breadth) * (features > 0),
            length=1.0 * (features > 0),
            familiarity=of_words.familiarity + (1 - of_words.familiarity) * familiar,
        )
