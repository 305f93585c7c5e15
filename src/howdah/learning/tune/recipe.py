"""The few tuned numbers that turn a table of sums into a scorer with probabilities."""

from dataclasses import asdict, dataclass
from math import log1p
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.learning.tune.calibration import Calibration

WORD_SHARE = 1.2  # with no evidence, what scores are multiplied by, in units of `share_unit(alpha)`


def share_unit(alpha: float) -> float:
    """Brings scores at different alphas to about one size."""
    return 1 / log1p(1 / alpha)


@dataclass(frozen=True)
class Part:
    """One algorithm at one alpha, with its share in the weights of the features of 1, 2... tokens."""

    algorithm: str
    alpha: float
    shares: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Recipe:
    parts: tuple[Part, ...]
    offsets: Array  # a column for each label: added to its score, and then to its weights for 1, 2... tokens
    calibration: Calibration
    thresholds: Array  # for each label, where a document may have several; else empty
    estimated_accuracy: float | None = None
    texts_left_out: int = 0  # how many the estimate rests on

    def shares(self) -> dict[Part, float]:
        """Roughly how much of the blend each part is, largest first."""
        sizes = {part: sum(part.shares) / share_unit(part.alpha) for part in self.parts}
        return {part: sizes[part] / sum(sizes.values()) for part in sorted(sizes, key=lambda part: -sizes[part])}

    def describe(self) -> dict[str, Any]:
        return {**asdict(self), "offsets": self.offsets.tolist(), "thresholds": self.thresholds.tolist()}

    @classmethod
    def from_description(
        cls, parts: list[Any], offsets: Any, calibration: Any, thresholds: Any, **rest: Any
    ) -> "Recipe":
        return cls(
            tuple(Part(part["algorithm"], part["alpha"], tuple(part["shares"])) for part in parts),
            np.array(offsets, np.float64),
            Calibration(**{**calibration, "slopes": tuple(calibration["slopes"])}),
            np.array(thresholds, np.float64),
            **rest,
        )
