"""A model's answers for a batch of documents."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.documents.batch import Label
from howdah.errors import HowdahError
from howdah.kernels.ranking import highest
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.recipe import Recipe

UNKNOWN = -1
FEW_PLACES = 32


@dataclass(frozen=True)
class Wanted:
    """What a caller wants to know about each document."""

    threshold: float = 0.0  # below this probability, the answer is unknown
    top: int | None = None
    scores: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise HowdahError(f"--threshold is a probability from 0 to 1, not {self.threshold}.")
        if self.top is not None and self.top < 1:
            raise HowdahError(f"--top must be at least 1, not {self.top}.")


@dataclass(frozen=True, eq=False)
class Predictions:
    names: Array  # the labels as objects, and then None
    scores: Array
    evidence: Evidence
    fingerprints: Array
    recipe: Recipe

    @property
    def known(self) -> Array:
        return self.evidence.known

    @cached_property
    def probabilities(self) -> Array:
        return self.recipe.calibration.probabilities(self.scores, self.evidence)

    def probabilities_of(self, places: Array) -> Array:
        """Those of some labels for each text."""
        if self.is_multi_label:
            return np.take_along_axis(self.probabilities, places, axis=1)
        return self.recipe.calibration.probabilities(self.scores, self.evidence, places, self.best)

    @cached_property
    def best(self) -> Array:
        best: Array = self.scores.argmax(axis=1)
        return best

    @cached_property
    def confidences(self) -> Array:
        return self.probabilities_of(self.best[:, None]).ravel()

    def winners(self, threshold: float = 0.0) -> Array:
        answered = self.known & (self.confidences >= threshold) if threshold else self.known
        if self.recipe.calibration.may_be_none and not threshold:
            answered = answered & (self.probabilities >= self.recipe.thresholds).any(axis=1)
        return np.where(answered, self.best, UNKNOWN)

    def labels(self, threshold: float = 0.0) -> list[Label | None]:
        labels: list[Label | None] = self.names[self.winners(threshold)].tolist()
        return labels

    @property
    def is_multi_label(self) -> bool:
        return bool(len(self.recipe.thresholds))

    def label_places(self, threshold: float = 0.0) -> tuple[Array, Array]:
        """The labels that reach `threshold`; without one, the best label and those that reach their own.

        Returns where each text's labels start, and their places, the most probable first.
        """
        chosen = self.probabilities >= (threshold or self.recipe.thresholds)
        if not threshold:
            chosen[np.arange(len(chosen)), self.best] = self.winners() != UNKNOWN
        rows, columns = np.nonzero(chosen & self.known[:, None])
        return np.searchsorted(rows, np.arange(len(chosen) + 1)), columns[
            np.lexsort((-self.scores[rows, columns], rows))
        ]

    def label_lists(self, threshold: float = 0.0) -> list[list[Label]]:
        starts, places = self.label_places(threshold)
        names = self.names[places].tolist()
        return [names[start:end] for start, end in pairwise(starts.tolist())]

    def results(self, threshold: float) -> list[Any]:
        return self.label_lists(threshold) if self.is_multi_label else self.labels(threshold)

    def ranking(self, top: int) -> Array:
        if top <= FEW_PLACES:
            return highest(self.scores, min(top, self.scores.shape[1]))
        return np.argsort(-self.scores, axis=1, kind="stable")[:, :top].copy()

    def records(self, ids: list[Any], wanted: Wanted) -> list[dict[str, Any]]:
        """The objects that `howdah predict --json` prints."""
        confidences = np.where(self.known, self.confidences.astype(object), None)  # type: ignore[call-overload]
        rows = zip(ids, self.labels(wanted.threshold), confidences, strict=True)
        records = [{"id": id, "label": label, "probability": probability} for id, label, probability in rows]
        if self.is_multi_label:
            for record, labels in zip(records, self.label_lists(wanted.threshold), strict=True):
                record["labels"] = labels
        if wanted.top:
            best = self.ranking(wanted.top)
            chances = self.probabilities_of(best).tolist()
            for record, names, values, known in zip(records, self.names[best], chances, self.known, strict=True):
                pairs = zip(names, values, strict=True) if known else ()
                record["top"] = [{"label": name, "probability": value} for name, value in pairs]
        if wanted.scores:
            for record, scores in zip(records, self.scores.tolist(), strict=True):
                record["scores"] = dict(zip(self.names[:-1], scores, strict=True))
        return records
