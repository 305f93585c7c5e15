"""Whether the documents of an update may be tuned on, in place of those that the model no longer holds."""

import numpy as np

from howdah.arrays import Array, starts_of
from howdah.kernels.tokenize import Texts
from howdah.learning.count.sample import Sample
from howdah.learning.score.recipe import Recipe
from howdah.learning.sums.arithmetic import positions
from howdah.learning.sums.counts import Counts
from howdah.learning.tune.tuning import tune
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

LARGEST_SHIFT = 0.2  # how far the labels' shares among new documents may lie from those among all
MOST_NOISE = 0.4  # how much further chance may take them
FAIR_SAMPLE = 80


def retune(
    sample: Sample, change: Counts, old: WeightedTable, new: WeightedTable, settings: Settings, recipe: Recipe
) -> Recipe | None:
    """The best numbers shift as a model grows, so a fresh fit on nearly as many texts beats the old one."""
    fewest = min(recipe.texts_left_out + 1, max(0.8 * recipe.texts_left_out, FAIR_SAMPLE))
    places = positions(change.labels, new.counts.labels)
    if len(sample) < fewest or not _is_typical(change, places, new.counts):
        return None
    sample = sample[np.flatnonzero(~_seem_learned(sample, old, new))]
    if len(sample) < fewest:
        return None
    recipe = tune(sample.relabelled(places), new, settings)
    return recipe if recipe.texts_left_out >= fewest else None


def _is_typical(change: Counts, places: Array, total: Counts) -> bool:
    shares, size = total.label_documents / total.label_documents.sum(), change.label_documents.sum()
    shift = np.abs(np.bincount(places, change.label_documents / size, len(shares)) - shares).sum() / 2
    if size < FAIR_SAMPLE:
        return bool(shift <= LARGEST_SHIFT) and change.labels == total.labels
    noise = np.sqrt(shares * (1 - shares) / (2 * np.pi * size)).sum()  # the mean shift of a random sample
    return bool(shift <= LARGEST_SHIFT + min(noise, MOST_NOISE))


def _seem_learned(sample: Sample, old: WeightedTable, new: WeightedTable) -> Array:
    """Such a text would vouch for itself. It brings no new feature, and holds some that only one document had."""
    texts, once = Texts.from_arrow(sample.strings), old.counts.total or old.counts
    (starts, known, _), (all_starts, _, _) = (
        table.features.bag(vocabulary=table.vocabulary).vectors(texts) for table in (old, new)
    )
    cells = once.row_starts[known]
    were_unique = (once.row_starts[known + 1] == cells + 1) & (once.cell_documents[cells] == 1)
    seem_learned: Array = (np.diff(starts) == np.diff(all_starts)) & (np.diff(starts_of(were_unique)[starts]) >= 2)
    return seem_learned
