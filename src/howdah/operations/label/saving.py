"""The output: a sheet like those of `suggest`, with a row for each text that was labelled or skipped."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from howdah import arrow
from howdah.corpus.layout.label_lists import USUAL_SEPARATORS, ListStyle, is_bracketed
from howdah.corpus.layout.suggestions import COLUMNS, check_fit_the_sheet
from howdah.corpus.read import read
from howdah.corpus.writers.delimited import csv_lines
from howdah.documents.corpus import Request
from howdah.documents.usual_names import simplified
from howdah.documents.with_fields import named_cells, text_of
from howdah.errors import HowdahError
from howdah.fields import Fields, fields_named
from howdah.machine import sync_folder
from howdah.operations.label.rows import Key, Labels, keys_of, labels_of
from howdah.output import PathLike, check_writable, replacing, sole_owner
from howdah.settings import Settings

SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Record:
    id: Any
    text: str  # with any fields
    labels: Labels | None  # None for a text that was skipped


@dataclass
class Sheet:
    """It is written whole each time, so that no kill and no full disk can leave half a row."""

    path: Path
    multi_label: bool
    fields: Fields
    records: dict[Key, Record] = field(default_factory=dict)  # in the order in which they were first answered
    _lines: dict[Key, bytes] = field(default_factory=dict)
    _stamp: tuple[int, int] | None = None

    def load(self) -> None:
        self._stamp = self._stamp_now()
        if not self._stamp or not self._stamp[0]:
            return
        corpus = read(self.path, similar_labels="keep", label_separator=None if self.multi_label else "none")
        request = Request(multi_label=self.multi_label, labels_optional=True, other_columns=True, fields=self.fields)
        for batch in corpus.batches(request):
            if batch.suggested is None or not set(map(simplified, batch.others.column_names)) <= set(
                map(simplified, self._names)
            ):
                raise self._not_ours()
            records = map(Record, batch.ids.to_pylist(), batch.texts.to_pylist(), labels_of(batch))
            self.records |= zip(keys_of(batch.texts).tolist(), records, strict=True)
        if not self.records and self.path.read_bytes() != self._header:
            raise self._not_ours()
        labels = (label for record in self.records.values() for label in record.labels or ())
        if not self.multi_label and any(map(_is_a_list, labels)):
            raise HowdahError(f"Some texts in {self.path} have several labels, or none. Go on with --multi-label.")
        self._lines = dict(zip(self.records, self._encoded(self.records.values()), strict=True))

    def change(self, changes: dict[Key, Record | None]) -> None:
        """None takes a row out. Nothing changes here unless it is on the disk."""
        if self._stamp_now() != self._stamp:
            raise HowdahError(f"Another program has changed {self.path}. Stop `howdah label`, and start it again.")
        kept = {key: record for key, record in changes.items() if record}
        records = self.records | kept
        lines = self._lines | dict(zip(kept, self._encoded(kept.values()), strict=True))
        for key in changes.keys() - kept.keys():
            records.pop(key, None)
            lines.pop(key, None)
        with replacing(self.path) as file:
            file.write(self._header + b"".join(lines.values()))
        self.records, self._lines, self._stamp = records, lines, self._stamp_now()
        sync_folder(os.path.dirname(os.path.realpath(self.path)))

    def _not_ours(self) -> HowdahError:
        return HowdahError(f"{self.path} is no file that `howdah label` wrote with these fields. Choose another -o.")

    def _stamp_now(self) -> tuple[int, int] | None:
        return ((status := self.path.stat()).st_size, status.st_mtime_ns) if self.path.exists() else None

    @property
    def _names(self) -> list[str]:
        return [*COLUMNS, *(field.name for field in self.fields)]

    @property
    def _separator(self) -> str:
        return SEPARATORS[self.path.suffix.lower()]

    @cached_property
    def _header(self) -> bytes:
        return codecs.BOM_UTF8 + b"".join(self._as_lines([[name] for name in self._names]))

    def _encoded(self, records: Iterable[Record]) -> list[bytes]:
        rows = [
            (str(own.id), text_of(own.text), self._cell(own), None, None, *named_cells(own.text, self.fields).values())
            for own in records
        ]
        return self._as_lines(zip(*rows, strict=True)) if rows else []

    def _as_lines(self, columns: Iterable[Sequence[str | None]]) -> list[bytes]:
        arrays = [arrow.array(list(column), pa.large_string()) for column in columns]
        lines, _ = csv_lines(pa.table(arrays, self._names), self._separator, exact=False)
        return list(lines.cast(pa.large_binary()).to_pylist())

    def _cell(self, record: Record) -> str | None:
        if record.labels is None or not self.multi_label:
            return record.labels[0] if record.labels else None
        is_plain = all(not set(label) & set(USUAL_SEPARATORS) and not is_bracketed(label) for label in record.labels)
        # A list is in JSON, which no single label looks like.
        return record.labels[0] if is_plain and len(record.labels) == 1 else ListStyle(None).cell(record.labels) or "[]"


def _is_a_list(cell: str) -> bool:
    return cell == "[]" or (cell.startswith('["') and is_bracketed(cell))


@contextmanager
def opened_sheet(path: PathLike, settings: Settings) -> Iterator[Sheet]:
    """No other process can open it meanwhile."""
    check_writable(path)
    check_fit_the_sheet(settings.fields)
    if Path(path).suffix.lower() not in SEPARATORS:
        raise HowdahError(f"The labels are saved as CSV. End the name {path} with .csv or .tsv.")
    target = Path(os.path.realpath(path))
    refusal = f"Another `howdah label` is writing to {path}. Go on in its page, or stop it first."
    with sole_owner(target.with_name(f".{target.name}.lock"), refusal):
        (sheet := Sheet(Path(path), settings.multi_label, fields_named(settings.fields))).load()
        yield sheet
