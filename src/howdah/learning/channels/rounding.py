"""Rounds weights to a few different values, for a compact model."""

import numpy as np

from howdah.arrays import Array

LEVELS = 24  # on each side of zero


def quantised(values: Array) -> Array:
    """Steps are even in the square root, so they are finer among the many small values."""
    step = np.sqrt(np.abs(values).max(initial=0)) / LEVELS or 1
    levels = np.rint(np.sqrt(np.abs(values)) / step)
    coarse: Array = np.sign(values) * (levels * step) ** 2 + 0.0  # adding 0 makes a 0 of -0
    return coarse.astype(np.float32)
