"""What becomes of the tuned numbers when the sums change.

A model holds no documents to tune on again, but it has the *experience* of those that it was tuned on. That fades as
the model changes, the new texts' is added, and the numbers are fitted to the sum. With none, they are the defaults.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.documents.batch import Label
from howdah.learning.count.counting import Counted
from howdah.learning.score.experience import NOTHING, Experience
from howdah.learning.score.precision import MOST_LABELS
from howdah.learning.score.recipe import Recipe
from howdah.learning.sums.arithmetic import positions
from howdah.learning.sums.counts import Counts
from howdah.learning.tune.blending import only_on_scale, without_letters, without_meaning
from howdah.learning.tune.judged import Judged
from howdah.learning.tune.trials import Candidate, Trials
from howdah.learning.tune.tuning import FEWEST_TO_FIT, can_spell, candidates_for, fit, try_sample
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

AMPLE_TEXTS = 2_000  # an update may always bring this much evidence, in proportion to its share of the documents
RECENT_DOCUMENTS = 100  # about so many of the last show whether a stream is sorted by label
TOLERATED_SHIFT = 0.03  # in nats: how far two mixes of labels may differ, beyond chance, and still count as one


class Tuned(NamedTuple):
    """An earlier model's recipe, and the sums that it was tuned for."""

    recipe: Recipe
    counts: Counts


def retune(earlier: Sequence[Tuned], table: WeightedTable, settings: Settings, new: Counted | None = None) -> Recipe:
    """Fits to the earlier models' experience, and to the sample of some `new` documents that `table` has.

    The earlier models must have had the same `settings`. Their order does not matter.
    """
    counts, candidates = table.counts, candidates_for(settings)
    faded = [_faded(carried_over(recipe, old.labels, counts.labels), _likeness(old, counts)) for recipe, old in earlier]
    # What was dropped stays so, since there is no experience of it.
    if not all(recipe.meaning for recipe in faded):
        table = table.without_meaning()
        faded = [
            replace(x, experience=without_meaning(x.experience), texts_left_out=0) if x.meaning else x for x in faded
        ]
    has_letters = (settings.letters == "on" or all(x.has_letters for x in faded)) and can_spell(table, settings)
    faded = [_with_letters(recipe, has_letters, table, candidates) for recipe in faded]
    faded.sort(key=lambda recipe: (recipe.texts_left_out, repr(recipe.parts), repr(recipe.calibration)))
    past = sum((recipe.experience for recipe in faded), Experience())
    # What was learned of the labels holds only while they keep their sizes.
    sizes = past.label_fair_texts / (past.label_fair_texts.sum() or 1) * counts.label_documents.sum()
    kept = float(np.clip(2 - _shift(sizes, counts) / TOLERATED_SHIFT, 0, 1))
    past = only_on_scale(
        replace(past, label_fair_texts=kept * past.label_fair_texts), table, candidates, has_letters, kept
    )

    trials = Trials.of_none(table, len(candidates), has_letters)
    if new is not None:
        places = positions(new.counts.labels, counts.labels)
        arrived = np.bincount(places, new.counts.label_documents, len(counts.labels))
        past = replace(past, label_recent=past.label_recent * np.exp(-arrived.sum() / RECENT_DOCUMENTS) + arrived)
        if len(new.sample):
            trials = try_sample(new.sample.relabelled(places), table, settings, has_letters)
            trials = replace(trials, judged=_weighed(trials.judged, past, counts, new.counts.documents))
    recipe = fit(trials, table, settings, past)
    # A model of format 1 kept no experience. Its numbers stand until they have faded, or more texts speak for others.
    if faded[-1].texts_left_out * kept > max(recipe.texts_left_out + 2, FEWEST_TO_FIT):
        return replace(faded[-1], experience=recipe.experience)
    return recipe


def after_joining(
    recipe: Recipe, old: Counts, names: Sequence[Label], table: WeightedTable, settings: Settings
) -> Recipe:
    """`recipe` is carried over already. Joined labels make another model, so the evidence fades by their share."""
    times = Counter(names)
    stayed = sum(size for name, size in zip(names, old.label_documents.tolist(), strict=True) if times[name] == 1)
    recipe = replace(recipe, experience=replace(recipe.experience, label_offsets=NOTHING))
    earlier = Tuned(_faded(recipe, max(stayed / old.label_documents.sum(), 0.25)), table.counts)
    return replace(retune([earlier], table, settings), estimated_accuracy=None)


def carried_over(recipe: Recipe, old: Sequence[Label], new: Sequence[Label]) -> Recipe:
    """Old labels that have one name share their numbers. A new one has no offset, and the median threshold."""
    places = {label: place for place, label in enumerate(new)}
    moves = np.array([places.get(label, -1) for label in old], np.int64)
    sources = np.full(len(new) + 1, -1)
    sources[moves] = np.arange(len(old))
    offsets, thresholds = np.pad(recipe.offsets, ((0, 0), (0, 1)))[:, sources[:-1]], recipe.thresholds
    if len(thresholds):
        thresholds = np.append(thresholds, np.median(thresholds))[sources[:-1]]
    experience = recipe.experience
    if len(new) > MOST_LABELS:
        experience = replace(experience, label_answers=NOTHING)
    experience = experience.relabelled(moves, len(new))
    return replace(recipe, offsets=offsets, thresholds=thresholds, estimated_accuracy=None, experience=experience)


def _with_letters(recipe: Recipe, has_letters: bool, table: WeightedTable, candidates: list[Candidate]) -> Recipe:
    """With an experience that fits a blend with letters, or one without. The other numbers may no longer stand."""
    if recipe.has_letters == has_letters:
        return recipe
    past = recipe.experience
    past = replace(past, blend=NOTHING) if has_letters else without_letters(past, table, candidates)
    return replace(recipe, experience=past, texts_left_out=0)


def _faded(recipe: Recipe, factor: float) -> Recipe:
    return replace(recipe, experience=recipe.experience * factor, texts_left_out=round(recipe.texts_left_out * factor))


def _likeness(old: Counts, new: Counts) -> float:
    """The share of the larger model's documents that the other can have too."""
    now = dict(zip(new.labels, new.label_documents.tolist(), strict=True))
    pairs = zip(old.labels, old.label_documents.tolist(), strict=True)
    common = sum(min(size, now.get(label, 0)) for label, size in pairs)
    return float(common / max(old.label_documents.sum(), new.label_documents.sum()))


def _shift(label_texts: Array, counts: Counts) -> float:
    """How unlike the model's labels those of some texts are: a Kullback-Leibler divergence, less what chance gives."""
    if not (size := label_texts.sum()):
        return 0.0
    shares = counts.label_documents / counts.label_documents.sum()
    smoothed = (label_texts + 0.5) / (size + 0.5 * len(shares))
    freedom = len(shares) - 1  # by chance, 2 * size * divergence is about chi-squared. This is three deviations up.
    return float(
        (shares * np.log(shares / smoothed)).sum() - min((freedom + 3 * np.sqrt(2 * freedom)) / (2 * size), 0.6)
    )


def _weighed(judged: Judged, past: Experience, counts: Counts, documents: int) -> Judged:
    """A large model was tuned on a small share of its texts, so only that share of the new ones may count."""
    rate = max(2 * float(past.texts), AMPLE_TEXTS) / counts.documents
    weights = judged.all_weights * min(rate * documents / judged.all_weights.sum(), 1)
    return replace(judged, all_weights=weights, is_fair=_shift(past.label_recent, counts) < TOLERATED_SHIFT)
