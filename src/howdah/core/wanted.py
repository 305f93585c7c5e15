"""What a caller wants to know about each document, checked against a model."""

from dataclasses import dataclass

import numpy as np

from howdah.core.kinds import Operation
from howdah.core.predictions import Threshold
from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.labels import as_text
from howdah.errors import HowdahError, listed, quoted
from howdah.learning.score.precision import lowest_threshold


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
        check_rate("--threshold", threshold)
        if top is not None and top < 1:
            raise HowdahError(f"--top must be at least 1, not {top}.")
        if threshold and precision is not None:
            raise HowdahError("--precision chooses the threshold. Give one of them.")
        if threshold or precision is not None:
            state.kind.require(Operation.THRESHOLD)
        place = None if label is None else place_of(state, label)
        return cls(
            threshold or None if precision is None else _threshold_for(state, precision, place), top, scores, place
        )


def check_rate(flag: str, rate: float) -> None:
    if not 0 <= rate <= 1:
        raise HowdahError(f"{flag} is a number from 0 to 1, not {rate}.")


def place_of(state: State, label: Label) -> int:
    """A label from a command line is text, and the model's may be numbers."""
    for labels, wanted in ((state.labels, label), (tuple(map(as_text, state.labels)), as_text(label))):
        if wanted in labels:
            return labels.index(wanted)
    raise HowdahError(f"The model has no label {quoted(label)}. Its labels are {listed(state.labels)}.")


def _threshold_for(state: State, rate: float, label: int | None) -> Threshold:
    check_rate("--precision", rate)
    recipe, experience = state.recipe, state.recipe.experience
    record = experience.answers if label is None else experience.label_answers
    if not experience.answers.ndim:
        reason = "this model keeps no record of left-out texts, as a compact one or one of format 1 does not"
    elif not record.ndim:
        reason = "it has too many labels to keep a record of each"
    elif found := lowest_threshold(record if label is None else record[:, :, label], rate):
        if not (why := experience.why_no_estimate()):
            if label is None:
                return found[0]
            thresholds = recipe.thresholds.copy() if len(recipe.thresholds) else np.zeros(len(state.labels))
            thresholds[label] = found[0]
            return thresholds
        reason = why
    else:
        reason = "at no threshold were enough left-out texts right. Ask for less, or train on more"
    raise HowdahError(
        f"There is no evidence for a precision of {rate:g}: {reason}. `howdah test` helps to pick a --threshold."
    )


def coverage_at(state: State, rate: float) -> float | None:
    """The share of texts that get an answer at this precision. None where there is no evidence."""
    experience = state.recipe.experience
    if state.recipe.estimated_accuracy is None or not experience.answers.ndim or state.given.multi_label:
        return None
    found = lowest_threshold(experience.answers, rate)
    return min(found[1] / float(experience.texts), 1) if found else 0.0
