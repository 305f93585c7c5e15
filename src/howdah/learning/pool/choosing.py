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


def choose(
    candidates: Candidates, labelled: Array, count: int, admit: Callable[[int], bool], threads: int
) -> list[int]:
    """Places among the candidates. `labelled` are vectors, and `admit` is asked about each row before it is taken."""
    rows = candidates.vectors[:CANDIDATES]
    worths = (np.minimum(candidates.copies, MOST_COPIES) * (candidates.doubts + LEAST_DOUBT))[:CANDIDATES]
    worths = worths.astype(np.float32)
    reach = _reach(rows, len(labelled) + count)

    def covers(vectors: Array) -> Array:
        """(vectors, rows)"""
        products: Array = vectors @ rows.T
        products -= LENGTH**2
        products /= reach
        np.maximum(products, -50, out=products)  # tiny floats are slow
        np.exp(products, out=products)
        return products

    def gains(own: Array) -> Array:
        return np.asarray(np.einsum("...r,r->...", np.maximum(own - covered, 0), worths))

    def first_look(vectors: Array) -> tuple[Array, Array]:
        return (own := covers(vectors)), gains(own)

    covered = reduce(np.maximum, (covers(some).max(axis=0) for some in _blocks(labelled)), np.zeros_like(worths))
    blocks, first_gains = zip(*map_in_threads(first_look, _blocks(candidates.vectors), threads), strict=True)
    # A gain can only fall, so a row that is still the best when it is looked at again is the best of all.
    queue = sorted(zip((-np.concatenate(first_gains)).tolist(), range(len(candidates.vectors)), strict=True))
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, best = heapq.heappop(queue)
        own = blocks[best // ROWS_AT_ONCE][best % ROWS_AT_ONCE]
        gain = float(gains(own))
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, best))
        elif admit(best):
            chosen.append(best)
            covered = np.maximum(covered, own)
    return chosen


def _reach(rows: Array, labels: int) -> float:
    """How far a label must reach, if so many are to cover all rows. It is the usual fall in the product of vectors."""
    neighbours = min(max(len(rows) // labels, 2), len(rows))
    products = np.partition(rows[:MEASURED_ROWS] @ rows.T, -neighbours, axis=1)[:, -neighbours]
    return max(LENGTH**2 - float(np.sort(products)[len(products) // 2]), LEAST_REACH * LENGTH**2)


def _blocks(vectors: Array) -> list[Array]:
    return [vectors[start : start + ROWS_AT_ONCE] for start in range(0, len(vectors), ROWS_AT_ONCE)]
