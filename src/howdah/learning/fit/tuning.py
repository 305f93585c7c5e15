"""The few tuned numbers that turn a table of sums into a scorer with probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from howdah.arrays import Array, regrouped
from howdah.learning.channels.channel import Channel
from howdah.learning.channels.sparse.formulas import blends, by_formula
from howdah.learning.fit.evidence import Evidence
from howdah.learning.probabilities import Calibration
from howdah.learning.scorer import Scorer
from howdah.settings import Settings


@dataclass(frozen=True, eq=False)
class Tuning:
    coefficients: dict[str, float]  # of the channels' terms, by name
    offsets: Array  # (labels,) added to every text's scores
    calibration: Calibration
    thresholds: Array  # (labels,) where a document may have several labels; else empty
    evidence: Evidence  # what all these were fitted to, and what the next fit starts from

    @property
    def channels(self) -> set[str]:
        """The names of those that the blend uses."""
        return {term.partition("/")[0] for term in self.coefficients}

    def scorer(self, channels: Sequence[Channel]) -> Scorer:
        return Scorer.of(channels, self.coefficients, self.offsets)

    def in_effect(self, given: Settings) -> Settings:
        """What the user gave, with the algorithm and alpha filled in where tuning chose one of each."""
        if blends(given):
            return given
        (formula,) = by_formula(self.coefficients)
        algorithm: Any = given.algorithm if given.multi_label else formula.algorithm
        return replace(given, algorithm=algorithm, alpha=formula.alpha)

    def relabelled(self, places: Array, labels: int) -> "Tuning":
        """For labels that are put in another order, or dropped. `places` says where each goes, or -1."""
        thresholds = regrouped(self.thresholds, places, labels) if len(self.thresholds) else self.thresholds
        offsets = regrouped(self.offsets, places, labels)
        return replace(self, offsets=offsets, thresholds=thresholds, evidence=self.evidence.relabelled(places, labels))


class Tuned(NamedTuple):
    tuning: Tuning
    channels: Sequence[Channel]  # those that it uses
