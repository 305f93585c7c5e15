"""Testing: a model's answers beside the true labels, and beside those of an older model."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from howdah import arrow
from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.documents.spool import rereadable
from howdah.errors import HowdahError
from howdah.evaluation.comparison import Comparison, Outcome
from howdah.evaluation.evaluation import Evaluation
from howdah.evaluation.multi_label import MultiLabelEvaluation
from howdah.kernels.texts import Texts


class _Results(NamedTuple):
    """Each field is (documents,)."""

    is_right: Array
    is_learned: Array
    can_tell: Array


def evaluate(
    state: State, corpus: Corpus, threads: int, wanted: Wanted, with_examples: bool, old: State | None = None
) -> Evaluation:
    """Of one corpus, or of one part of it. `Evaluation.finished` closes the whole."""
    evaluation = no_evaluation(state, wanted, with_examples, old)
    done = 0
    if old and not corpus.rereadable and _read_differently(state, old, corpus):
        raise HowdahError(
            "The two models read their input in different ways, which takes two passes. Save it as a file."
        )
    with rereadable(corpus) if old else nullcontext(corpus) as corpus:
        # Each model has a pass of its own, since it may read other columns.
        old_results = _all_results(old, corpus, threads, with_examples) if old else None
        for batch, answers, keys in _answered(state, corpus, threads, with_examples):
            evaluation.add_answers(batch, answers, state.ledger.holds(keys) & answers.known)
            evaluation.lookups += state.ledger.look_up(keys)
            start = done
            done = done + len(batch)
            if old_results and done <= len(old_results.is_right):
                before = _Results(*(values[start:done] for values in old_results))
                _compare(evaluation, batch, _results(state, evaluation, batch, answers, keys), before)
    if old_results and done != len(old_results.is_right):
        raise HowdahError(f"The two models read different rows of {corpus.name}. Name their --label-column.")
    return evaluation


def _read_differently(state: State, old: State, corpus: Corpus) -> bool:
    return old.features.fields != state.features.fields or (
        corpus.labels_are_text and old.remembered != state.remembered
    )


def no_evaluation(state: State, wanted: Wanted, with_examples: bool, old: State | None = None) -> Evaluation:
    if old and old.given.multi_label != state.given.multi_label:
        raise HowdahError("Only one of the two models was trained with --multi-label, so they cannot be compared.")
    evaluation = (MultiLabelEvaluation if state.given.multi_label else Evaluation)(state.labels, wanted, with_examples)
    evaluation.against = Comparison(old.name) if old else None
    return evaluation


def _answered(state: State, corpus: Corpus, threads: int, with_ids: bool) -> Iterator[tuple[Batch, Predictions, Array]]:
    def with_keys(batch: Batch, answers: Predictions) -> tuple[Batch, Predictions, Array]:
        return batch, answers, state.ledger_keys(Texts.from_arrow(batch.texts))

    batches = corpus.batches(state.request(threads, labelled=True, row_ids=with_ids))
    return map_answers(state, with_keys, batches, threads)


def _results(state: State, evaluation: Evaluation, batch: Batch, answers: Predictions, keys: Array) -> _Results:
    is_learned = state.ledger.holds(keys) & answers.known
    return _Results(evaluation.are_right(batch, answers.winners()), is_learned, state.ledger.can_tell(keys))


def _all_results(state: State, corpus: Corpus, threads: int, with_ids: bool) -> _Results:
    evaluation = no_evaluation(state, Wanted(), False)
    none = _Results(*np.zeros((3, 0), bool))
    parts = [_results(state, evaluation, *item) for item in _answered(state, corpus, threads, with_ids)]
    return _Results(*map(np.concatenate, zip(none, *parts, strict=True)))


def _compare(evaluation: Evaluation, batch: Batch, new: _Results, old: _Results) -> None:
    is_learned = new.is_learned | old.is_learned
    comparison = Comparison(left_out=int(is_learned.sum()), may_be_learned=not (new.can_tell & old.can_tell).all())
    for outcome in (Outcome(new, old) for new in (False, True) for old in (False, True)):
        rows = ~is_learned & (new.is_right == outcome.new) & (old.is_right == outcome.old)
        comparison.outcomes[outcome] = int(rows.sum())
        labels = Batch(batch.texts, batch.labels).filter(arrow.array(rows)).each_label
        for label, count in Counter(labels.to_pylist()).items():
            comparison.by_label[evaluation.as_the_models(label), outcome] += count
    if evaluation.against:
        evaluation.against.merge(comparison)
