"""What a caller wants to know about each document, checked against a model."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from howdah.arrays import Array
from howdah.core.predictions import Promise, Threshold
from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.labels import as_text, plain_label
from howdah.errors import HowdahError, listed, quoted
from howdah.learning.fit.answers import SOME_LABEL
from howdah.learning.fit.estimates import TUNE


@dataclass(frozen=True)
class Wanted:
    threshold: Threshold = None
    top: int | None = None
    scores: bool = False
    label: int | None = None  # the place of the one whose probability is wanted

    @classmethod
    def of(
        cls,
        state: State,
        threshold: float = 0.0,
        top: int | None = None,
        scores: bool = False,
        label: Label | None = None,
        precision: float | None = None,
    ) -> "Wanted":
        if not (threshold or scores) and top is label is precision is None:
            return NOTHING_MORE
        check_rate("--threshold", threshold)
        if top is not None and top < 1:
            raise HowdahError(f"--top must be at least 1, not {top}.")
        if threshold and precision is not None:
            raise HowdahError("--precision chooses the threshold. Give one of them.")
        if threshold:
            state.require("--threshold")
        place = None if label is None else place_of(state, label)
        if precision is None:
            return cls(threshold or None, top, scores, place)
        if place is None:
            return cls(promised(state, threshold_for(state, precision), precision), top, scores, place)
        thresholds = state.tuning.thresholds.copy() if state.given.multi_label else np.zeros(len(state.labels))
        thresholds[place] = threshold_for(state, precision, [place])
        return cls(promised(state, thresholds, precision * (np.arange(len(thresholds)) == place)), top, scores, place)

    @property
    def is_for_one_label(self) -> bool:
        """Whether only the answer `label` is held back."""
        return isinstance(self._usual_threshold, np.ndarray)

    @property
    def chosen_threshold(self) -> float | None:
        """The one that was given, or that a precision came to."""
        usual = self._usual_threshold
        return float(usual[self.label]) if isinstance(usual, np.ndarray) else usual

    @property
    def _usual_threshold(self) -> float | Array | None:
        return self.threshold.with_fields if isinstance(self.threshold, Promise) else self.threshold


NOTHING_MORE = Wanted()  # than each label and its probability


def promised(state: State, threshold: float | Array, precision: float | Array) -> Threshold:
    return Promise(threshold, np.maximum(threshold, precision)) if state.features.fields else threshold


def check_rate(flag: str, rate: float) -> None:
    if not 0 <= rate <= 1:
        raise HowdahError(f"{flag} is a number from 0 to 1, not {rate}.")


def place_of(state: State, label: Label) -> int:
    """A label from a command line is text, and the model's may be numbers."""
    label = plain_label(label)
    for labels, wanted in ((state.labels, label), (tuple(map(as_text, state.labels)), as_text(label))):
        if wanted in labels:
            return labels.index(wanted)
    raise HowdahError(f"The model has no label {quoted(label)}. Its labels are {listed(state.labels)}.")


def threshold_for(state: State, precision: float, labels: Collection[int] | None = None) -> float:
    """The lowest at which that share of the answers is right: of all, or of those that are one of `labels`."""
    check_rate("--precision", precision)
    state.require("--precision")
    answers = state.tuning.evidence.answers
    if why := state.estimates.why_none:
        reason = f"this compact model cannot tell what it has lost. {TUNE}" if state.kind.is_compact else why
    elif not len(answers.keys):
        reason = f"this model has no record of how often it is right. {TUNE}"
    elif labels is not None and (answers.keys[:, 0] == SOME_LABEL).all():
        reason = f"this model has no record for each label. {TUNE}"
    elif (threshold := answers.lowest_threshold(precision, labels)) is not None:
        return threshold
    else:
        reason = "at no threshold were enough left-out texts right. Ask for less, or train on more."
    raise HowdahError(f"There is no evidence for a precision of {precision:g}: {reason}")
