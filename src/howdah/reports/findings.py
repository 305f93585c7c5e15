"""What a test or an explanation has found, in sentences for the terminal and for the page."""

from collections.abc import Iterator

from howdah.errors import quoted
from howdah.evaluation.comparison import Comparison
from howdah.evaluation.evaluation import Evaluation
from howdah.evaluation.multi_label import MultiLabelEvaluation
from howdah.evaluation.ranking import Ranking


def on_ranking(ranking: Ranking) -> str:
    name = quoted(ranking.label, 40)
    if ranking.average_precision is None or ranking.roc_auc is None:
        return f"{name} cannot be ranked: {'all' if ranking.average_precision else 'no'} documents have it."
    return f"Ranked by {name}: average precision {ranking.average_precision:.3f}, ROC AUC {ranking.roc_auc:.3f}"


def on_unfamiliar(familiarity: float) -> str:
    return (
        f"The text is unlike the training text (the model knows {familiarity:.0%} of it), so the probability is lower."
    )


def on_learned(evaluation: Evaluation) -> str | None:
    """A warning, where a test has texts that the model was trained on, or that were picked for its mistakes."""
    learned = evaluation.already_learned
    new = evaluation.documents - evaluation.already_learned
    if evaluation.has_picked_rows and evaluation.new_accuracy is not None:
        return "Some rows were picked for correction among Howdah's answers, so this is no fair test."
    if evaluation.new_accuracy is None:
        return f"The model has learned all {learned:,} of these texts, so this says nothing about new ones."
    on_new = f"On the {new:,} new ones, {evaluation.new_accuracy:.2%} are right."
    if evaluation.lookups.seem_learned:
        return "The model seems to have learned most of these texts, so this says little about new ones."
    return f"The model has learned {learned:,} of these texts. {on_new}" if learned else None


def on_comparison(comparison: Comparison) -> Iterator[str]:
    """The verdict comes first."""
    old = quoted(comparison.old_name, 60) if comparison.old_name else "the old model"
    if comparison.accuracy is None or comparison.old_accuracy is None:
        yield f"There is no comparing it with {old}: one of the two has learned each of these texts."
        return
    way = "better" if comparison.accuracy > comparison.old_accuracy else "worse"
    chance = "p < 0.001" if comparison.p_value < 0.001 else f"p = {comparison.p_value:.3f}"
    verdict = (
        f"It is {way} than {old}, beyond chance"
        if comparison.is_beyond_chance
        else f"Any difference from {old} may be chance"
    )
    yield f"{verdict} (McNemar's exact test, {chance})."
    yield (
        f"On the {comparison.documents:,} texts that neither has learned, this model gets {comparison.accuracy:.2%} "
        f"right, and the old one {comparison.old_accuracy:.2%}."
    )
    yield f"It alone is right on {comparison.only_new_right:,}, and the old one on {comparison.only_old_right:,}."
    if comparison.may_be_learned:
        yield "One of the two cannot tell which texts it has learned, so some of those may be counted."


def on_threshold(evaluation: Evaluation) -> str | None:
    if evaluation.threshold is None:
        return None
    start = f"From a probability of {evaluation.threshold:.3g} up,"
    if evaluation.wanted.label is not None and evaluation.wanted.is_for_one_label:
        label = evaluation.model_labels[evaluation.wanted.label]
        found = evaluation.per_label[label].recall if label in evaluation.per_label else 0
        return (
            f"{start} {found:.1%} of {quoted(label, 40)} is found, and {evaluation.precision:.1%} of those are right."
        )
    if isinstance(evaluation, MultiLabelEvaluation):
        return (
            f"{start} {evaluation.micro.recall:.1%} of the labels are found, and {evaluation.precision:.1%} are right."
        )
    answered = 1 - evaluation.unknown / evaluation.documents
    return f"{start} {answered:.1%} get an answer, and {evaluation.precision:.1%} of those are right."
