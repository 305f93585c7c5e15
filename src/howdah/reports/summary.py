"""A model in a few sentences, or as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from howdah.core.state import State
from howdah.errors import listed
from howdah.evaluation.evaluation import Evaluation

FEWEST_TEXTS_FOR_ESTIMATE = 20


def describe(state: State) -> Iterator[str]:
    """What a model holds, what tuning chose, and what to expect of it."""
    recipe = state.recipe
    origin = (
        "Mahout: without counts, it cannot be calibrated or updated"
        if state.kind.is_imported
        else f"{state.counts.documents:,} documents"
    )
    yield f"{len(state.labels):,} labels and {len(state.scorer.hashes):,} features, from {origin}."
    if state.settings.algorithm == "auto":
        names = [f"{part.algorithm} at alpha {part.alpha:g} ({share:.0%})" for part, share in recipe.shares().items()]
        yield f"Scoring: a blend, led by {' and '.join(names[:2])}."
    else:
        yield f"Scoring: {state.settings.formula} at alpha {state.settings.alpha:g}."
    if columns := state.columns:
        label = f", and the label from {listed(columns.labels)}" if columns.labels else ""
        yield f"In a table, it takes the text from {listed(columns.texts)}{label}."
    if state.settings.refine:
        yield "Refined: a linear SVM corrects that."
    if state.kind.is_compact:
        yield "It is compact: it predicts and explains, but keeps no words and cannot be updated."
    accuracy, texts = recipe.estimated_accuracy, recipe.texts_left_out
    if accuracy is not None and texts < FEWEST_TEXTS_FOR_ESTIMATE:
        yield "There are too few different texts to tell what accuracy to expect."
    elif accuracy is not None:
        what = "of first labels right" if state.settings.multi_label else "right"
        how = "that were held back" if state.settings.refine else "left out in turn"
        yield f"Expect about {min(accuracy, 0.99):.0%} {what} on text like this (from {texts:,} texts {how})."


def summarise(state: State) -> dict[str, Any]:
    return {
        "documents": state.counts.documents,
        "labels": list(state.labels),
        "features": len(state.scorer.hashes),
        "kind": state.kind.value,
        "settings": asdict(state.settings),
        "estimated_accuracy": state.recipe.estimated_accuracy,
        "blend": [asdict(part) for part in state.recipe.parts],
    }


def on_learned(evaluation: Evaluation) -> str | None:
    """A warning, where a test has texts that the model was trained on."""
    learned, new = evaluation.already_learned, evaluation.documents - evaluation.already_learned
    if evaluation.new_accuracy is None:
        return f"The model has learned all {learned:,} of these texts, so this says nothing about new ones."
    on_new = f"On the {new:,} new ones, {evaluation.new_accuracy:.2%} are right."
    return f"The model has learned {learned:,} of these texts. {on_new}" if learned else None
