"""A text's vector. Copies get the same one, so that the sums of vectors can be taken apart again."""

import re

import numpy as np
import xxhash

from howdah.arrays import Array
from howdah.encoder.finding import encoder_of
from howdah.kernels.tokenize import Texts
from howdah.kernels.written import as_written
from howdah.learning.features import Features

MOST_REMEMBERED = 100_000  # vectors
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_ADDED_SPACE = f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])"


def vectors_of(features: Features, texts: Texts, remember: bool = False) -> Array:
    """(texts, dimensions), with zeros for a text without a word. Training remembers them for tuning, which is next."""
    assert features.encoder
    encoder, bag = encoder_of(features.encoder), features.bag()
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
