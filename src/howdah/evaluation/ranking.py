"""How well one label's probability ranks the documents."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.documents.batch import Label

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
CURVE_POINTS = 300


@dataclass
class Ranking:
    label: Label
    parts: list[tuple[Array, Array]] = field(default_factory=list)  # probabilities, and whether the label is true

    @cached_property
    def _steps(self) -> tuple[Array, Array, Array]:
        """Each probability that occurred, falling; and the true and the false positives down to it."""
        probabilities, truths = map(np.concatenate, zip(*self.parts, strict=True))
        values, places = np.unique(-probabilities, return_inverse=True)
        return -values, np.cumsum(np.bincount(places, truths)), np.cumsum(np.bincount(places, ~truths))

    @property
    def average_precision(self) -> float | None:
        _, true, false = self._steps
        return float((np.diff(true, prepend=0) * true / (true + false)).sum() / true[-1]) if true[-1] else None

    @property
    def roc_auc(self) -> float | None:
        """None unless some documents have the label, and some do not."""
        _, true, false = self._steps
        area = (np.diff(false, prepend=0) * (true - np.diff(true, prepend=0) / 2)).sum()
        return float(area / true[-1] / false[-1]) if true[-1] and false[-1] else None

    @property
    def thresholds(self) -> list[dict[str, Any]]:
        """For some that any document reaches."""
        values, true, false = self._steps
        ends = ((threshold, int((values >= threshold).sum()) - 1) for threshold in THRESHOLDS)
        return [
            {
                "threshold": threshold,
                "precision": float(true[end] / (true[end] + false[end])),
                "recall": float(true[end] / max(true[-1], 1)),
                "false_positives": int(false[end]),
            }
            for threshold, end in ends
            if end >= 0
        ]

    @property
    def curve(self) -> list[tuple[float, float]]:
        """Points of recall and precision."""
        _, true, false = self._steps
        ends = np.unique(true.searchsorted(np.linspace(min(true[-1], 1), true[-1], CURVE_POINTS)))
        return list(zip((true / max(true[-1], 1))[ends].tolist(), (true / (true + false))[ends].tolist(), strict=True))
