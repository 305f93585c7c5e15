"""A model's answers for a batch of documents."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.documents.batch import Label
from howdah.kernels.ranking import best_of_known, highest
from howdah.learning.fit.tuning import Tuning
from howdah.learning.overlap import Overlap

UNKNOWN = -1
FEW_PLACES = 32


@dataclass(frozen=True)
class Promise:
    """The threshold that a precision came to, for a model with fields. It was measured on documents that had them."""

    with_fields: float | Array
    alone: float | Array  # answers that each reach the precision do so together too


# Below this probability, a label is not given. There may be one for each label.
Threshold = float | Array | Promise | None


@dataclass(eq=False)  # a frozen one takes longer to make than a short text takes to score
class Predictions:
    names: Array  # the labels as objects, and then None
    scores: Array
    overlap: Overlap
    tuning: Tuning
    is_alone: Array | None = None  # for a model with fields: whether each text came without any

    @property
    def known(self) -> Array:
        return self.overlap.known

    @cached_property
    def probabilities(self) -> Array:
        return self.tuning.calibration.probabilities(self.scores, self.overlap)

    def probabilities_of(self, places: Array) -> Array:
        """Those of some labels for each text."""
        if self.is_multi_label:
            return np.take_along_axis(self.probabilities, places, axis=1)
        return self.tuning.calibration.probabilities(self.scores, self.overlap, places, self.best)

    def probability_of(self, label: int) -> Array:
        return self.probabilities_of(np.full((len(self.scores), 1), label)).ravel()

    @cached_property
    def best(self) -> Array:
        best: Array = self.scores.argmax(axis=1)
        return best

    @cached_property
    def confidences(self) -> Array:
        return self.probabilities_of(self.best[:, None]).ravel()

    def winners(self, threshold: Threshold = None) -> Array:
        if threshold is not None:
            own = np.broadcast_to(self._by_text(threshold), self.scores.shape)[np.arange(len(self.best)), self.best]
            answered = self.known & (self.confidences >= own)
        elif self.tuning.calibration.may_be_none:
            answered = self.known & (self.probabilities >= self.tuning.thresholds).any(axis=1)
        else:
            return best_of_known(self.scores, self.overlap.features)
        return np.where(answered, self.best, UNKNOWN)

    def _by_text(self, threshold: float | Array | Promise) -> float | Array:
        if not isinstance(threshold, Promise):
            return threshold
        return (
            threshold.with_fields
            if self.is_alone is None
            else np.where(self.is_alone[:, None], threshold.alone, threshold.with_fields)
        )

    def labels(self, threshold: Threshold = None) -> list[Label | None]:
        labels: list[Label | None] = self.names[self.winners(threshold)].tolist()
        return labels

    @property
    def is_multi_label(self) -> bool:
        return bool(len(self.tuning.thresholds))

    def label_places(self, threshold: Threshold = None) -> tuple[Array, Array]:
        """The labels that reach `threshold`; without one, the best label and those that reach their own.

        Returns where each text's labels start, and their places, the most probable first.
        """
        chosen = self.probabilities >= (self.tuning.thresholds if threshold is None else self._by_text(threshold))
        if threshold is None:
            chosen[np.arange(len(chosen)), self.best] = self.winners() != UNKNOWN
        rows, columns = np.nonzero(chosen & self.known[:, None])
        return np.searchsorted(rows, np.arange(len(chosen) + 1)), columns[
            np.lexsort((-self.scores[rows, columns], rows))
        ]

    def label_lists(self, threshold: Threshold = None) -> list[list[Label]]:
        starts, places = self.label_places(threshold)
        names = self.names[places].tolist()
        return [names[start:end] for start, end in pairwise(starts.tolist())]

    def results(self, threshold: Threshold) -> list[Any]:
        return self.label_lists(threshold) if self.is_multi_label else self.labels(threshold)

    def ranking(self, top: int) -> Array:
        if top <= FEW_PLACES:
            return highest(self.scores, min(top, self.scores.shape[1]))
        return np.argsort(-self.scores, axis=1, kind="stable")[:, :top].copy()
