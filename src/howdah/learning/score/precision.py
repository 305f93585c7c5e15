"""Which answers are right often enough, going by those that left-out texts got."""

import numpy as np

from howdah.arrays import Array

EDGES = np.append(0, 1 / (1 + np.exp(-np.arange(-3, 8, 0.25))))  # the thresholds that can be chosen
MOST_LABELS = 200  # with more, too few texts are tried of each to keep a record of it
CAUTION = 1.0  # in standard deviations


def answer_record(probabilities: Array, labels: Array, right: Array, weights: Array, label_count: int) -> Array:
    """(2, thresholds, labels): some answers, and the right ones, by the highest threshold that they reach."""
    cells = (EDGES.searchsorted(probabilities, "right") - 1) * label_count + labels
    size = len(EDGES) * label_count
    return np.stack([np.bincount(cells, own, size) for own in (weights, weights * right)]).reshape(2, -1, label_count)


def lowest_threshold(record: Array, rate: float) -> tuple[float, float] | None:
    """The one that gives most answers at this precision, and their number. `record` is (2, thresholds)."""
    answers, right = np.cumsum(record[:, ::-1], axis=1)[:, ::-1]
    # The lower end of Wilson's interval, so that a few lucky answers prove nothing.
    spread = CAUTION * np.sqrt(right * np.maximum(answers - right, 0) / np.maximum(answers, 1e-9) + CAUTION**2 / 4)
    enough = np.flatnonzero((right + CAUTION**2 / 2 - spread) / (answers + CAUTION**2) >= rate)
    if not len(enough):
        return None
    # Nothing is known below the lowest probability that occurred.
    place = max(enough[0], np.flatnonzero(record[0])[0])
    return max(float(EDGES[place]), 1e-9), float(answers[place])
