"""Keeps near-copies out of the rows that are suggested.

Families find most of them. But their size is bounded, so the texts of a common template are compared word by word.
"""

from collections import defaultdict
from functools import cache

import numpy as np

from howdah.arrays import Array, are_among
from howdah.kernels.texts import Texts
from howdah.learning.features import Features
from howdah.learning.holdout.families import families_of, sketch
from howdah.learning.holdout.sample import Sample

SPARE_WORDS = 2  # that only the shorter text has, such as a name. It is no share, since a long footer is no likeness.
LEAST_OF_LONGER = 0.75
KEYS = 4  # a text's lowest hashes, of which a near-copy nearly always has one among its own
MOST_COMPARED = 8


class Likeness:
    def __init__(
        self, candidates: Sample, labelled: Sample, cells: Array | None, features: Features, threads: int
    ) -> None:
        """`cells` are the vectors of their fields. Texts for which those differ are no copies."""
        self._texts = np.append(candidates.texts, labelled.texts)
        self._sketches = np.concatenate([sketch(features, own.strings) for own in (candidates, labelled)])
        self._families = families_of(self._sketches.copy(), threads)
        self._sorts = (
            np.zeros(len(self._texts), int) if cells is None else np.unique(cells, return_inverse=True, axis=0)[1]
        )
        self._bag = features.bag()
        self._words = cache(self._words_of)
        self._taken_families: set[tuple[int, int]] = set()
        self._taken_by_key: dict[tuple[int, int], list[int]] = defaultdict(list)
        for text in range(len(candidates), len(self._texts)):
            self._take(text)

    def admit(self, candidate: int) -> bool:
        """Whether it is unlike all texts that are labelled, or were admitted before."""
        if (self._families[candidate], self._sorts[candidate]) in self._taken_families:
            return False
        if any(_are_near(self._words(candidate), self._words(other)) for other in self._likest(candidate)):
            return False
        self._take(candidate)
        return True

    def _take(self, text: int) -> None:
        self._taken_families.add((self._families[text], self._sorts[text]))
        for key in self._keys(text):
            self._taken_by_key[key].append(text)

    def _keys(self, text: int) -> list[tuple[int, int]]:
        return [(lowest, self._sorts[text]) for lowest in self._sketches[text, :KEYS].tolist()]

    def _likest(self, text: int) -> list[int]:
        """The taken texts whose sketches have most in common with its own."""
        others = list({other for key in self._keys(text) for other in self._taken_by_key[key]})
        shared = are_among(self._sketches[others], self._sketches[text]).sum(axis=1)
        return [others[place] for place in np.lexsort((others, -shared))[:MOST_COMPARED]]

    def _words_of(self, text: int) -> set[str]:
        """All numbers count as one word."""
        (words,) = self._bag.words(Texts.from_strings([self._texts[text].decode()]))
        return {"0" if word[0].isdigit() else word for word in words}


def _are_near(one: set[str], other: set[str]) -> bool:
    shared, (shorter, longer) = len(one & other), sorted([len(one), len(other)])
    return shared >= max(shorter - SPARE_WORDS, LEAST_OF_LONGER * longer)
