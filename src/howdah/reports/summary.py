"""A model in a few sentences, or as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.errors import listed, quoted
from howdah.fields import MAIL_FIELDS
from howdah.learning.channels import CHANNELS
from howdah.learning.channels.fields.kinds import VIEWS
from howdah.learning.channels.fields.leaks import leaks
from howdah.learning.channels.sparse.formulas import by_formula

USUAL_PRECISION = 0.95
MOST_SLIPS = 3  # more labels with a single document are a long tail
FEWEST_TO_MISS = 5  # texts of a label, below which a low recall may be chance


def describe(state: State) -> Iterator[str]:
    """What a model holds, and what to expect of it."""
    origin = f"{state.counts.documents:,} documents"
    if state.kind.is_imported:
        origin = "Mahout: without counts, it cannot be updated"
    yield f"{len(state.labels):,} labels and {len(state.scorer.words.hashes):,} features, from {origin}."
    yield from _on_lone_labels(state)
    if columns := state.remembered.columns:
        label = f", and the label from {listed(columns.labels)}" if columns.labels else ""
        yield f"In a table, it takes the text from {listed(columns.texts)}{label}."
    if state.remembered.mail == "raw":
        yield "It reads mail as it is written, with its headers."
    if state.remembered.mail == "decoded":
        yield "It reads any file that starts with headers as mail."
    yield from filter(
        None, (own.describe(state.features, name in state.scorer.channels) for name, own in CHANNELS.items())
    )
    yield from _on_fields(state)
    if state.given.refine:
        yield "It is refined by a linear SVM."
    if state.kind.is_compact:
        yield "It is compact: it predicts and explains, but keeps no words and cannot be updated."
    if state.estimated_loss is not None:
        points = f"about {100 * state.estimated_loss:.1f}" if state.estimated_loss else "less than 0.1"
        yield f"Beside the full model, it should lose {points} points of accuracy."
    if not state.is_calibrated:
        yield "Its probabilities are not calibrated. `howdah tune` does that from labelled rows."
    elif state.kind.is_compact and state.estimates.why_none:
        yield "It cannot tell how much accuracy it has lost. `howdah tune` measures that on rows that are new to it."
    else:
        yield from _expectations(state)


def _on_lone_labels(state: State) -> Iterator[str]:
    """Among labels that mostly have many documents, one with a single document may be mistyped."""
    sizes = state.counts.label_documents.tolist()
    lone = [label for label, size in zip(state.labels, sizes, strict=True) if size == 1]
    if 0 < len(lone) <= MOST_SLIPS and sorted(sizes)[len(sizes) // 2] >= FEWEST_TO_MISS:
        yield f"Only one document has {'each of ' * (len(lone) > 1)}{listed(lone)}, which may be a typing slip."


def _kinds(state: State) -> dict[str, str | None]:
    """A compact model has no sums to tell by, but its terms are named after their views."""
    used = {term.split("/")[1] for term in state.tuning.coefficients if term.startswith("fields/")}
    kinds: dict[str, str | None] = {}
    for number, field in enumerate(state.features.fields):
        views = {view for view in "cwpnfd" if f"{number}{view}" in used}
        kinds[field.name] = field.kind or next((kind for kind, own in VIEWS.items() if set(own) == views), None)
    return kinds


def _on_fields(state: State) -> Iterator[str]:
    if state.features.fields == MAIL_FIELDS:
        yield "It learns from a mail's subject, sender, links and attachments too."
    elif state.features.fields:
        named = (f"{quoted(name)} ({kind or 'always empty'})" for name, kind in _kinds(state).items())
        yield f"It learns from these fields too: {', '.join(named)}."
        for number, share in leaks(state.counts.fields, len(state.features.fields)) if state.counts.fields else ():
            name = state.features.fields[number].name
            yield (
                f"The field {quoted(name)} alone gives {min(share, 0.99):.0%} of the labels. "
                "If it is filled in only once the label is known, that is a leak: train without it."
            )


def _expectations(state: State) -> Iterator[str]:
    estimates, given = state.estimates, state.given
    if estimates.accuracy is None and estimates.rough_range:
        low, high = estimates.rough_range
        yield f"Its accuracy is probably from {low:.0%} to {high:.0%}. More labelled rows would show it more closely."
        return
    if estimates.accuracy is None:
        yield f"There is no telling what accuracy to expect: {estimates.why_none}"
        return
    what = "of first labels right" if given.multi_label else "right"
    where = "on texts that are new" if estimates.has_many_repeats else "on text like this"
    where = "where all labels are equally common" if given.balance else where
    how = "left out in turn" if state.kind.can_leave_out else "taken as new to it"
    source = f"{round(state.tuning.evidence.new_texts):,} texts {how}"
    if estimates.goes_by_pool:
        where, source = "on text like the unlabelled rows", "its probabilities on those"
    yield f"Expect about {min(estimates.accuracy, 0.99):.0%} {what} {where} (from {source})."
    if estimates.repeat_accuracy is not None:
        yield (
            f"{estimates.repeat_share:.0%} of the documents have a copy or a near-copy. "
            f"On such repeats, expect about {min(estimates.repeat_accuracy, 0.99):.0%} {what}."
        )
    if not state.kind.is_imported:
        yield f"Always answering the commonest label would give {_baseline(state):.0%}."
    yield from _on_precision(state)
    recalls = _recalls(state)
    if missed := on_missed(recalls):
        sizes = dict(zip(state.labels, state.counts.label_documents.tolist(), strict=True))
        is_rare = any(2 * sizes[label] < max(sizes.values()) for label in _missed(recalls))
        may_balance = is_rare and not given.balance and not given.multi_label
        yield missed + " --balance finds more of a rare label." * may_balance


def _coverage(state: State) -> float | None:
    return None if state.given.multi_label else state.estimates.coverage(USUAL_PRECISION)


def _on_precision(state: State) -> Iterator[str]:
    if (coverage := _coverage(state)) is None:
        return
    if state.tuning.evidence.answers.lowest_threshold(USUAL_PRECISION) is None:
        yield f"No threshold was shown to be {USUAL_PRECISION:.0%} right."
    else:
        which = " of the new texts" if state.estimates.has_many_repeats else ""
        yield f"With --precision {USUAL_PRECISION}, about {coverage:.0%}{which} would get an answer."


def describe_scoring(state: State) -> str:
    """What tuning chose."""
    if state.settings.algorithm != "auto":
        return f"Scoring: {state.settings.formula} at alpha {state.settings.alpha:g}."
    sizes = {formula: sum(own) / formula.unit for formula, own in by_formula(state.tuning.coefficients).items()}
    leaders = sorted(sizes, key=lambda formula: -sizes[formula])[:2]
    names = [f"{own.algorithm} at alpha {own.alpha:g} ({sizes[own] / sum(sizes.values()):.0%})" for own in leaders]
    return f"Scoring: a blend, led by {' and '.join(names)}."


def _baseline(state: State) -> float:
    if state.given.balance:
        return 1 / len(state.labels)
    if state.estimates.goes_by_pool and (expected := state.tuning.evidence.label_texts).any():
        return float(expected.max() / state.tuning.evidence.new_texts)
    return int(state.counts.label_documents.max()) / state.counts.documents


def _recalls(state: State) -> dict[Label, tuple[float, float]]:
    """The recall of each label that had a text left out, and the number of those."""
    evidence = state.tuning.evidence
    if state.estimates.why_none:
        return {}
    figures = zip(state.labels, evidence.label_found.tolist(), evidence.label_texts.tolist(), strict=True)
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


def summarise(state: State) -> dict[str, Any]:
    return {
        "documents": state.counts.documents,
        "labels": list(state.labels),
        "features": len(state.scorer.words.hashes),
        "kind": state.kind.value,
        "settings": asdict(state.settings),
        "fields": _kinds(state),
        "estimated_accuracy": state.estimates.accuracy,
        "repeat_share": state.estimates.repeat_share,
        "estimated_repeat_accuracy": state.estimates.repeat_accuracy,
        "estimated_loss": state.estimated_loss,
        "baseline_accuracy": None if state.kind.is_imported else _baseline(state),
        "estimated_coverage": _coverage(state),
        "estimated_recall": {label: recall for label, (recall, _) in _recalls(state).items()},
        "blend": [own._asdict() | {"shares": shares} for own, shares in by_formula(state.tuning.coefficients).items()],
    }
