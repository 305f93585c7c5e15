"""How far two mixes of labels differ, beyond what chance would give. Each is the number of documents by label."""

import numpy as np

from howdah.arrays import Array

MOST_DIVERGENCE = 0.2  # in nats. Two labels at 80 to 20 in place of even shares come to about this.


def excess_share(seen: Array, usual: Array) -> float:
    """The share of the `seen` documents that would need another label to make the `usual` mix."""
    expected = usual * (seen.sum() / (usual.sum() or 1))
    return float(np.maximum(seen - expected - 2 * np.sqrt(expected + 1), 0).sum() / (seen.sum() or 1))


def is_one_sided(seen: Array, usual: Array) -> bool:
    """Whether some labels are largely missing, as in a file that is sorted by label: a Kullback-Leibler divergence."""
    size = seen.sum() or 1
    shares = usual / usual.sum()
    smoothed = (seen + 0.5) / (size + 0.5 * len(seen))
    # By chance, 2 * size * divergence is about chi-squared. This is three standard deviations above its mean.
    freedom = len(seen) - 1
    by_chance = (freedom + 3 * np.sqrt(2 * freedom)) / (2 * size)
    divergence = (shares * np.log(shares / smoothed)).sum()
    # Among more labels than documents, none is missed, but a few can still crowd out the rest.
    return bool(divergence > MOST_DIVERGENCE + by_chance or excess_share(seen, usual) > 0.5)
