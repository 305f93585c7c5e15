"""Chooses the rows to label.

A labelled row *covers* the rows near it, the more so the nearer they are. Each next row is the one that adds most
cover, and a row is the more worth covering the more the model doubts it. So the first come from the middles of large
groups, later ones from where the model is unsure, and a group that no label is near comes up in its turn.
This is uncertainty herding (Bae, Oliveira and Sutherland, 2025).
"""

import heapq
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.encoder.running import UNIT
from howdah.parallel import map_in_threads

CANDIDATES = 5_000
LENGTH = 2_000  # of vectors of whole numbers. Single precision holds their products exactly, in any order.
LEAST_DOUBT = 0.05  # a model may be sure of a row whose label it has never seen
MOST_COPIES = 3  # that count toward a row's worth
MEASURED_ROWS = 200  # from which the usual distance between neighbours is told
LEAST_REACH = 0.02  # in cosines. Less would part rows by their rounding.
ROWS_AT_ONCE = 128


def joined_vectors(parts: Sequence[Array], texts: int) -> Array:
    """Each part is (texts, dimensions) at the length `UNIT`. They count equally."""
    joined = np.hstack([np.zeros((texts, 1)), *parts])
    vectors: Array = np.rint(joined * (LENGTH / UNIT / np.sqrt(len(parts) or 1))).astype(np.float32)
    return vectors


def doubts_of(probabilities: Array, is_known: Array, multi_label: bool) -> Array:
    """(texts,) from 0 for a sure answer, to 1 for a toss-up or for none."""
    if multi_label:
        margins = np.abs(2 * probabilities - 1).min(axis=1)
    else:
        second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
        margins = best - second
    doubts: Array = 1 - margins * is_known
    return doubts


class Candidates(NamedTuple):
    """In a random order. The first `CANDIDATES` of them are the rows to be covered."""

    vectors: Array
    copies: Array
    doubts: Array


class Chooser:
    def __init__(self, candidates: Candidates, labelled: Array, count: int, threads: int) -> None:
        """`labelled` are vectors. About `count` rows will be chosen."""
        self._rows = candidates.vectors[:CANDIDATES]
        worths = np.minimum(candidates.copies, MOST_COPIES) * (candidates.doubts + LEAST_DOUBT)
        self._worths = worths[:CANDIDATES].astype(np.float32)
        self._reach = _reach(self._rows, len(labelled) + count)
        each_block = (self._covers(some).max(axis=0) for some in _blocks(labelled))
        self._covered = reduce(np.maximum, each_block, np.zeros_like(self._worths))

        def first_look(vectors: Array) -> tuple[Array, Array]:
            return (own := self._covers(vectors)), self._gains(own)

        self._blocks, gains = zip(*map_in_threads(first_look, _blocks(candidates.vectors), threads), strict=True)
        self._queue = sorted(zip((-np.concatenate(gains)).tolist(), range(len(candidates.vectors)), strict=True))

    def best(self, admit: Callable[[int], bool]) -> int | None:
        """Takes the candidate that adds most cover, of those that `admit` lets in."""
        # A gain can only fall, so a row that is still the best when it is looked at again is the best of all.
        while self._queue:
            _, best = heapq.heappop(self._queue)
            gain = float(self._gains(self._cover_of(best)))
            if self._queue and gain < -self._queue[0][0]:
                heapq.heappush(self._queue, (-gain, best))
            elif admit(best):
                self.take(best)
                return best
        return None

    def take(self, candidate: int) -> None:
        self._covered = np.maximum(self._covered, self._cover_of(candidate))

    def _cover_of(self, candidate: int) -> Array:
        cover: Array = self._blocks[candidate // ROWS_AT_ONCE][candidate % ROWS_AT_ONCE]
        return cover

    def _covers(self, vectors: Array) -> Array:
        """(vectors, rows)"""
        products: Array = vectors @ self._rows.T
        products -= LENGTH**2
        products /= self._reach
        np.maximum(products, -50, out=products)  # tiny floats are slow
        np.exp(products, out=products)
        return products

    def _gains(self, covers: Array) -> Array:
        return np.asarray(np.einsum("...r,r->...", np.maximum(covers - self._covered, 0), self._worths))


def _reach(rows: Array, labels: int) -> float:
    """How far a label must reach, if so many are to cover all rows. It is the usual fall in the product of vectors."""
    neighbours = min(max(len(rows) // labels, 2), len(rows))
    products = np.partition(rows[:MEASURED_ROWS] @ rows.T, -neighbours, axis=1)[:, -neighbours]
    return max(LENGTH**2 - float(np.sort(products)[len(products) // 2]), LEAST_REACH * LENGTH**2)


def _blocks(vectors: Array) -> list[Array]:
    return [vectors[start : start + ROWS_AT_ONCE] for start in range(0, len(vectors), ROWS_AT_ONCE)]
