"""What becomes of the tuned numbers when the sums change. The model holds no documents to tune on again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, replace
from math import exp, fsum, log
from typing import Any

import numpy as np

from howdah.documents.batch import Label
from howdah.learning.score.probabilities import Calibration
from howdah.learning.score.recipe import Part, Recipe
from howdah.learning.sums.counts import Counts
from howdah.settings import Settings

Tuned = tuple[Settings, Recipe, Counts]


def carried_over(recipe: Recipe, old: Sequence[Label], new: Sequence[Label]) -> Recipe:
    """A new label starts with no offset and the median threshold, and the estimate is dropped."""
    places = {label: place for place, label in enumerate(old)}
    columns = [places.get(label, -1) for label in new]
    offsets, thresholds = np.pad(recipe.offsets, ((0, 0), (0, 1)))[:, columns], recipe.thresholds
    if len(thresholds):
        thresholds = np.append(thresholds, np.median(thresholds))[columns]
    return replace(recipe, offsets=offsets, thresholds=thresholds, estimated_accuracy=None)


def merged(models: Sequence[Tuned], labels: Sequence[Label]) -> tuple[Settings, Recipe]:
    """The algorithm with the most documents, and the mean of its models' numbers, weighted by their documents."""
    votes: dict[str, int] = defaultdict(int)
    for settings, recipe, counts in models:
        votes[recipe.in_effect(settings).algorithm] += counts.documents
    algorithm = max(sorted(votes), key=lambda name: votes[name])
    models = [model for model in models if model[1].in_effect(model[0]).algorithm == algorithm]
    recipes = [carried_over(recipe, counts.labels, labels) for _, recipe, counts in models]
    weights = [counts.documents / votes[algorithm] for _, _, counts in models]

    def mean(values: Any) -> Any:
        if isinstance(values[0], tuple):
            return tuple(map(mean, zip(*values, strict=True)))
        # fsum is exact, so the order of the models cannot matter.
        return values[0] if len(set(values)) == 1 else fsum(np.multiply(values, weights))

    # What not all users gave is left to the next tuning.
    settings = replace(
        models[0][0],
        algorithm=algorithm if all(given.algorithm == algorithm for given, _, _ in models) else "auto",  # type: ignore[arg-type]
        alpha=models[0][0].alpha if len({given.alpha for given, _, _ in models}) == 1 else None,
    )
    if algorithm == "auto":
        shares = [{(part.algorithm, part.alpha): part.shares for part in recipe.parts} for recipe in recipes]
        absent = (0.0,) * models[0][2].features.groups
        parts = [
            Part(*key, mean([own.get(key, absent) for own in shares]))
            for key in sorted({key for own in shares for key in own})
        ]
    else:
        alphas = [recipe.parts[0].alpha for recipe in recipes]
        alpha = alphas[0] if len(set(alphas)) == 1 else exp(mean(list(map(log, alphas))))
        parts = [replace(recipes[0].parts[0], alpha=alpha)]
    return settings, Recipe(
        tuple(parts),
        np.apply_along_axis(mean, 0, np.stack([recipe.offsets for recipe in recipes])),
        Calibration(*mean([astuple(recipe.calibration) for recipe in recipes])),
        np.array(mean([tuple(recipe.thresholds) for recipe in recipes])),
        texts_left_out=max(recipe.texts_left_out for recipe in recipes),
    )
