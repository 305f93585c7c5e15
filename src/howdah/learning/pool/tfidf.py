"""Unlabelled texts as a matrix of ln(1 + count) x idf, over the features that two or more of them have."""

from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, distinct
from howdah.kernels.sparse import group_sums, row_of_cells
from howdah.kernels.spell import distinct_ngrams, spell
from howdah.kernels.texts import Texts
from howdah.kernels.vocabulary import Vocabulary, directory_of
from howdah.learning.channels.letters.sums import long_ngrams_of
from howdah.learning.features import Scaling, token_counts
from howdah.learning.pool.matrix import Matrix
from howdah.learning.sums.counts import Counts

FEWEST_TEXTS = 2
MOST_PHRASES, MOST_SPELLINGS = 50_000, 15_000  # the commonest are kept, which bounds the model's size
# Phrases and letters repeat what the words say. Where a token is only a letter, though, a phrase is a word.
PHRASE_WEIGHT, SPELLING_WEIGHT = 0.5, 0.5
LONG_TEXT = 50  # distinct words. Longer texts gain nothing from spelling.


class Columns(NamedTuple):
    """Some features, with their cells."""

    hashes: Array  # (features,)
    holders: Array  # (features,) how many texts have each
    weights: Array  # (features,) beside the idf
    rows: Array  # (cells,)
    features: Array  # (cells,)
    values: Array  # (cells,)


class TfIdf(NamedTuple):
    matrix: Matrix  # (texts, features) with rows of length 1. The rarest features come first.
    hashes: Array  # (features,)
    factors: Array  # (features,) what ln(1 + count) was multiplied by
    shares: Array  # (features,) of the texts, those that have it
    spellings: Matrix  # (features, features) each word's n-grams of four letters


def tfidf_of(texts: Texts, counts: Counts, may_spell: bool) -> TfIdf | None:
    """`counts` are those of the texts, under one label. None if no two texts have anything in common."""
    is_word = token_counts(counts.hashes) == 1
    kept = _commonest(counts.cell_documents, MOST_PHRASES)
    if not len(kept):
        return None
    common = counts.take(kept)
    parts = [_phrases(texts, common)]
    spelt, ngrams = np.empty((2, 0), np.int64)
    if (
        may_spell
        and counts.cell_documents[is_word].sum() <= LONG_TEXT * texts.size
        and (own := _letters(texts, counts))
    ):
        parts.append(own._replace(features=own.features + len(kept)))
        spelt, ngrams = _ngrams_of(common, own.hashes)
    hashes, holders, weights, rows, features, values = map(np.concatenate, zip(*parts, strict=True))

    order = np.argsort(holders, kind="stable")
    places = np.argsort(order)
    factors = weights * (np.log((texts.size + 1) / (holders + 1)) + 1)
    by_feature = Matrix.of_cells(places[features], rows, values * factors[features], (len(order), texts.size))
    matrix = by_feature.transpose()
    return TfIdf(
        matrix=matrix.rows_over(np.sqrt(matrix.row_totals(power=2))),
        hashes=hashes[order],
        factors=factors[order].astype(np.float32),
        shares=holders[order] / texts.size,
        spellings=Matrix.of_cells(
            places[spelt], places[len(kept) + ngrams], np.ones(len(spelt)), (len(order), len(order))
        ),
    )


def _commonest(holders: Array, most: int) -> Array:
    """Their places, in order."""
    shared = np.flatnonzero(holders >= FEWEST_TEXTS)
    return np.sort(shared[np.argsort(-holders[shared].astype(np.int64), kind="stable")[:most]])


def _phrases(texts: Texts, counts: Counts) -> Columns:
    bag = counts.features.bag(Scaling(damped=True), _vocabulary(counts.hashes))
    starts, features, values, _, _ = bag.vectors(texts)
    tokens = token_counts(counts.hashes)
    is_first_byte = counts.term_bytes >> 6 != 2
    letters = np.add.reduceat(is_first_byte.astype(np.int64), counts.term_starts[:-1]) - (tokens - 1)
    weights = np.where((tokens > 1) & (letters > tokens), PHRASE_WEIGHT, 1.0)
    return Columns(counts.hashes, counts.cell_documents, weights, row_of_cells(starts), features, values)


def _letters(texts: Texts, counts: Counts) -> Columns | None:
    """Each distinct word of a text gives its own value to each of its n-grams of four letters."""
    hashes, ends, word_texts, word_counts, _ = spell(counts.features.bag(), texts)
    known = distinct(long_ngrams_of(counts)[0])
    if not len(known):
        return None
    starts, cell_of, rows, features = distinct_ngrams(_vocabulary(known).places(hashes), ends, word_texts, len(known))
    values = group_sums(cell_of, np.log1p(word_counts).repeat(np.diff(starts)), len(rows))
    holders = np.bincount(features, minlength=len(known))
    kept = _commonest(holders, MOST_SPELLINGS)
    places = np.full(len(known), -1)
    places[kept] = np.arange(len(kept))
    cells = np.flatnonzero(places[features] >= 0)
    by_feature = known[kept], holders[kept], np.full(len(kept), SPELLING_WEIGHT)
    return Columns(*by_feature, rows[cells], places[features[cells]], values[cells]) if len(kept) else None


def _ngrams_of(words: Counts, known: Array) -> tuple[Array, Array]:
    """Pairs of a word's place, and the place of one of its n-grams among the `known`."""
    hashes, owners = long_ngrams_of(words)
    places = _vocabulary(known).places(hashes)
    return owners[places >= 0], places[places >= 0]


def _vocabulary(hashes: Array) -> Vocabulary:
    return Vocabulary(hashes, directory_of(hashes), np.empty(0, np.float32))
