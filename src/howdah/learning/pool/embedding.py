"""Learns word vectors from unlabelled texts. With X for their matrix of tf-idf:

1. Each text gets a vector from X's first singular vectors, as in latent semantic analysis.
2. Each text is linked to those nearest to it in X, and its vector is drawn toward theirs. That takes out much of the
   noise in a short text, and brings texts together that share no word but have the same neighbours.
3. A feature's vector is the weighted sum of those of the texts that have it, over the root of the weights' sum.
"""

from itertools import pairwise

import numpy as np

from howdah.arrays import Array, eigenpairs
from howdah.kernels.neighbours import nearest
from howdah.kernels.texts import Texts
from howdah.kernels.vectors import DIMENSIONS
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample
from howdah.learning.pool.matrix import Matrix, at_length_1
from howdah.learning.pool.tfidf import tfidf_of
from howdah.learning.sums.counts import counts_of_texts
from howdah.learning.word_vectors import WordVectors
from howdah.parallel import map_in_threads

POWER_STEPS = 3
SINGULAR_POWER = 0.5  # at 1, the first few directions would drown the rest
NEIGHBOURS = 12
SEARCHED_CELLS = 6_000  # for each text. Its commonest features are then passed over, and they weigh least.
SMOOTHING_STEPS = 3
OWN_SHARE = 0.1  # of a text's first vector, which each step puts back
TEXTS_AT_ONCE = 512


def learn_word_vectors(pool: Sample, features: Features, may_spell: bool, threads: int) -> WordVectors | None:
    """None if no two texts have anything in common. Texts with the same tokens count once."""
    texts = Texts.from_arrow(pool[np.unique(pool.token_hashes, return_index=True)[1]].strings)
    if not (tfidf := tfidf_of(texts, counts_of_texts(texts, features), may_spell)):
        return None
    matrix = tfidf.matrix
    transpose = tfidf.matrix.transpose()
    first = at_length_1(_latent(matrix, transpose, threads))
    first -= first.mean(axis=0)
    links = _links(matrix, transpose, threads)
    smooth = first
    for _ in range(SMOOTHING_STEPS):
        smooth = (1 - OWN_SHARE) * links.times(smooth, threads) + OWN_SHARE * first
    vectors = transpose.rows_over(np.sqrt(transpose.row_totals())).times(at_length_1(smooth), threads)
    vectors *= tfidf.factors[:, None]
    vectors += tfidf.spellings.times(vectors, threads)  # so that only a word without a vector need be spelt
    return WordVectors.rounded(tfidf.hashes, vectors, tfidf.shares)


def _latent(matrix: Matrix, transpose: Matrix, threads: int) -> Array:
    """Subspace iteration on X X', from random signs (Halko, Martinsson and Tropp, 2011)."""
    bits = np.unpackbits(np.random.PCG64(0).random_raw(matrix.height * DIMENSIONS // 64).view(np.uint8))
    vectors = bits.reshape(-1, DIMENSIONS) - np.float32(0.5)
    for step in range(POWER_STEPS):
        vectors = matrix.times(transpose.times(vectors, threads), threads)
        # From a basis of length 1, this product has the squares of the singular values as its lengths.
        vectors = _orthogonal(vectors, SINGULAR_POWER / 2 if step == POWER_STEPS - 1 else 0, threads)
    return vectors


def _orthogonal(vectors: Array, power: float, threads: int) -> Array:
    """Turned so that the columns are at right angles, each with a `power` of its length."""
    squares, axes = eigenpairs(Matrix.of_dense(vectors.T).times(vectors, threads).astype(np.float64))
    least = 1e-6 * squares.max()  # below that lies only rounding, as where there are few texts
    factors = (squares > least) * np.maximum(squares, least) ** ((power - 1) / 2)
    return Matrix.of_dense(vectors).times(axes * factors, threads)


def _links(matrix: Matrix, transpose: Matrix, threads: int) -> Matrix:
    """(texts, texts) cosines between neighbours, both ways. Each row adds up to 1."""

    def search(span: tuple[int, int]) -> tuple[Array, Array]:
        return nearest(matrix, transpose, *span, NEIGHBOURS, SEARCHED_CELLS)

    spans = pairwise([*range(0, matrix.height, TEXTS_AT_ONCE), matrix.height])
    others, cosines = (np.concatenate(own).ravel() for own in zip(*map_in_threads(search, spans, threads), strict=True))
    texts = np.arange(matrix.height).repeat(NEIGHBOURS)
    cells = np.append(texts, others), np.append(others, texts), np.append(cosines, cosines)
    links = Matrix.of_cells(*cells, shape=(matrix.height, matrix.height))
    return links.rows_over(links.row_totals())
