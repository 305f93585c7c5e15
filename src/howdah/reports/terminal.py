"""Evaluations, explanations and audits for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from howdah.evaluation.comparison import Comparison
from howdah.evaluation.evaluation import Evaluation, Figures
from howdah.evaluation.multi_label import MultiLabelEvaluation
from howdah.evaluation.ranking import Ranking
from howdah.operations.audit.results import Audit
from howdah.operations.explain import Explanation
from howdah.output import UNKNOWN_LABEL, printable
from howdah.reports.findings import on_comparison, on_learned, on_ranking, on_threshold, on_unfamiliar
from howdah.reports.summary import on_missed

FOR, AGAINST = "green", "red"
MOST_MATRIX_LABELS = 30
CONFUSIONS_SHOWN = 20
WORSE_LABELS_SHOWN = 10


def report(evaluation: Evaluation, width: int) -> Iterator[RenderableType]:
    yield from _figures(evaluation, width)
    if sentence := on_threshold(evaluation):
        yield plain(sentence)
    if evaluation.ranking:
        yield from _ranking(evaluation.ranking)
    recalls = {label: (own.recall, own.documents) for label, own in evaluation.per_label.items()}
    if missed := on_missed(recalls):
        yield plain(missed)
    if warning := on_learned(evaluation):
        yield Text(warning, "bold")
    if evaluation.against:
        yield from _comparison(evaluation.against)


def _comparison(comparison: Comparison) -> Iterator[RenderableType]:
    verdict, *details = on_comparison(comparison)
    yield ""
    yield plain(verdict, "bold")
    yield from map(plain, details)
    worse = comparison.worse_labels
    rows = table("Labels that got worse", "found now", "before", "documents", numeric=range(1, 4))
    for own in worse[:WORSE_LABELS_SHOWN]:
        rows.add_row(plain(own.label), f"{own.recall:.1%}", f"{own.old_recall:.1%}", f"{own.documents:,}")
    if len(worse) > WORSE_LABELS_SHOWN:
        rows.add_row(f"({len(worse) - WORSE_LABELS_SHOWN:,} more)", style="dim")
    if comparison.documents:
        yield rows if worse else "No label got worse."


def _figures(evaluation: Evaluation, width: int) -> Iterator[RenderableType]:
    yield _label_table(evaluation)
    yield ""
    if isinstance(evaluation, MultiLabelEvaluation):
        precisions = ", ".join(f"at {k} {value:.2%}" for k, value in evaluation.precision_at.items())
        yield Text(f"Micro F1 {evaluation.micro_f1:.2%}, macro F1 {evaluation.macro_f1:.2%}", "bold")
        yield f"Precision {precisions} ({evaluation.documents:,} documents, {evaluation.unknown:,} unknown)"
        yield f"Calibration error of the first label {evaluation.calibration_error:.1%}"
        return
    yield _matrix(evaluation, width) or _worst_confusions(evaluation)
    yield ""
    yield _coverage_table(evaluation)
    yield ""
    yield Text.assemble(
        (f"Accuracy {'on learned texts ' * (evaluation.new_accuracy is None)}{evaluation.accuracy:.2%}", "bold"),
        f" ({evaluation.correct:,} of {evaluation.documents:,} right, {evaluation.unknown:,} unknown)",
        f"; always answering the commonest label gives {evaluation.baseline_accuracy:.2%}",
        f"\nKappa {evaluation.kappa:.3f}, calibration error {evaluation.calibration_error:.1%}",
    )


def plain(value: object, style: str = "") -> Text:
    """Users' text, in which neither markup nor escape codes act."""
    return Text(UNKNOWN_LABEL if value is None else printable(value), style)


