"""Leaving a text out of the table of letters: what its words lose, their runs lose too."""

import numpy as np

from howdah.arrays import Array, take_runs
from howdah.kernels.score import LEAST_LIKENESS
from howdah.kernels.sparse import group_sums, row_of_cells
from howdah.kernels.spell import spell
from howdah.kernels.tokenize import Bag, Texts
from howdah.learning.features import LETTER_RUNS
from howdah.learning.score.evidence import Evidence
from howdah.learning.sums.counts import Counts
from howdah.learning.tune.taking_out import Cells, Remainder, Removal, Vectors
from howdah.learning.weigh.weighted import WeightedTable


def letters_left_out(
    table: WeightedTable, bag: Bag, texts: Texts, words: Remainder, is_word: Array, evidence: Evidence
) -> tuple[Remainder, Evidence]:
    """Does what `Speller` does in kernels/score.pyx. `is_word` tells which rows of `words` are single words."""
    counts = table.counts
    hashes, ends, word_texts, word_counts, word_features = spell(bag, texts)
    run_words = row_of_cells(np.append(0, ends))
    long_runs = np.bincount(run_words, LETTER_RUNS.groups_of(hashes), len(ends))

    # From here on, a run is one that the table has. The same run in one text is one row.
    places = np.minimum(counts.hashes.searchsorted(hashes), table.size - 1)
    found = counts.hashes[places] == hashes
    hashes, run_words = hashes[found], run_words[found]
    keys, run_rows = np.unique(word_texts[run_words] * table.size + places[found], return_inverse=True)
    vectors = Vectors(*np.divmod(keys, table.size), np.zeros(len(keys), np.int64))
    run_starts, word_of_row = run_words.searchsorted(np.arange(len(ends) + 1)), np.zeros(len(is_word), np.int64)
    word_of_row[is_word] = np.flatnonzero(word_features >= 0)

    def changed(own: Counts, of_words: Removal, total: Removal | None) -> Removal:
        taken = of_words.taken()
        taken = Cells(*(values[is_word[taken.rows]] for values in taken))
        starts, runs = take_runs(run_starts, word_of_row[taken.rows])
        cells = Cells(run_rows[runs], *(values[row_of_cells(starts)] for values in taken[1:]))
        nothing = np.zeros((texts.size, len(own.labels)), np.int64)
        return Removal.of(own, table.weighting, vectors, nothing, nothing, cells, total)

    total = changed(counts.total, words.total_change, None) if counts.total and words.total_change else None
    letters = Remainder(table, vectors.texts, changed(counts, words.change, total), total)

    def by_text(by_word: Array) -> Array:
        return group_sums(word_texts, by_word.astype(np.float64), texts.size)

    def ratios(above: Array, below: Array) -> Array:
        return np.asarray(above / np.where(below > 0, below, 1))

    known_long_runs = np.bincount(run_words, letters.is_known[run_rows] * LETTER_RUNS.groups_of(hashes), len(ends))
    values = np.log1p(word_counts) * (known_long_runs > 0)
    idf = np.asarray(table.weighting.query_idf(letters.block.rows)) * letters.is_known
    terms = values[run_words] * idf[run_rows]
    lengths = np.sqrt(group_sums(word_texts[run_words], terms**2, texts.size))
    letters.ask(ratios(group_sums(run_rows, terms, len(keys)), lengths[vectors.texts]), counts.hashes[vectors.features])

    is_new = np.ones(len(ends), bool)
    is_new[word_of_row[is_word]] = ~words.is_known[is_word]
    likenesses = ratios(known_long_runs, long_runs)
    familiar_share = ratios(by_text(values * is_new * likenesses), by_text(np.log1p(word_counts) * is_new))
    features = evidence.features + (ratios(by_text(known_long_runs), by_text(long_runs)) >= LEAST_LIKENESS)
    return letters, Evidence(
        features,
        np.maximum(evidence.total, ratios(by_text(values), np.sqrt(by_text(values**2)))) * (features > 0),
        1.0 * (features > 0),
        evidence.familiarity + (1 - evidence.familiarity) * familiar_share,
    )
