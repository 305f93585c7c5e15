"""Names and small helpers for NumPy arrays."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def starts_of(sizes: Array) -> Array:
    """Where runs of these sizes start when laid end to end, and then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def take_runs(starts: Array, chosen: Array) -> tuple[Array, Array]:
    """Lays the chosen runs end to end. Returns their new starts, and the old position of each element."""
    sizes = starts[chosen + 1] - starts[chosen]
    new_starts = starts_of(sizes)
    return new_starts, np.repeat(starts[chosen] - new_starts[:-1], sizes) + np.arange(new_starts[-1])


def cut_runs(starts: Array, size: int) -> list[slice]:
    """Groups neighbouring runs into slices of about `size` elements."""
    cuts = np.searchsorted(starts, np.arange(starts[0] + size, starts[-1], size)).tolist()
    edges = sorted({0, *cuts, len(starts) - 1})
    return [slice(*pair) for pair in pairwise(edges)]


def softmax(scores: Array) -> Array:
    powers: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers
