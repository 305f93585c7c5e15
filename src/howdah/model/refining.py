"""`train --refine`: adds an SVM's correction to a Bayes model, if documents that both have not seen show a gain."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from howdah.arrays import Array
from howdah.corpus.batch import Batch
from howdah.kernels.tokenize import Texts
from howdah.learning.count.arithmetic import positions
from howdah.learning.count.counting import LabelCodes
from howdah.learning.refine.shuffling import Shuffled
from howdah.learning.refine.svm import corrected, train_svm
from howdah.learning.scorer import Scorer
from howdah.learning.tune.calibration import calibrate
from howdah.learning.tune.combining import carried_over
from howdah.learning.tune.softmax_fit import Prior, fit_softmax
from howdah.learning.tune.thresholds import choose_thresholds
from howdah.learning.weigh.weighted import WeightedTable
from howdah.model.model import Model
from howdah.parallel import map_in_threads

Batches = Callable[[], Iterable[Batch]]

FOLDS = 5
FOLD_CELLS = 60_000_000  # more than one fold is judged only while a pass over all of them reads fewer cells
MOST_HELD_BACK, MOST_SCORES = 20_000, 4_000_000
FEWEST_HELD_BACK = 50


@dataclass(frozen=True)
class HeldBack:
    scores: Array  # Bayes' and the SVM's x text x label
    evidence: Array
    targets: Array
    tried: int


def refine(model: Model, corpus: Shuffled, recount: Callable[[Batches], WeightedTable | None], threads: int) -> Model:
    """`recount` makes the table of some documents, or None if they are too few to learn from."""
    labels, sizes = len(model.labels), np.diff(model.counts.row_starts)
    folds = int(np.clip(FOLD_CELLS // (np.repeat(sizes, sizes) * model.counts.cell_documents).sum(), 1, FOLDS))
    parts = max(FOLDS, model.documents * folds // min(MOST_HELD_BACK, MOST_SCORES // labels + 1))

    def documents(fold: int, held_back: bool = False) -> Iterator[Batch]:
        for batch, fingerprints in corpus.ranges():
            kept = batch.filter(pa.array((fingerprints % np.uint64(parts) == fold) == held_back))
            yield from kept.pieces(max(len(kept), 1))

    def run(fold: int) -> Scorer | HeldBack | None:
        if fold == parts:  # which holds nothing back
            return _svm(model, model.table(), partial(documents, fold))
        table = recount(partial(documents, fold))
        return _judge(model, table, partial(documents, fold), documents(fold, held_back=True)) if table else None

    svm, *results = map_in_threads(run, [parts, *range(folds)], threads)
    judged = [result for result in results if isinstance(result, HeldBack)]
    if sum(len(result.evidence) for result in judged) < FEWEST_HELD_BACK or not isinstance(svm, Scorer):
        return model
    scores, evidence, targets = (
        np.concatenate([getattr(result, name) for result in judged], axis=-2)
        for name in ("scores", "evidence", "targets")
    )
    return _blend(model, svm, HeldBack(scores, evidence, targets, sum(result.tried for result in judged)))


def _svm(bayes: Model, table: WeightedTable, batches: Batches) -> Scorer:
    return train_svm(batches, table, bayes.settings, bayes.scorer, bayes.recipe.calibration.slope)


def _judge(model: Model, table: WeightedTable, rest: Batches, held_back: Iterable[Batch]) -> HeldBack | None:
    """Scores the documents that were held back, by a Bayes model and an SVM of the rest."""
    bayes = Model.of(table, model.settings, carried_over(model.recipe, model.labels, table.counts.labels))
    svm = replace(bayes, scorer=_svm(bayes, table, rest))
    batches = list(held_back)
    if not batches:
        return None
    texts = Texts.from_arrow(pa.concat_arrays([batch.texts for batch in batches]))
    starts, codes = LabelCodes(model.counts.labels).encode(pa.concat_arrays([batch.labels for batch in batches]))
    targets = np.zeros((texts.size, len(model.labels)))
    targets[np.repeat(np.arange(texts.size), np.diff(starts)), codes] = 1
    answers, columns = (bayes.answer(texts), svm.answer(texts)), positions(bayes.labels, model.labels)
    own = np.stack([part.scores for part in answers])
    scores = np.repeat(own.min(axis=2, keepdims=True), len(model.labels), axis=2)  # for labels that the rest lacks
    scores[:, :, columns] = own
    fair = answers[0].known & targets[:, columns].any(axis=1)
    return HeldBack(scores[:, fair], answers[0].evidence[fair], targets[fair], texts.size)


def _blend(model: Model, svm: Scorer, held: HeldBack) -> Model:
    independent, slope = model.settings.multi_label, model.recipe.calibration.slope
    factors = 1 / held.evidence[:, 2]
    terms = np.concatenate([held.scores * np.array([slope, 1])[:, None, None], np.ones_like(held.scores[:1])])
    terms = (terms if independent else terms - terms.mean(axis=2, keepdims=True)) * factors[:, None]
    prior = Prior(np.array([0.5, 1, 0]), np.array([1, 3, 3]), np.array([0.01, 0, -np.inf]), offset_deviation=0.3)
    (bayes_share, svm_share, shift), offsets = fit_softmax(terms, held.targets, prior, factors, independent)
    share, offsets = svm_share / (bayes_share * slope), (offsets + shift) / (bayes_share * slope)
    scores = held.scores[0] + share * held.scores[1] + offsets

    def right(scores: Array) -> float:
        return float(held.targets[np.arange(len(scores)), scores.argmax(axis=1)].sum())

    if right(scores) <= right(held.scores[0] + offsets) or right(scores) <= right(held.scores[0]):
        return model
    calibration = calibrate(scores, held.evidence, held.targets, bayes_share * slope, 0.5, independent)
    recipe = replace(
        model.recipe,
        calibration=calibration,
        thresholds=choose_thresholds(calibration, scores, held.evidence, held.targets),
        estimated_accuracy=right(scores) / held.tried,
        texts_left_out=held.tried,
    )
    scorer = corrected(model.scorer, svm, share, offsets)
    settings = replace(model.settings, refine=True)
    return replace(model, settings=settings, recipe=recipe, scorer=scorer, unrefined=model.recipe)
