"""A model in a few sentences."""

from collections.abc import Iterator

from howdah.errors import listed, quoted
from howdah.model.model import Model

FEWEST_TEXTS_FOR_ESTIMATE = 20
AMPLE_TEXTS = 1000


def describe(model: Model) -> Iterator[str]:
    """What a model holds, what tuning chose, and what to expect of it."""
    recipe = model.recipe
    origin = (
        "Mahout: without counts, it cannot be calibrated or updated"
        if model.is_imported
        else f"{model.documents:,} documents"
    )
    yield f"{len(model.labels):,} labels and {model.features:,} features, from {origin}."
    if model.settings.algorithm == "auto":
        names = [f"{part.algorithm} at alpha {part.alpha:g} ({share:.0%})" for part, share in recipe.shares().items()]
        yield f"Scoring: a blend, led by {' and '.join(names[:2])}."
    else:
        yield f"Scoring: {model.settings.formula} at alpha {model.settings.alpha:g}."
    if columns := model.columns:
        yield f"In a table, it takes the text from {listed(columns.texts)}, and the label from {quoted(columns.label)}."
    if model.settings.refine:
        yield "Refined: a linear SVM corrects that."
    if model.is_compact:
        yield "It is compact: it predicts and explains, but keeps no words and cannot be updated."
    accuracy, texts = recipe.estimated_accuracy, recipe.texts_left_out
    if accuracy is not None and texts < FEWEST_TEXTS_FOR_ESTIMATE:
        yield "There are too few different texts to tell what accuracy to expect."
    elif accuracy is not None:
        what = "of first labels right" if model.settings.multi_label else "right"
        how = "that were held back" if model.settings.refine else "left out in turn"
        yield f"Expect about {min(accuracy, 0.99):.0%} {what} on text like this (from {texts:,} texts {how})."
    elif not model.is_compact and texts < min(model.documents / 4, AMPLE_TEXTS):
        yield f"It has outgrown the {texts:,} texts that it was tuned on. Training again may make it better."
