"""The input with its labels filled in: the person's own, and the model's for the other rows."""

from copy import copy
from pathlib import Path

import pyarrow as pa

from howdah import arrow
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.corpus.layout.label_lists import ListStyle
from howdah.corpus.read import Files
from howdah.corpus.writers.tables import Writing
from howdah.documents.batch import Batch
from howdah.operations.fill import fill_copy, fill_in
from howdah.operations.label.rows import keys_of
from howdah.operations.label.session import Session

SHEETS = {".csv": ".csv", ".tsv": ".tsv", ".xlsx": ".xlsx", ".xlsm": ".xlsm", ".xls": ".xlsx", ".ods": ".xlsx"}
OTHER_TABLES = (".jsonl", ".parquet")


def write_filled(session: Session, model: State, folder: Path) -> Path:
    """A spreadsheet comes back as it was. Any other input becomes a table with all its columns."""
    threads = session.learner.threads
    records, original = session.records, session.rows.labelled
    changed = {key: own.labels for key, own in records.items() if own.labels not in (None, original.get(key))}

    def given(batch: Batch, style: ListStyle) -> pa.Array:
        labels = map(changed.get, keys_of(batch.texts).tolist())
        return arrow.array([None if own is None else style.cell(own) or "[]" for own in labels], pa.large_string())

    corpus: Files = copy(session.corpus)  # so that it has a tally of its own
    first = corpus.files[0]
    multi_label = session.settings.multi_label
    stem = Path(first.name).name.partition(".")[0] if corpus.is_one_table else "texts"
    is_sheet = first.suffix in SHEETS and corpus.is_one_table and not corpus.options.skip_bad
    if is_sheet and len(corpus.options.label_columns) < 2:
        path = folder / f"{stem}-filled{SHEETS[first.suffix]}"
        fill_in(model, corpus, path, Wanted(), Writing(), threads, given, multi_label)
    else:
        path = folder / f"{stem}-filled{first.suffix if first.suffix in OTHER_TABLES else '.csv'}"
        fill_copy(model, corpus, path, threads, given, multi_label)
    return path
