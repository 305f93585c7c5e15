"""Near-copies, such as a reply, a forward, or a text with another ticket number. Together they make a *family*.

Two texts are near if they share most of the shorter one's words and bigrams. What very many texts have, such as a
signature or `the`, does not count either way, and all numbers count as one word.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, cut_runs, starts_of
from howdah.errors import HowdahError
from howdah.kernels.families import SKETCH_SIZE, Matcher, sketches
from howdah.kernels.texts import Texts
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample
from howdah.parallel import map_in_threads

COMMON_SHARE, FEWEST_COMMON = 1 / 20, 20  # a feature in more texts than both is common. No family is larger.
LEAST_SHARED = 4  # features; one rare word makes three
LEAST_SHARE = 0.9  # of the shorter text's features...
SPARE = 3  # ...but for so many that no other text has, as a name or a code makes
LEAST_OF_LONGER = 0.3  # so that a long text does not take in all the short ones whose words it has
TEXTS_AT_ONCE = 4096
MOST_TEXTS = 2**32 // SKETCH_SIZE - 1


def sketch(features: Features, texts: pa.Array) -> Array:
    """(texts, SKETCH_SIZE): all that `families_of` needs to know of them."""
    return sketches(replace(features, ngrams=2, unspaced_ngrams=0).bag(), Texts.from_arrow(texts))


def families_of(sketched: Array, threads: int) -> Array:
    """For each of some distinct texts, the place of its family's first. It writes over `sketched`."""
    if len(sketched) > MOST_TEXTS:
        raise HowdahError(f"Near-copies can be found among {MOST_TEXTS:,} texts at most. Give a part of the corpus.")
    most = max(int(COMMON_SHARE * len(sketched)), FEWEST_COMMON)
    matcher = Matcher(sketched, most, LEAST_SHARED, LEAST_SHARE, SPARE, LEAST_OF_LONGER)
    edges = [*range(0, len(sketched), TEXTS_AT_ONCE), len(sketched)]
    for pairs in map_in_threads(lambda span: matcher.near_pairs(*span), pairwise(edges), threads):
        matcher.join(pairs)
    return matcher.families()


def with_families(sample: Sample, features: Features, threads: int) -> tuple[Sample, Array]:
    """The sample in a random order; and for each text, the place of its family's first.

    Texts with the same tokens are always in one family, however short they are.
    """
    sample = sample[np.lexsort((sample.fingerprints, sample.token_hashes))]
    _, firsts, wording_of = np.unique(sample.token_hashes, return_index=True, return_inverse=True)
    parts = (firsts[some] for some in cut_runs(starts_of(sample.tokens[firsts]), 1 << 16))
    sketched = map_in_threads(lambda texts: sketch(features, sample[texts].strings), parts, threads)
    families = families_of(np.concatenate([np.empty((0, SKETCH_SIZE), np.uint64), *sketched]), threads)
    families = firsts[families[wording_of]]
    return sample, apart_where_labels_differ(families, sample.first_labels) if features.fields else families


def apart_where_labels_differ(families: Array, labels: Array) -> Array:
    """With fields, texts that are alike and have other labels are no copies: their fields may be what decides."""
    is_mixed = np.bincount(families, labels != labels[families], len(families))[families] > 0
    return np.where(is_mixed, np.arange(len(families)), families)


class Kinship(NamedTuple):
    """Which documents of a corpus have the same tokens, and which are near-copies."""

    token_hashes: Array  # (texts,) rising
    families: Array  # (texts,)
    text_of: Array  # (documents,)

    @classmethod
    def of(cls, features: Features, batches: Iterable[pa.Array], threads: int) -> "Kinship":
        def read(texts: pa.Array) -> tuple[Array, Array]:
            return features.bag().identify(Texts.from_arrow(texts))[0], sketch(features, texts)

        parts = [read(arrow.array([], pa.string())), *map_in_threads(read, batches, threads)]
        token_hashes, firsts, text_of = np.unique(np.concatenate([own for own, _ in parts]), True, True)
        sketched = np.concatenate([own for _, own in parts])
        del parts
        sketched = sketched[firsts]
        return cls(token_hashes, families_of(sketched, threads), text_of)
