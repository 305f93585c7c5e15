"""Names and small helpers for NumPy arrays."""

import threading
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from howdah.kernels.sparse import chosen_rows

Array = NDArray[Any]

_ONE_SOLVER = threading.Lock()


def eigenpairs(symmetric: Array) -> tuple[Array, Array]:
    """The values, rising, and a column for each. OpenBLAS for Windows can hang when two threads ask at once."""
    with _ONE_SOLVER:
        return np.linalg.eigh(symmetric)


def starts_of(sizes: Array) -> Array:
    """Where runs of these sizes start when laid end to end, and then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def take_runs(starts: Array, chosen: Array) -> tuple[Array, Array]:
    """Lays the chosen runs end to end. Returns their new starts, and the old position of each element."""
    return chosen_rows(np.ascontiguousarray(starts, np.int64), np.ascontiguousarray(chosen, np.int64))


def cut_runs(starts: Array, size: int) -> list[slice]:
    """Groups neighbouring runs into slices of about `size` elements."""
    cuts = np.searchsorted(starts, np.arange(starts[0] + size, starts[-1], size)).tolist()
    edges = sorted({0, *cuts, len(starts) - 1})
    return [slice(*pair) for pair in pairwise(edges)]


def histogram(values: Array, edges: Array, weights: Array) -> Array:
    """The weight between each two edges. Values outside them count for the first or the last bin."""
    return np.bincount(np.searchsorted(edges[1:-1], values, "right"), weights, len(edges) - 1)


def quantiles(bins: Array, edges: Array, shares: tuple[float, ...]) -> list[float]:
    """Of a histogram that is not empty, as if each bin were filled evenly."""
    below = np.concatenate([[0], np.cumsum(bins)]) / bins.sum()
    places = np.searchsorted(below, shares, "right") - 1
    within = (np.array(shares) - below[places]) / (below[places + 1] - below[places])
    found: list[float] = (edges[places] + within * (edges[places + 1] - edges[places])).tolist()
    return found


def regrouped(rows: Array, places: Array, count: int) -> Array:
    """`count` rows, to which each old one is added at its place. A place of -1 drops it."""
    result = np.zeros((count + 1, *rows.shape[1:]), rows.dtype)
    np.add.at(result, places[: len(rows)], rows)
    return result[:count]


def ratios(above: Array, below: Array) -> Array:
    """Of sums that are not negative. 0 over 0 is 0."""
    return np.asarray(above / np.where(below > 0, below, 1))


def find_sorted(known: Array, wanted: Array) -> tuple[Array, Array]:
    """The place of each wanted value among the sorted `known`, and whether it is there."""
    if not len(known):
        return np.zeros(len(wanted), np.int64), np.zeros(len(wanted), bool)
    places = np.minimum(known.searchsorted(wanted), len(known) - 1)
    return places, known[places] == wanted


def ranks_within(groups: Array) -> Array:
    """For each item, how many earlier ones are in its group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return ranks


def distinct(values: Array) -> Array:
    """In rising order. `np.unique` is slower at this, and imports NumPy's masked arrays."""
    ordered = np.sort(values)
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))


def are_among(values: Array, others: Array) -> Array:
    return find_sorted(np.sort(others), values)[1]
