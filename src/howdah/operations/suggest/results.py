"""What `suggest` gives, and the sheet that it is saved as."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from howdah import arrow
from howdah.corpus.layout.suggestions import COLUMNS
from howdah.corpus.read import read
from howdah.corpus.writers.tables import SHEET_SUFFIXES, Writing, checked_suffix, table_writer
from howdah.documents.batch import Label
from howdah.documents.corpus import Request
from howdah.errors import HowdahError
from howdah.output import PathLike


@dataclass(frozen=True)
class Suggestion:
    id: Any
    text: str
    suggested: Label | None  # None where there is no model yet, or it knows no word of the text
    probability: float | None
    fields: dict[str, str] = field(default_factory=dict)


class Suggestions(list[Suggestion]):
    """The most useful come first."""

    labelled = 0  # how many rows have a label already

    def rows(self) -> Iterator[dict[str, Any]]:
        """The objects that `howdah suggest --json` prints."""
        return ({name: value for name, value in vars(own).items() if value != {}} for own in self)

    def save(self, path: PathLike) -> None:
        """Writes a sheet with an empty column `label`: .xlsx, .csv, .tsv, .jsonl or .parquet."""
        ids, texts = [own.id for own in self], [own.text for own in self]
        columns = [
            arrow.array(ids if len(set(map(type, ids))) == 1 else list(map(str, ids))),
            arrow.array(texts, pa.string()),
            pa.nulls(len(self), pa.string()),
            arrow.array([own.suggested for own in self]),
            arrow.array([own.probability and round(own.probability, 4) for own in self], pa.float64()),
        ]
        columns[3] = columns[3].cast(pa.string()) if columns[3].type == pa.null() else columns[3]
        names = self[0].fields if self else ()
        fields = {name: arrow.array([own.fields[name] for own in self], pa.string()) for name in names}
        check_sheet_path(path)
        with table_writer(path, Writing(for_excel=True), SHEET_SUFFIXES) as writer:
            writer.write(pa.table(dict(zip(COLUMNS, columns, strict=True)) | fields))


def check_sheet_path(path: PathLike) -> None:
    """A file that is there already may hold hours of someone's work."""
    checked_suffix(path, SHEET_SUFFIXES)
    if os.path.isfile(path) and os.path.getsize(path) and not _is_blank_sheet(path):
        raise HowdahError(f"{path} may have labels in it, which a new sheet would overwrite. Choose another name.")


def _is_blank_sheet(path: PathLike) -> bool:
    try:
        return all(
            batch.suggested is not None
            and batch.labels.null_count == len(batch)
            and set(batch.others.column_names) <= set(COLUMNS)
            for batch in read(path).batches(Request(labels_optional=True, other_columns=True))
        )
    except HowdahError:
        return False