def table(*headings: str, numeric: range = range(0)) -> Table:
    result = Table(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        result.add_column(heading, justify="right" if index in numeric else "left", overflow="fold")
    return result


def _label_table(evaluation: Evaluation) -> Table:
    def cells(figures: Figures) -> list[str]:
        return [f"{figures.precision:.1%}", f"{figures.recall:.1%}", f"{figures.f1:.1%}", f"{figures.documents:,}"]

    result = table("label", "precision", "recall", "F1", "documents", numeric=range(1, 5))
    known = set(evaluation.model_labels)
    for label, figures in evaluation.per_label.items():
        result.add_row(plain(label) + ("" if label in known else " (not in the model)"), *cells(figures))
    result.add_row("mean of labels (macro)", *cells(evaluation.macro), style="bold")
    result.add_row("all documents (micro)", *cells(evaluation.micro), style="bold")
    return result


def _ranking(ranking: Ranking) -> Iterator[RenderableType]:
    rows = table("threshold", "precision", "recall", "false positives", numeric=range(4))
    for row in ranking.thresholds:
        rows.add_row(
            f"{row['threshold']:.2f}", f"{row['precision']:.1%}", f"{row['recall']:.1%}", f"{row['false_positives']:,}"
        )
    yield from ("", plain(on_ranking(ranking), "bold"), rows)


def _coverage_table(evaluation: Evaluation) -> Table:
    result = table("--threshold", "answered", "of those, right", numeric=range(3))
    for row in evaluation.coverage:
        result.add_row(f"{row['threshold']:.2f}", f"{row['coverage']:.1%}", f"{row['accuracy']:.1%}")
    return result


def _matrix(evaluation: Evaluation, width: int) -> Text | None:
    """None where the matrix does not fit. Labels are numbered, and each column is only as wide as it must be."""
    labels = evaluation.labels
    if len(labels) > MOST_MATRIX_LABELS:
        return None
    headings = [*map(str, range(1, len(labels) + 1)), "?"]
    rows = evaluation.confusion
    widths = [max(len(str(cell)) for cell in column) for column in zip(headings, *rows, strict=True)]
    room = width - sum(widths) - len(widths) - 4
    if room < 0:
        return None
    matrix = Text("Confusion matrix: a row for each true label, a column for each answer, ? for unknown\n")
    matrix.append("  " + "".join(f" {heading:>{size}}" for heading, size in zip(headings, widths, strict=True)), "bold")
    for index, (label, row) in enumerate(zip(labels, rows, strict=True)):
        matrix.append(f"\n{index + 1:>2}", "bold")
        for column, (count, size) in enumerate(zip(row, widths, strict=True)):
            style = "dim" if not count else "green" if column == index else "red" if count * 20 >= sum(row) else ""
            matrix.append(f" {count or '.':>{size}}", style)
        name = plain(label)
        name.truncate(max(room, 1), overflow="ellipsis")
        matrix.append("  ").append(name)
    return matrix


def _worst_confusions(evaluation: Evaluation) -> RenderableType:
    confusions = evaluation.worst_confusions(CONFUSIONS_SHOWN)
    result = table("Worst confusions: true label", "answer", "documents", numeric=range(2, 3))
    for truth, answer, count in confusions:
        result.add_row(plain(truth), plain(answer), f"{count:,}")
    return result if confusions else "No confusions."


def explanation_report(explanation: Explanation, words: int) -> Iterator[RenderableType]:
    if explanation.probability is None:
        yield f"{UNKNOWN_LABEL}: the model knows none of these words."
        return
    label, other = (
        plain(explanation.label, FOR),
        plain("the rest" if explanation.runner_up is None else explanation.runner_up, AGAINST),
    )
    chance = min(explanation.probability, 0.999)
    yield Text.assemble(
        label, f" (probability {chance:.3f}) over ", other, f", by a margin of {explanation.margin:.3g}\n"
    )
    if explanation.unfamiliar is not None:
        yield f"{on_unfamiliar(explanation.unfamiliar)}\n"
    coloured = Text()
    for piece, weight in explanation.pieces():
        style = "" if abs(weight) < 0.08 else (FOR if weight > 0 else AGAINST) + " bold reverse" * (abs(weight) > 0.5)
        coloured.append("\n".join(map(printable, piece.replace("\r", "").replace("\t", " ").split("\n"))), style)
    yield coloured + "\n"
    of_fields = {f"{name} = {cell}" for name, cell, _ in explanation.fields}
    terms = [pair for pair in explanation.words if pair[0] not in of_fields]
    strongest = [pair for pair in terms[:words] if pair[1] > 0] + [pair for pair in terms[-words:] if pair[1] < 0]
    listing = table("weight", "field or word" if of_fields else "word", numeric=range(1))
    for name, cell, weight in explanation.fields if any(cell for _, cell, _ in explanation.fields) else ():
        style = "bold " + (FOR if weight > 0 else AGAINST) if weight else "dim"
        listing.add_row(f"{weight:+.3g}", plain(f"{name} = {shorten(cell, 70) or '(empty)'}"), style=style)
    for term, weight in strongest:
        listing.add_row(f"{weight:+.3g}", plain(term), style=FOR if weight > 0 else AGAINST)
    if rest := len(terms) - len(strongest):
        total = sum(weight for _, weight in terms) - sum(weight for _, weight in strongest)
        listing.add_row(f"{total:+.3g}", f"({rest:,} more)", style="dim")
    listing.add_row(f"{explanation.constant:+.3g}", "(the constant term)", style="dim")
    yield listing


def audit_report(audit: Audit, top: int) -> Iterator[RenderableType]:
    def excerpt(text: str) -> Text:
        return plain(shorten(text, 70))

    suspects = table(
        "row" if audit.has_rows else "id", "label", "suggested", "probability", "text", numeric=range(3, 4)
    )
    for suspect in audit.suspects:
        names = map(plain, (suspect.row or suspect.id, _joined(suspect.label), _joined(suspect.suggested)))
        cells = (f"{name} = {cell}" for name, cell in (suspect.fields or {}).items() if cell)
        text = Text("\n").join(map(excerpt, [suspect.text, *cells]))
        suspects.add_row(*names, f"{min(suspect.probability, 0.999):.3f}", text)
    yield suspects if audit.suspects else "No label looks wrong."
    if audit.suspects:
        yield "Read a text before you change its label. Suggestions that are taken unread make estimates too high."
    conflicts = table("the same text", "under different labels")
    for conflict in audit.conflicts[:top]:
        firsts = {
            _joined(label): id
            for id, (_, label) in reversed(list(zip(conflict.places, conflict.documents, strict=True)))
        }
        conflicts.add_row(excerpt(conflict.text), plain(", ".join(f"{label} ({id})" for label, id in firsts.items())))
    if audit.conflicts:
        yield f"\nTexts with more than one label: {len(audit.conflicts):,}"
        yield conflicts


def _joined(labels: object) -> object:
    return ("|".join(map(str, labels)) or "(none)") if isinstance(labels, list) else labels


def shorten(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"
