"""The figures by which a person decides when to stop."""

from typing import NamedTuple

from howdah.core.state import State
from howdah.learning.fit.evidence import FEWEST_TEXTS

PRECISION = 0.95
EARLIER_POINTS = 8


class Point(NamedTuple):
    labelled: int
    low: float  # the accuracy probably lies between these
    high: float
    accuracy: float | None  # None while that is too wide
    coverage: float | None  # the share that could be answered at `PRECISION`

    @classmethod
    def of(cls, model: State | None, labelled: int) -> "Point | None":
        if model is None or (likely := model.estimates.likely_range) is None:
            return None
        coverage = None if model.given.multi_label else model.estimates.coverage(PRECISION)
        return cls(labelled, *likely, model.estimates.accuracy, coverage)


def earlier_sizes(labelled: int) -> list[int]:
    sizes = {labelled * step // EARLIER_POINTS for step in range(EARLIER_POINTS)}
    return sorted(size for size in sizes if size >= FEWEST_TEXTS)
