"""N-grams of letters need no counting: the row of one is the sum of the rows of the words that hold it."""

from dataclasses import replace

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.spell import add_words, spell
from howdah.kernels.texts import Texts
from howdah.learning.features import Features, token_counts
from howdah.learning.sums.counts import Counts

# The table is laid out like one of words and bigrams: its groups are the n-grams of two letters, and those of four.
LAYOUT = Features(ngrams=2)


def letters_of(words: Counts) -> Counts | None:
    """From a table of single words. None if no word has two letters."""
    hashes, holders = _ngrams_of(words)
    if not len(hashes):
        return None
    order = np.argsort(hashes)
    hashes = hashes[order]
    holders = holders[order]
    starts = np.concatenate([[0], np.flatnonzero(hashes[1:] != hashes[:-1]) + 1, [len(hashes)]])

    def derived(counts: Counts) -> Counts:
        row_starts, labels, sums, documents = add_words(counts, starts, holders)
        return replace(
            counts,
            features=LAYOUT,
            hashes=hashes[starts[:-1]],
            term_starts=np.zeros(len(starts), np.int64),
            term_bytes=np.empty(0, np.uint8),
            row_starts=row_starts,
            cell_labels=labels,
            cell_sums=sums,
            cell_documents=documents,
            total=counts.total and derived(counts.total),
        )

    return derived(words)


def long_ngrams_of(counts: Counts) -> tuple[Array, Array]:
    """The hashes of the n-grams of four letters in a table's words, and the row that each comes from."""
    words = np.flatnonzero(token_counts(counts.hashes) == 1)
    hashes, holders = _ngrams_of(counts.take(words))
    is_long = LAYOUT.groups_of(hashes) == 1
    return hashes[is_long], words[holders[is_long]]


def _ngrams_of(words: Counts) -> tuple[Array, Array]:
    hashes, ends, spelt_words, _, _ = spell(Features("whitespace", 1).bag(), Texts(words.term_bytes, words.term_starts))
    return hashes, spelt_words[row_of_cells(np.append(0, ends))]
