"""Formats 1 and 2 call the tuned numbers a *recipe*, and know them by position. This makes format 3's `tuning` of one.

Their evidence for those numbers is of another shape, or missing. In its place comes a quadratic whose minimum is the
saved numbers, and whose curvature grows with the texts behind them. So they stand until that has faded.
"""

from math import log1p
from typing import Any

import numpy as np

from howdah.storage.schema import Stored

CURVATURE_OF_A_TEXT = 10
STEPS = 5


def tuning_of_recipe(recipe: dict[str, Any], old: Stored) -> dict[str, Any]:
    settings = old.description["settings"]
    calibration = recipe["calibration"] | {"steps": [0.0] * STEPS, "alone": 1.0, "ceilings_multiply": True}
    calibration["piece_slopes"] = calibration.pop("slopes") or [1.0] * 4
    if settings["algorithm"] == "auto" and settings["weighting"] not in ("mahout", "twcnb"):
        coefficients = _blend_coefficients(recipe, old)
        guessed_slope = 1.0
    else:
        (part,) = recipe["parts"]
        coefficients = {f"words/all/{_formula(part)}": 1.0}
        scales = old.arrays["scorer.label_scales" if "scorer.label_scales" in old.arrays else "packed.label_scales"]
        guessed_slope = 1.2 / log1p(1 / part["alpha"]) / float(scales.mean())

    numbers = coefficients | {f"calibration/{name}": calibration[name] / guessed_slope for name in ("slope", "base")}
    numbers |= {f"calibration/step {step + 1}": 0.0 for step in range(STEPS)}
    if calibration["shift"] is not None:
        numbers |= {"calibration/shift": calibration["shift"], "calibration/balance": 0.0}
    numbers |= {f"calibration/piece {piece}": slope for piece, slope in enumerate(calibration["piece_slopes"])}
    curvature = CURVATURE_OF_A_TEXT * float(recipe["texts_left_out"])
    loss = {
        "names": list(numbers),
        "curvature": curvature * np.eye(len(numbers)),
        "pull": curvature * np.array(list(numbers.values())),
    }
    evidence = _evidence(recipe, old) | {"label_offsets": [[curvature, curvature * x] for x in recipe["offsets"][0]]}
    return {
        "coefficients": coefficients,
        "offsets": recipe["offsets"][0],
        "calibration": calibration,
        "thresholds": recipe["thresholds"],
        "evidence": evidence,
        "loss": loss,
        "answers": _answers(recipe["experience"], settings["balance"]),
    }


def _formula(part: dict[str, Any]) -> str:
    return f"{part['algorithm']} {float(part['alpha'])!r}"


def _blend_coefficients(recipe: dict[str, Any], old: Stored) -> dict[str, float]:
    groups = [f"words/{length + 1}" for length in range(min(old.description["features"]["ngrams"], 8))]
    groups += ["letters/2", "letters/4"] if recipe["has_letters"] else []
    coefficients = {
        f"{group}/{_formula(part)}": coefficient
        for part in recipe["parts"]
        for group, coefficient in zip(groups, part["shares"], strict=True)
    }
    if old.description["settings"]["alpha"] is None:
        coefficients |= {f"{group}/decisive 1.0": 0.0 for group in groups}  # a term that these formats lack
    # Each group's offsets were a sum of multiples of these trends.
    sizes = np.log(np.maximum(old.arrays["sums.label_documents"], 1))
    trends = {"size": sizes - sizes.mean()}
    trends |= {"level": np.ones(len(sizes))} if old.description["settings"]["multi_label"] else {}
    for name, trend in trends.items():
        for group, offsets in zip(groups, recipe["offsets"][1:], strict=True):
            coefficients[f"{group}/{name}"] = float((trend * offsets).sum() / max((trend**2).sum(), 1e-20))
        coefficients[f"words/bias/{name}"] = 0.0
    shrinkages = zip((0.1, 0.5, 0.9), recipe["meaning"], strict=False)
    return coefficients | {f"embedding/shrinkage {shrinkage}": coefficient for shrinkage, coefficient in shrinkages}


def _evidence(recipe: dict[str, Any], old: Stored) -> dict[str, Any]:
    experience, texts, accuracy = recipe["experience"], recipe["texts_left_out"], recipe["estimated_accuracy"]
    documents = float(old.arrays.get("total.label_documents", old.arrays["sums.label_documents"]).sum())
    evidence = {name: experience[name] for name in ("label_texts", "label_found", "familiarities") if experience[name]}
    # Half the texts at each end of the breadths that were seen, in a histogram of eight bins to each doubling.
    ends = [recipe["calibration"][name] for name in ("narrowest", "widest")]
    breadths = np.bincount(np.clip(8 * np.log2(ends), 0, 63).astype(int), minlength=64) * (texts / 2)
    is_stale = accuracy is None and texts >= 20  # then it could not be trusted, though the numbers were kept
    return evidence | {
        "label_thresholds": [[texts, texts * x] for x in recipe["thresholds"] or [0] * len(recipe["offsets"][0])],
        "breadths": experience["breadths"] if np.sum(experience["breadths"]) >= texts / 2 > 0 else breadths,
        "blend_texts": texts,
        "new_texts": texts,
        "new_right": texts * (accuracy or 0),
        "documents": documents,
        "withdrawn_documents": documents / 10 * is_stale,
        "label_model_sizes": documents * old.arrays["sums.label_documents"],
    }


def _answers(experience: dict[str, Any], is_balanced: bool) -> dict[str, Any]:
    """A balanced model counted them as if all labels were equally common, which says nothing of a real precision."""
    if is_balanced or not experience["answers"]:
        return {"keys": [], "totals": []}
    by_label = experience["label_answers"]
    record = np.array(by_label) if by_label else np.array(experience["answers"])[:, :, None]  # (2, bins, labels)
    labels, bins = np.nonzero(record[0].T)
    keys = np.column_stack([labels if by_label else labels - 1, 0 * bins, bins])
    unanswered = max(experience["texts"] - record[0].sum(), 0)
    return {"keys": [[-1, 0, 0], *keys], "totals": [[unanswered, 0], *record[:, bins, labels].T]}
