"""The channel of the vector that a text gets from word vectors: the sum of its features', each times ln(1 + count)."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from howdah.arrays import Array, regrouped
from howdah.encoder.running import UNIT
from howdah.kernels.bag import Bag
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.spell import spell
from howdah.kernels.texts import Texts
from howdah.kernels.vectors import DIMENSIONS, text_vectors
from howdah.learning.channels.channel import Coefficients, Shrinking, Shrunk, Weights
from howdah.learning.channels.embedding.channel import DimensionShrinking, VectorChannel
from howdah.learning.channels.embedding.gaussian import Gaussian
from howdah.learning.channels.embedding.scoring import VectorWeights
from howdah.learning.channels.letters.sums import LAYOUT, long_ngrams_of
from howdah.learning.features import Features, Scaling, token_counts
from howdah.learning.phrases import phrases_of
from howdah.learning.sums.counts import Counts
from howdah.learning.word_vectors import WordVectors

COMPACT_STEP = 16  # of the codes, which leaves some fifteen values
COMPACT_BYTES = 70  # of a vector


@dataclass(frozen=True, eq=False)
class WordVectorWeights(VectorWeights):
    word_vectors: WordVectors  # those of the features, or in a compact model some of them

    def vectors(self, features: Features, texts: Texts) -> Array:
        return summed(self.word_vectors, features, texts)

    def parts(self, features: Features, text: Texts, direction: Array, total: float) -> dict[str, float]:
        """Each feature is credited with its own vector, and with as much of the bias as it makes of the text's."""
        occurrences = Counter(phrases_of(text, features))
        vectors = _of_phrases(self.word_vectors, list(occurrences)) * np.log1p(list(occurrences.values()))[:, None]
        whole = vectors.sum(axis=0)
        if not (length := np.linalg.norm(whole)):
            return {}
        added = vectors @ direction / length
        added += (total - added.sum()) * (vectors @ whole) / length**2
        return {phrase: weight for phrase, weight in zip(occurrences, added.tolist(), strict=True) if weight}

    def arrays(self) -> dict[str, Array]:
        own = self.word_vectors
        return super().arrays() | {"feature_hashes": own.hashes, "codes": own.codes, "scales": own.scales}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        codes = arrays["codes"].reshape(-1, DIMENSIONS)
        scales = arrays["scales"]
        return cls(*cls.linear_in(arrays), WordVectors(arrays["feature_hashes"], codes, scales, np.zeros_like(scales)))


class WordEmbedding(VectorChannel):
    name = "vectors"
    weights_type = WordVectorWeights
    cost = 1_000
    defaults = (0.0, 0.05, 0.1)
    deviation = 0.06
    share_left = 0.3

    @staticmethod
    def has_source(features: Features) -> bool:
        return features.word_vectors is not None

    @staticmethod
    def vectors(features: Features, texts: Texts) -> Array:
        assert features.word_vectors
        return summed(features.word_vectors, features, texts)

    @staticmethod
    def describe(features: Features, is_used: bool) -> str | None:
        if is_used:
            return "It learns from word vectors too, which come from unlabelled rows."
        return "Its answers gained nothing from the unlabelled rows' word vectors." if features.word_vectors else None

    def weights(self, coefficients: Coefficients) -> WordVectorWeights:
        assert self.table.features.word_vectors
        return WordVectorWeights(*self.linear(coefficients), self.table.features.word_vectors)

    def shrinking(self, weights: Weights) -> Shrinking:
        assert isinstance(weights, WordVectorWeights) and self.table.features.word_vectors
        return WordVectorShrinking(replace(weights, word_vectors=self.table.features.word_vectors), self.gaussian)


class WordVectorShrinking(Shrinking):
    """An item is a feature's vector. All dimensions are kept."""

    def __init__(self, weights: WordVectorWeights, gaussian: Gaussian) -> None:
        self.word_vectors = own = weights.word_vectors
        dimensions = DimensionShrinking(weights, gaussian)
        self.rounded = dimensions.keeping(np.arange(DIMENSIONS))
        spread = np.einsum("dl,el->de", dimensions.centred, dimensions.centred)
        squares = own.shares * own.scales.astype(np.float64) ** 2
        variances = squares * np.einsum("fd,fd->f", own.codes @ spread, own.codes)
        self.worths = variances * (self.rounded.worth / (variances.sum() or 1))
        self.worths_per_byte = self.worths / COMPACT_BYTES

    def keeping(self, items: Array) -> Shrunk:
        assert isinstance(self.rounded.weights, WordVectorWeights)
        small = replace(self.rounded.weights, word_vectors=self.word_vectors.take(items).coarser(COMPACT_STEP))
        shares = self.word_vectors.shares
        return Shrunk(small, float(shares[items].sum() / shares.sum()), float(self.worths[items].sum()))


def summed(word_vectors: WordVectors, features: Features, texts: Texts) -> Array:
    return text_vectors(features.bag(Scaling(damped=True), word_vectors.vocabulary), texts, word_vectors.codes, UNIT)


def hashes_with_vectors(counts: Counts) -> Array:
    """All that may have had a part in the vectors of a table's documents."""
    return np.append(counts.hashes, long_ngrams_of(counts)[0])


def _of_phrases(word_vectors: WordVectors, phrases: list[str]) -> Array:
    """(phrases, DIMENSIONS) what the kernel adds for each."""
    bag = Bag(None, 1)
    texts = Texts.from_strings(phrases)
    hashes = bag.feature_hashes(texts)
    is_spelt = (word_vectors.vocabulary.places(hashes) < 0) & (token_counts(hashes) == 1)
    ngrams, ends, phrase_of_word, _, _ = spell(bag, texts)
    owners = phrase_of_word[row_of_cells(np.append(0, ends))]
    is_used = is_spelt[owners] & (LAYOUT.groups_of(ngrams) == 1)
    places = word_vectors.vocabulary.places(np.append(hashes, ngrams[is_used]))
    owners = np.append(np.arange(len(phrases)), owners[is_used])
    vectors = word_vectors.codes[places] * word_vectors.scales[places, None].astype(np.float64)
    return regrouped(vectors, np.where(places >= 0, owners, -1), len(phrases))
