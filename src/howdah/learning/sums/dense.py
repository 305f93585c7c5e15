"""The sums that a channel keeps beside the sparse table. They are whole numbers too.

An array whose name starts with `label_` has the labels as its first axis.
"""

from collections.abc import Sequence

import numpy as np

from howdah.arrays import Array, regrouped

DenseSums = dict[tuple[str, str], Array]  # by the channel's name, and the array's


def add_dense(parts: Sequence[DenseSums], places: Sequence[Array], labels: int) -> DenseSums:
    """`places` says where each part's labels go among the new ones, or -1 for nowhere. A part may be empty."""
    total: DenseSums = {}
    for part, own_places in zip(parts, places, strict=True):
        for (channel, name), array in part.items():
            moved = regrouped(array, own_places, labels) if name.startswith("label_") else array
            total[channel, name] = total.get((channel, name), np.int64(0)) + moved
    return total
