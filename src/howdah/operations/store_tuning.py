"""A `Tuning` as JSON, and back."""

from dataclasses import replace
from typing import Any

import numpy as np

from howdah.learning.fit.answers import BINS, SOME_LABEL, Answers
from howdah.learning.fit.evidence import Evidence
from howdah.learning.fit.quadratic import Quadratic
from howdah.learning.fit.tuning import Tuning
from howdah.learning.probabilities import Calibration


def tuning_to_plain(tuning: Tuning) -> dict[str, Any]:
    sums = dict(vars(tuning.evidence))
    loss, answers = sums.pop("loss"), sums.pop("answers")
    return {
        "coefficients": tuning.coefficients,
        "offsets": tuning.offsets.tolist(),
        "calibration": vars(tuning.calibration),
        "thresholds": tuning.thresholds.tolist(),
        "evidence": {name: np.asarray(value).tolist() for name, value in sums.items() if np.any(value)},
        "loss": {"names": loss.names, "curvature": loss.curvature.tolist(), "pull": loss.pull.tolist()},
        "answers": {"keys": answers.keys.ravel().tolist(), "totals": answers.totals.ravel().tolist()},
    }


def tuning_from_plain(plain: dict[str, Any], labels: int) -> Tuning:
    """Raises ValueError or the like where something has the wrong shape."""
    none = Evidence.none(labels)
    sums: dict[str, Any] = {name: _shaped(value, getattr(none, name)) for name, value in plain["evidence"].items()}
    evidence = replace(none, **sums, loss=_loss(**plain["loss"]), answers=_answers(labels, **plain["answers"]))
    calibration: dict[str, Any] = {name: _numbers(value) for name, value in plain["calibration"].items()}
    return Tuning(
        coefficients={name: float(coefficient) for name, coefficient in plain["coefficients"].items()},
        offsets=_shaped(plain["offsets"], np.zeros(labels)),
        calibration=Calibration(**calibration),
        thresholds=np.array(plain["thresholds"], np.float64),
        evidence=evidence,
    )


def _shaped(value: Any, like: Any) -> Any:
    return np.array(value, np.float64).reshape(like.shape) if isinstance(like, np.ndarray) else float(value)


def _numbers(value: Any) -> Any:
    return tuple(map(float, value)) if isinstance(value, list) else value


def _loss(names: list[str], curvature: Any, pull: Any) -> Quadratic:
    square = np.zeros((len(names), len(names)))
    return Quadratic(tuple(map(str, names)), _shaped(curvature, square), _shaped(pull, square.diagonal()))


def _answers(labels: int, keys: Any, totals: Any) -> Answers:
    rows = np.array(keys, np.int64).reshape(-1, 3)
    if ((rows < [SOME_LABEL, 0, 0]) | (rows >= [labels, 2, BINS])).any():
        raise ValueError("its record of answers is out of range")
    return Answers(rows, np.array(totals, np.float64).reshape(len(rows), 2))
