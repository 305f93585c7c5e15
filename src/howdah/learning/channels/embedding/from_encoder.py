"""The channel of the vector that a pretrained encoder gives."""

import re
from collections.abc import Mapping
from typing import Self

import numpy as np
import xxhash

from howdah.arrays import Array
from howdah.documents.with_fields import text_of
from howdah.encoder.finding import encoder_of
from howdah.kernels.texts import Texts
from howdah.kernels.written import as_written
from howdah.learning.channels.channel import Coefficients, Shrinking, Weights
from howdah.learning.channels.embedding.channel import DimensionShrinking, VectorChannel
from howdah.learning.channels.embedding.scoring import VectorWeights
from howdah.learning.features import Features

MEANING = "(meaning)"  # stands among the words of an explanation for what the embedding adds
MOST_REMEMBERED = 100_000  # vectors
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_ADDED_SPACE = f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])"


class EncoderWeights(VectorWeights):
    uses_encoder = True

    def vectors(self, features: Features, texts: Texts) -> Array:
        return encoded(features, texts, remember=False)

    def parts(self, features: Features, text: Texts, direction: Array, total: float) -> dict[str, float]:
        return {MEANING: total}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(*cls.linear_in(arrays))


class Embedding(VectorChannel):
    name = "embedding"
    weights_type = EncoderWeights
    cost = 3_000  # a text may have to be encoded again
    defaults = (0.1, 0.1, 0.1)
    deviation = 0.1

    @staticmethod
    def has_source(features: Features) -> bool:
        return features.encoder is not None

    @staticmethod
    def vectors(features: Features, texts: Texts) -> Array:
        return encoded(features, texts, remember=True)  # for tuning, which comes after counting

    @staticmethod
    def describe(features: Features, is_used: bool) -> str | None:
        use = "It learns from meaning too, with" if is_used else "Its answers gained nothing from"
        return f"{use} the encoder {features.encoder.name}." if features.encoder else None

    def weights(self, coefficients: Coefficients) -> EncoderWeights:
        return EncoderWeights(*self.linear(coefficients))

    def shrinking(self, weights: Weights) -> Shrinking:
        assert isinstance(weights, EncoderWeights)
        return DimensionShrinking(weights, self.gaussian)


def encoded(features: Features, texts: Texts, remember: bool) -> Array:
    """(texts, dimensions), with zeros for a text without a word."""
    assert features.encoder
    if features.fields:
        texts = Texts.from_strings(map(text_of, texts.strings()))
    encoder = encoder_of(features.encoder)
    bag = features.bag()
    if features.encoder.is_of_format_2:
        read = [re.sub(_ADDED_SPACE, "", " ".join(words[: encoder.most_characters])) for words in bag.words(texts)]
    else:
        read = [as_written(text) for text in texts.strings()]
    _, tokens, _ = bag.identify(texts)
    vectors = np.zeros((texts.size, encoder.size), np.int16)
    for row in np.flatnonzero(tokens).tolist():
        key = xxhash.xxh3_64_intdigest(read[row].encode())
        vectors[row] = encoder.remembered[key] if key in encoder.remembered else encoder.vector(read[row])
        if remember and len(encoder.remembered) < MOST_REMEMBERED:
            encoder.remembered[key] = vectors[row].copy()
    return vectors
