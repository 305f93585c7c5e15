"""What the page shows of a session, as plain values. A key is text here, since JavaScript has no 64-bit integers."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from howdah.core.scoring import answer
from howdah.documents.memory import Documents
from howdah.documents.with_fields import MARK, named_cells, text_of
from howdah.kernels.texts import Texts
from howdah.operations.audit.auditing import audit
from howdah.operations.audit.results import Suspect
from howdah.operations.explain import explain
from howdah.operations.label.rows import Key
from howdah.operations.label.saving import Record
from howdah.operations.label.session import Session

GUESSES = 9
SHOWN_CHARACTERS, LISTED_CHARACTERS = 20_000, 300
PAGE_ROWS = 50
MOST_POINTS = 200

View = dict[str, Any]


def status(session: Session) -> View:
    tally = session.corpus.tally
    view = {"stage": session.stage, "problem": session.problem, "rows": tally.documents}
    if session.stage != "ready":
        return view
    skipped = sum(record.labels is None for record in session.records.values())
    points = [point._asdict() for _, point in sorted(session.curve.items())]
    return view | {
        "input": session.corpus.short_name,
        "output": session.sheet.path.name,
        "multi_label": session.settings.multi_label,
        "labels": [{"name": name, "count": count} for name, count in session.counts.items()],
        "labelled": len(session.records) - skipped,
        "skipped": skipped,
        "texts": max(len(session.rows.keys), len(session.records)),
        "has_model": session.learned.model is not None,
        "changes": session.changes,
        "is_learning": session.is_learning,
        "curve": points[:: -(len(points) // MOST_POINTS + 1)][::-1],
    }


def card(session: Session, key: Key) -> View:
    """One text, with the model's best guesses."""
    record = session.record(key)
    model = session.learned.model
    guesses = []
    # The model has learned a text that has a label, and may not yet have forgotten one that had.
    is_new = model and not model.ledger.holds(model.ledger_keys(texts := Texts.from_strings([record.text])))[0]
    if model and is_new and (answers := answer(model, texts)).known[0]:
        for place in answers.ranking(GUESSES)[0].tolist():
            if model.labels[place] in session.names:  # it may have been renamed since
                guesses.append({"label": model.labels[place], "probability": float(answers.probabilities[0, place])})
    return _row(session, key, record, SHOWN_CHARACTERS) | {"guesses": guesses}


def explanation(session: Session, key: Key, label: str | None) -> View:
    """The words for and against a guess. The model may have moved on since it made that."""
    if (model := session.learned.model) is None:
        return {"label": None}
    text, *cells = session.record(key).text.split(MARK)
    found = explain(model, MARK.join([text[:SHOWN_CHARACTERS], *cells]), label if label in model.labels else None, None)
    fields = {name: weight for name, _, weight in found.fields}
    return {"label": found.label, "runner_up": found.runner_up, "pieces": list(found.pieces()), "fields": fields}


def unlabelled(session: Session, query: str, start: int) -> View:
    keys = list(session.rows.without(list(session.records), query))
    rows = [_row(session, key, session.record(key), LISTED_CHARACTERS, query) for key in keys[start:][:PAGE_ROWS]]
    return {"total": len(keys), "rows": rows}


def labelled(session: Session, query: str, label: str | None, start: int) -> View:
    """The likely mistakes come first, and then the newest."""
    records = session.records
    words = query.casefold().split()
    suspects = _suspects(session, records)

    def fits(record: Record) -> bool:
        text = " ".join([record.text, *(record.labels or ["skipped"])]).casefold() if words else ""
        return all(word in text for word in words) and (label is None or label in (record.labels or ()))

    keys = [key for key in dict.fromkeys([*suspects, *reversed(records)]) if fits(records[key])]
    rows = []
    for key in islice(keys, start, start + PAGE_ROWS):
        suggested = suspects[key].suggested if key in suspects else None
        rows.append(_row(session, key, records[key], LISTED_CHARACTERS, query) | {"suggested": _listed(suggested)})
    return {"total": len(keys), "rows": rows}


def _suspects(session: Session, records: dict[Key, Record]) -> dict[Key, Suspect]:
    model = session.latest_model()
    keys = [key for key, record in records.items() if record.labels is not None]
    if model is None or len({label for key in keys for label in records[key].labels or ()}) < 2:
        return {}
    corpus = Documents([records[key].text for key in keys], [records[key].labels for key in keys])
    found = audit(corpus, model.given, PAGE_ROWS, session.learner.threads, None, like=model).suspects
    return {keys[own.id]: own for own in found if own.probability > 0.5}


def _listed(labels: object) -> Sequence[object] | None:
    return labels if labels is None or isinstance(labels, list) else [labels]


def _row(session: Session, key: Key, record: Record, most: int, query: str = "") -> View:
    """A long text is shown from just before the first word that was searched for."""
    text = text_of(record.text)
    cells = named_cells(record.text, session.sheet.fields)
    found = text.lower().find(query.lower().split()[0]) if query.split() and len(text) > most else 0
    start = found - most // 4 if found > most // 2 else 0
    return {
        "key": str(key),
        "id": str(record.id),
        "text": "…" * bool(start) + text[start : start + most],
        "fields": [{"name": name, "value": cell[:LISTED_CHARACTERS]} for name, cell in cells.items() if cell],
        "is_cut": len(text) > start + most,
        "answer": session.answer_to(key),
    }
