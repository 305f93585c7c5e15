"""A vector for each document's fields, so that the rows chosen for labelling are spread over the fields too."""

import numpy as np
import pyarrow as pa

from howdah.arrays import Array
from howdah.encoder.running import UNIT
from howdah.kernels.texts import Texts
from howdah.kernels.vectors import DIMENSIONS
from howdah.learning.channels.fields.scoring import Query, vocabulary_of
from howdah.learning.features import Features
from howdah.learning.field_tokens import FIELD_TOKENS, tokens_of_fields
from howdah.learning.pool.matrix import Matrix, at_length_1
from howdah.learning.sums.counts import counts_of_texts


def field_vectors(features: Features, documents: pa.Array) -> Array:
    """At the length `UNIT`. Each token points in a random direction, and counts by its idf."""
    texts = Texts.from_arrow(documents)
    hashes = counts_of_texts(tokens_of_fields(texts, features), FIELD_TOKENS).hashes
    query = Query.of(features, texts, vocabulary_of(hashes))
    having = np.bincount(query.rows)[query.rows]
    weights = np.log(texts.size / having) * (having > 1)  # an id makes no two rows alike, or unlike
    odd_numbers = np.random.PCG64(0).random_raw(DIMENSIONS) | np.uint64(1)
    signs = np.sign(np.outer(hashes, odd_numbers).view(np.int64))
    vectors = Matrix.of_cells(query.texts, query.rows, weights, shape=(texts.size, len(hashes))).times(signs, 1)
    return np.asarray(np.rint(UNIT * at_length_1(vectors)))
