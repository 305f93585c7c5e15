"""The few tuned numbers that turn a table of sums into a scorer with probabilities."""

from dataclasses import dataclass, field, replace
from math import log1p
from typing import Any

from howdah.arrays import Array
from howdah.learning.score.experience import Experience
from howdah.learning.score.probabilities import Calibration
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.settings import Settings

WORD_SHARE = 1.2  # with no evidence, what scores are multiplied by, in units of `share_unit(alpha)`


def share_unit(alpha: float) -> float:
    """Brings scores at different alphas to about one size."""
    return 1 / log1p(1 / alpha)


@dataclass(frozen=True)
class Part:
    """One algorithm at one alpha, with its share in the weights of each group of features."""

    algorithm: str
    alpha: float
    shares: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Recipe:
    parts: tuple[Part, ...]
    offsets: Array  # (1 + groups, labels): added to a label's score, and then to its weights in each group
    calibration: Calibration
    thresholds: Array  # for each label, where a document may have several; else empty
    estimated_accuracy: float | None = None
    texts_left_out: int = 0  # how many the numbers rest on
    experience: Experience = field(default_factory=Experience)  # which the next tuning starts from
    has_letters: bool = False  # if so, the last groups are theirs
    meaning: tuple[float, ...] = ()  # the share of each shrinkage of Gaussian Bayes, if it is used

    def in_effect(self, given: Settings) -> Settings:
        """What the user gave, with the algorithm and alpha filled in where tuning chose one of each."""
        if given.algorithm == "auto" and WEIGHTINGS[given.weighting].blends:
            return given
        algorithm: Any = given.algorithm if given.multi_label else self.parts[0].algorithm
        return replace(given, algorithm=algorithm, alpha=self.parts[0].alpha)

    def formula(self, given: Settings) -> str:
        return self.in_effect(given).formula

    def shares(self) -> dict[Part, float]:
        """Roughly how much of the blend each part is, largest first."""
        sizes = {part: sum(part.shares) / share_unit(part.alpha) for part in self.parts}
        return {part: sizes[part] / sum(sizes.values()) for part in sorted(sizes, key=lambda part: -sizes[part])}
