"""Runs of letters need no counting: a run's row is the sum of the rows of the words that hold it."""

from dataclasses import replace

import numpy as np

from howdah.kernels.sparse import row_of_cells
from howdah.kernels.spell import add_words, spell
from howdah.kernels.tokenize import Texts
from howdah.learning.features import LETTER_RUNS, Features
from howdah.learning.sums.counts import Counts

# Past these, `auto` does not try letters: they would gain little, and cost much to find out.
MOST_CELLS = 4_000_000
LONG_DOCUMENT, MOST_WORDS_IN_LONG_ONES = 50, 250_000  # distinct words, and those added up over all documents


def are_worth_trying(counts: Counts) -> bool:
    if len(counts.cell_labels) > MOST_CELLS:
        return False
    words = int((counts.total or counts).cell_documents.sum()) / counts.features.ngrams  # roughly
    return words <= max(LONG_DOCUMENT * counts.documents, MOST_WORDS_IN_LONG_ONES)


def letters_of(words: Counts) -> Counts | None:
    """The table of runs, from one of single words. None if no word has two letters."""
    runs, ends, holders, _, _ = spell(Features("whitespace", 1).bag(), Texts(words.term_bytes, words.term_starts))
    if not len(runs):
        return None
    order = np.argsort(runs)
    runs, holders = runs[order], holders[row_of_cells(np.append(0, ends))[order]]
    starts = np.concatenate([[0], np.flatnonzero(runs[1:] != runs[:-1]) + 1, [len(runs)]])

    def derived(counts: Counts) -> Counts:
        row_starts, labels, sums, documents = add_words(counts, starts, holders)
        return replace(
            counts,
            features=LETTER_RUNS,
            hashes=runs[starts[:-1]],
            term_starts=np.zeros(len(starts), np.int64),
            term_bytes=np.empty(0, np.uint8),
            row_starts=row_starts,
            cell_labels=labels,
            cell_sums=sums,
            cell_documents=documents,
            total=counts.total and derived(counts.total),
        )

    return derived(words)
