"""A model in a few sentences, or as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from howdah.core.state import State
from howdah.core.wanted import coverage_at
from howdah.documents.batch import Label
from howdah.errors import listed, quoted
from howdah.evaluation.evaluation import Evaluation
from howdah.evaluation.ranking import Ranking

FEWEST_TO_MISS = 5  # texts of a label, below which a low recall may be chance


def describe(state: State) -> Iterator[str]:
    """What a model holds, and what to expect of it."""
    origin = f"{state.counts.documents:,} documents"
    if state.kind.is_imported:
        origin = "Mahout: without counts, it cannot be calibrated or updated"
    yield f"{len(state.labels):,} labels and {len(state.scorer.hashes):,} features, from {origin}."
    if columns := state.columns:
        label = f", and the label from {listed(columns.labels)}" if columns.labels else ""
        yield f"In a table, it takes the text from {listed(columns.texts)}{label}."
    if encoder := state.features.encoder:
        use = "It learns from meaning too, with" if state.recipe.meaning else "Its answers gained nothing from"
        yield f"{use} the encoder {encoder.name}."
    if state.recipe.has_letters:
        yield "It learns from spelling as well as from words."
    if state.given.refine:
        yield "It is refined by a linear SVM."
    if state.kind.is_compact:
        yield "It is compact: it predicts and explains, but keeps no words and cannot be updated."
    elif not state.kind.is_imported:
        yield from _expectations(state)


def _expectations(state: State) -> Iterator[str]:
    recipe, given = state.recipe, state.given
    if recipe.estimated_accuracy is None:
        reason = recipe.experience.why_no_estimate() if recipe.texts_left_out <= recipe.experience.texts + 2 else None
        yield f"There is no telling what accuracy to expect: {reason or 'it has changed since it was tuned'}."
        return
    what = "of first labels right" if given.multi_label else "right"
    where = "where all labels are equally common" if given.balance else "on text like this"
    how = "that were held back" if given.refine else "left out in turn"
    share = min(recipe.estimated_accuracy, 0.99)
    yield f"Expect about {share:.0%} {what} {where} (from {recipe.texts_left_out:,} texts {how})."
    yield f"Always answering the commonest label would give {_baseline(state):.0%}."
    if coverage := coverage_at(state, 0.95):
        yield f"With --precision 0.95, about {coverage:.0%} would get an answer."
    elif coverage is not None:
        yield "No threshold was shown to be 95% right."
    recalls = _recalls(state)
    if missed := on_missed(recalls):
        sizes = dict(zip(state.labels, state.counts.label_documents.tolist(), strict=True))
        is_rare = any(2 * sizes[label] < max(sizes.values()) for label in _missed(recalls))
        yield missed + " --balance finds more of a rare label." * (
            is_rare and not given.balance and not given.multi_label
        )


def describe_scoring(state: State) -> str:
    """What tuning chose."""
    if state.settings.algorithm != "auto":
        return f"Scoring: {state.settings.formula} at alpha {state.settings.alpha:g}."
    names = [f"{part.algorithm} at alpha {part.alpha:g} ({share:.0%})" for part, share in state.recipe.shares().items()]
    return f"Scoring: a blend, led by {' and '.join(names[:2])}."


def _baseline(state: State) -> float:
    if state.given.balance:
        return 1 / len(state.labels)
    return int(state.counts.label_documents.max()) / state.counts.documents


def _recalls(state: State) -> dict[Label, tuple[float, float]]:
    """The recall of each label that had a text left out, and the number of those."""
    experience = state.recipe.experience
    if state.recipe.estimated_accuracy is None or not experience.label_texts.ndim:
        return {}
    figures = zip(state.labels, experience.label_found.tolist(), experience.label_texts.tolist(), strict=True)
    return {label: (found / texts, texts) for label, found, texts in figures if texts}


def _missed(recalls: Mapping[Label, tuple[float, float]]) -> list[Label]:
    missed = [label for label, (recall, texts) in recalls.items() if recall < 0.5 and texts >= FEWEST_TO_MISS]
    return sorted(missed, key=recalls.__getitem__)


def on_missed(recalls: Mapping[Label, tuple[float, float]]) -> str | None:
    """Names the labels of which less than half is found, given each one's recall and number of texts."""
    if not (missed := _missed(recalls)):
        return None
    named = ", ".join(f"{quoted(label, 40)} ({recalls[label][0]:.0%} found)" for label in missed[:5])
    return f"Mostly missed: {named}{f' and {len(missed) - 5:,} more' if len(missed) > 5 else ''}."


def on_ranking(ranking: Ranking) -> str:
    name = quoted(ranking.label, 40)
    if ranking.average_precision is None or ranking.roc_auc is None:
        return f"{name} cannot be ranked: {'all' if ranking.average_precision else 'no'} documents have it."
    return f"Ranked by {name}: average precision {ranking.average_precision:.3f}, ROC AUC {ranking.roc_auc:.3f}"


def on_unfamiliar(familiarity: float) -> str:
    return (
        f"The text is unlike the training text (the model knows {familiarity:.0%} of it), so the probability is lower."
    )


def summarise(state: State) -> dict[str, Any]:
    return {
        "documents": state.counts.documents,
        "labels": list(state.labels),
        "features": len(state.scorer.hashes),
        "kind": state.kind.value,
        "settings": asdict(state.settings),
        "estimated_accuracy": state.recipe.estimated_accuracy,
        "baseline_accuracy": None if state.kind.is_imported else _baseline(state),
        "estimated_coverage": coverage_at(state, 0.95),
        "estimated_recall": {label: recall for label, (recall, _) in _recalls(state).items()},
        "blend": [asdict(part) for part in state.recipe.parts],
    }


def on_learned(evaluation: Evaluation) -> str | None:
    """A warning, where a test has texts that the model was trained on."""
    learned, new = evaluation.already_learned, evaluation.documents - evaluation.already_learned
    if evaluation.new_accuracy is None:
        return f"The model has learned all {learned:,} of these texts, so this says nothing about new ones."
    on_new = f"On the {new:,} new ones, {evaluation.new_accuracy:.2%} are right."
    return f"The model has learned {learned:,} of these texts. {on_new}" if learned else None
