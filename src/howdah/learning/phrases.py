"""A text's n-grams as strings, for showing them. Training and scoring know only their hashes."""

from howdah.kernels.texts import Texts
from howdah.learning.features import Features


def phrases_of(text: Texts, features: Features) -> list[str]:
    """In the order of `phrase_spans`."""
    (tokens,) = features.bag().words(text)
    return [" ".join(tokens[span]) for span in phrase_spans(len(tokens), features)]


def phrase_spans(tokens: int, features: Features) -> list[slice]:
    """Where the features of a text with so many tokens can lie among them."""
    sizes = range(1, max(features.ngrams, features.unspaced_ngrams) + 1)
    return [slice(start, start + size) for size in sizes for start in range(tokens - size + 1)]
