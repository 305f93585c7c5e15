"""How often a model is right at each level of confidence."""

from dataclasses import dataclass, field

import numpy as np

from howdah.arrays import Array

STEPS = 300  # fine enough for both the calibration bins and every threshold in hundredths
CALIBRATION_BINS = 15
THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
UNIT = 2**24  # probabilities are added as integers, so that the order of the documents cannot matter


@dataclass(frozen=True)
class Band:
    """The answers whose probability lies in one range."""

    lowest: float
    documents: int
    accuracy: float
    probability: float  # their mean


@dataclass
class Confidence:
    """For each step of the top probability: the answers, the right ones, and the sum of their probabilities."""

    steps: Array = field(default_factory=lambda: np.zeros((STEPS, 3), np.int64))

    def add(self, probabilities: Array, right: Array) -> None:
        steps = np.searchsorted(np.arange(1, STEPS) / STEPS, probabilities, side="right")
        for column, weights in enumerate([None, right, np.rint(probabilities * UNIT)]):
            self.steps[:, column] += np.bincount(steps, weights, STEPS).astype(np.int64)

    def between(self, lowest: float, highest: float = 1.0) -> Band:
        answers, right, probability = self.steps[round(lowest * STEPS) : round(highest * STEPS)].sum(axis=0).tolist()
        return Band(lowest, answers, right / max(answers, 1), probability / UNIT / max(answers, 1))

    @property
    def bins(self) -> list[Band]:
        every = (self.between(i / CALIBRATION_BINS, (i + 1) / CALIBRATION_BINS) for i in range(CALIBRATION_BINS))
        return [band for band in every if band.documents]

    @property
    def calibration_error(self) -> float:
        """The mean gap between probability and accuracy. Unknown documents have no probability, and no part."""
        gaps = sum(band.documents * abs(band.accuracy - band.probability) for band in self.bins)
        return gaps / max(self.between(0).documents, 1)
