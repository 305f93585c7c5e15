"""What becomes of the tuned numbers when the sums change. The model holds no documents to tune on again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, replace
from math import exp, fsum, log
from typing import Any

import numpy as np

from howdah.corpus.batch import Label
from howdah.learning.count.counts import Counts
from howdah.learning.tune.calibration import Calibration
from howdah.learning.tune.recipe import Part, Recipe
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
    for settings, _, counts in models:
        votes[settings.algorithm] += counts.documents
    algorithm = max(sorted(votes), key=lambda name: votes[name])
    models = [model for model in models if model[0].algorithm == algorithm]
    recipes = [carried_over(recipe, counts.labels, labels) for _, recipe, counts in models]
    weights = [counts.documents / votes[algorithm] for _, _, counts in models]

    def mean(values: Any) -> Any:
        if isinstance(values[0], tuple):
            return tuple(map(mean, zip(*values, strict=True)))
        # fsum is exact, so the order of the models cannot matter.
        return values[0] if len(set(values)) == 1 else fsum(np.multiply(values, weights))

    settings, alphas = models[0][0], [settings.alpha for settings, _, _ in models]
    if len(set(alphas)) > 1:
        settings = replace(settings, alpha=None if algorithm == "auto" else exp(mean([log(a or 1) for a in alphas])))
    if algorithm == "auto":
        shares = [{(part.algorithm, part.alpha): part.shares for part in recipe.parts} for recipe in recipes]
        absent = (0.0,) * settings.ngrams
        parts = [
            Part(*key, mean([own.get(key, absent) for own in shares]))
            for key in sorted({key for own in shares for key in own})
        ]
    else:
        parts = [replace(recipes[0].parts[0], alpha=settings.alpha or 1)]
    return settings, Recipe(
        tuple(parts),
        np.apply_along_axis(mean, 0, np.stack([recipe.offsets for recipe in recipes])),
        Calibration(*mean([astuple(recipe.calibration) for recipe in recipes])),
        np.array(mean([tuple(recipe.thresholds) for recipe in recipes])),
        texts_left_out=max(recipe.texts_left_out for recipe in recipes),
    )
