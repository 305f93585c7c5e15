"""An evaluation as one self-contained page."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import jinja2

from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.corpus import Corpus
from howdah.documents.with_fields import named_cells, text_of
from howdah.evaluation.confidence import THRESHOLDS
from howdah.evaluation.evaluation import Evaluation
from howdah.evaluation.mistakes import Confusion
from howdah.operations.explain import explain
from howdah.operations.inspect import strongest_terms
from howdah.output import UNKNOWN_LABEL, PathLike, printable, replacing
from howdah.reports.findings import on_comparison, on_learned, on_ranking, on_unfamiliar

MOST_LABELS_DRAWN, MOST_CELLS_WITH_EXAMPLES = 200, 600


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("howdah.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        name=lambda label: UNKNOWN_LABEL if label is None else printable(label),
        prose=lambda text: "\n".join(map(printable, text.replace("\r", "").replace("\t", " ").split("\n"))),
        on_unfamiliar=on_unfamiliar,
        on_ranking=on_ranking,
        percent="{:.1%}".format,
        number="{:,}".format,
    )
    return environment.get_template(name)


def write_report(state: State, evaluation: Evaluation, corpus: Corpus, path: PathLike) -> None:
    labels = _labels_to_draw(evaluation)
    confidence = evaluation.confidence
    places: dict[Label | None, int] = {label: place for place, label in enumerate([*labels, None])}
    totals = {label: figures.documents for label, figures in evaluation.per_label.items()}
    confusions = [
        {
            "truth": truth,
            "answer": answer,
            "count": count,
            "examples": list(_examples(state, evaluation, (truth, answer))),
        }
        for truth, answer, count in evaluation.worst_confusions(MOST_CELLS_WITH_EXAMPLES)
    ]
    numbers = {(confusion["truth"], confusion["answer"]): number for number, confusion in enumerate(confusions)}
    cells = [
        {"row": places[truth], "column": places[answer], "truth": truth, "answer": answer, "count": count}
        | {"share": count / totals[truth], "number": numbers.get((truth, answer))}
        for (truth, answer), count in evaluation.pairs.items()
        if truth in places and answer in places
    ]
    page = template("report.html").render(
        state=state,
        tested_on=corpus.short_name,
        evaluation=evaluation,
        warning=on_learned(evaluation),
        comparison=list(on_comparison(evaluation.against)) if evaluation.against else [],
        labels=labels,
        cells=sorted(cells, key=lambda cell: (cell["row"], cell["column"])),
        confusions=confusions,
        strongest=strongest_terms(state, 8),
        curve=[band for step in range(100) if (band := confidence.between(step / 100)).documents],
        marks=[band for band in map(confidence.between, THRESHOLDS) if band.documents],
    )
    with replacing(path) as file:
        file.write(page.encode())


def _labels_to_draw(evaluation: Evaluation) -> list[Label]:
    mistakes: Counter[Label | None] = Counter()
    for truth, answer, count in evaluation.worst_confusions(len(evaluation.pairs)):
        mistakes.update({truth: count, answer: count})
    worst = set(sorted(evaluation.labels, key=lambda label: -mistakes[label])[:MOST_LABELS_DRAWN])
    return [label for label in evaluation.labels if label in worst]


def _examples(state: State, evaluation: Evaluation, confusion: Confusion) -> Iterator[dict[str, Any]]:
    truth, answer = confusion
    for mistake in evaluation.mistakes.get(confusion, []) if evaluation.mistakes else []:
        pieces: Any = [(text_of(mistake.text), 0)]
        if answer is not None and truth in evaluation.model_labels:
            pieces = explain(state, mistake.text, answer, truth).pieces()
        yield {**mistake._asdict(), "pieces": pieces, "fields": named_cells(mistake.text, state.features.fields)}
