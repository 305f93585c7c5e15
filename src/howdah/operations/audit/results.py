"""What an audit gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from howdah.corpus.writers.tables import SHEET_SUFFIXES, Writing, table_writer
from howdah.documents.batch import Label
from howdah.output import PathLike

Labels = Label | list[Label]  # a list where a document may have several


@dataclass(frozen=True)
class Suspect:
    """Where a document may have several labels, the probabilities are about the one that is most likely wrong."""

    id: Any
    label: Labels
    suggested: Labels
    probability: float  # of the suggested label
    label_probability: float
    text: str  # its start
    conflict: int | None = None  # its place in `Audit.conflicts`
    row: int | None = None  # as a spreadsheet numbers it, where the input is one CSV file or one sheet
    fields: dict[str, str] | None = None


@dataclass(frozen=True)
class Conflict:
    """One text, or its words in the same order, under several labels."""

    text: str
    documents: list[tuple[Any, Labels]]
    places: list[Any] = field(default_factory=list)  # each one's row in a sheet, or else its id


@dataclass(frozen=True)
class Audit:
    suspects: list[Suspect]  # the least probable label first
    conflicts: list[Conflict]

    @property
    def has_rows(self) -> bool:
        return any(suspect.row for suspect in self.suspects)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The objects that `howdah audit --json` prints."""
        for suspect in self.suspects:
            row = {name: value for name, value in vars(suspect).items() if name != "conflict" and value is not None}
            copies = [] if suspect.conflict is None else self.conflicts[suspect.conflict].documents
            others = [{"id": id, "label": label} for id, label in copies if label != suspect.label]
            yield {**row, "same_text_as": others[:20]} if others else row

    def save(self, path: PathLike) -> None:
        """Writes the suspects as a table: .xlsx, .csv, .tsv, .jsonl or .parquet.

        Those of a sheet have their `row`, and an empty column `accept` for `howdah.apply`.
        """
        names = "id", "label", "suggested", "probability", "label_probability", "text"
        columns = {name: [getattr(suspect, name) for suspect in self.suspects] for name in names}
        if len(set(map(type, columns["id"]))) > 1:
            columns["id"] = list(map(str, columns["id"]))
        if self.has_rows:
            columns |= {name: [round(value, 4) for value in columns[name]] for name in names[3:5]}
            columns |= {"row": [suspect.row for suspect in self.suspects], "accept": [""] * len(self.suspects)}
        for name in (self.suspects and self.suspects[0].fields) or ():
            columns[f"field {name}"] = [(suspect.fields or {})[name] for suspect in self.suspects]
        with table_writer(path, Writing(for_excel=True), SHEET_SUFFIXES) as writer:
            writer.write(pa.table(columns))
