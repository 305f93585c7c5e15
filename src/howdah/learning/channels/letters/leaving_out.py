"""Leaves texts out of the table of letters: what a word loses, its n-grams lose too.

The query and the overlap are those of `Speller` in kernels/score.pyx. A *word* below is one distinct word of one text,
an *n-gram* is one that the table has in one such word, and a *row* is one distinct n-gram of one text.
"""

import numpy as np

from howdah.arrays import Array, find_sorted, ratios, take_runs
from howdah.kernels.score import LEAST_LIKENESS
from howdah.kernels.sparse import group_sums, row_of_cells
from howdah.kernels.spell import spell
from howdah.learning.channels.letters.sums import LAYOUT
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.holdout.removal import Remainder, Removal, Vectors
from howdah.learning.overlap import Overlap
from howdah.learning.sums.counts import Counts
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

        ngram_words = row_of_cells(np.append(0, ends))
        is_long = LAYOUT.groups_of(hashes)
        self.long_ngrams = np.bincount(ngram_words, is_long, len(ends))  # (words,) those of four letters
        features, is_found = find_sorted(table.counts.hashes, hashes)
        self.ngram_words = ngram_words[is_found]
        ngram_keys = self.word_texts[self.ngram_words] * table.size + features[is_found]
        row_keys, self.ngram_rows = np.unique(ngram_keys, return_inverse=True)
        self.rows = Vectors(*np.divmod(row_keys, table.size), added=np.zeros(len(row_keys), np.int64))

        counts, words = table.counts, left_out.words
        total = self._removal(counts.total, words.total_change, None) if counts.total and words.total_change else None
        self.remainder = Remainder(table, self.rows.texts, self._removal(counts, words.change, total), total)
        is_known = self.remainder.is_known[self.ngram_rows]
        self.known_long_ngrams = np.bincount(self.ngram_words, is_known * is_long[is_found], len(ends))  # (words,)
        self.query_values = self.word_values * (self.known_long_ngrams > 0)  # (words,)
        self._ask()

    def _removal(self, counts: Counts, of_words: Removal, total: Removal | None) -> Removal:
        is_word = self.left_out.is_word
        word_of_row = np.zeros(len(is_word), np.int64)
        word_of_row[is_word] = self.words_in_table
        taken = of_words.taken()
        taken = taken.take(is_word[taken.rows])
        ngram_starts = self.ngram_words.searchsorted(np.arange(len(self.word_texts) + 1))
        starts, ngrams = take_runs(ngram_starts, word_of_row[taken.rows])
        cells = taken.take(row_of_cells(starts))._replace(rows=self.ngram_rows[ngrams])
        nothing = np.zeros((self.left_out.texts.size, len(counts.labels)), np.int64)
        return Removal.of(counts, self.table.weighting, self.rows, nothing, nothing, cells, total)

    def _ask(self) -> None:
        idf = np.asarray(self.table.weighting.query_idf(self.remainder.block.rows)) * self.remainder.is_known
        values = self.query_values[self.ngram_words] * idf[self.ngram_rows]
        lengths = np.sqrt(group_sums(self.word_texts[self.ngram_words], values**2, self.left_out.texts.size))
        query = ratios(group_sums(self.ngram_rows, values, len(idf)), lengths[self.rows.texts])
        self.remainder.ask(query, self.table.counts.hashes[self.rows.features])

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
