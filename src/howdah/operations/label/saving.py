"""The output: a sheet like those of `suggest`, with a row for each text that was labelled or skipped."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from howdah import arrow
from howdah.corpus.layout.label_lists import USUAL_SEPARATORS, ListStyle, is_bracketed
from howdah.corpus.layout.suggestions import COLUMNS
from howdah.corpus.layout.usual_names import simplified
from howdah.corpus.read import read
from howdah.corpus.writers.delimited import csv_lines
from howdah.documents.corpus import Request
from howdah.errors import HowdahError
from howdah.operations.label.rows import Key, Labels, keys_of, labels_of
from howdah.output import PathLike, check_writable, replacing, sole_owner, sync_folder

SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Record:
    id: Any
    text: str
    labels: Labels | None  # None for a text that was skipped


@dataclass
class Sheet:
    """It is written whole each time, so that no kill and no full disk can leave half a row."""

    path: Path
    multi_label: bool
    records: dict[Key, Record] = field(default_factory=dict)  # in the order in which they were first answered
    _lines: dict[Key, bytes] = field(default_factory=dict)
    _stamp: tuple[int, int] | None = None

    def load(self) -> None:
        self._stamp = self._stamp_now()
        if not self._stamp or not self._stamp[0]:
            return
        corpus = read(self.path, similar_labels="keep", label_separator=None if self.multi_label else "none")
        for batch in corpus.batches(Request(multi_label=self.multi_label, labels_optional=True, other_columns=True)):
            if batch.suggested is None or not set(map(simplified, batch.others.column_names)) <= set(COLUMNS):
                raise self._not_ours()
            records = map(Record, batch.ids.to_pylist(), batch.texts.to_pylist(), labels_of(batch))
            self.records |= zip(keys_of(batch.texts).tolist(), records, strict=True)
        if not self.records and self.path.read_bytes() != self._header:
            raise self._not_ours()
        self._lines = dict(zip(self.records, self._encoded(self.records.values()), strict=True))

    def change(self, changes: dict[Key, Record | None]) -> None:
        """None takes a row out. Nothing changes here unless it is on the disk."""
        if self._stamp_now() != self._stamp:
            raise HowdahError(f"Another program has changed {self.path}. Stop `howdah label`, and start it again.")
        kept = {key: record for key, record in changes.items() if record}
        records, lines = self.records | kept, self._lines | dict(zip(kept, self._encoded(kept.values()), strict=True))
        for key in changes.keys() - kept.keys():
            records.pop(key, None)
            lines.pop(key, None)
        with replacing(self.path) as file:
            file.write(self._header + b"".join(lines.values()))
        self.records, self._lines, self._stamp = records, lines, self._stamp_now()
        sync_folder(self.path)

    def _not_ours(self) -> HowdahError:
        return HowdahError(
            f"{self.path} is no file that `howdah label` wrote, and would be overwritten. Choose another -o."
        )

    def _stamp_now(self) -> tuple[int, int] | None:
        return ((status := self.path.stat()).st_size, status.st_mtime_ns) if self.path.exists() else None

    @property
    def _separator(self) -> str:
        return SEPARATORS[self.path.suffix.lower()]

    @property
    def _header(self) -> bytes:
        return codecs.BOM_UTF8 + self._separator.join(COLUMNS).encode() + b"\r\n"

    def _encoded(self, records: Iterable[Record]) -> Iterator[bytes]:
        if not (records := list(records)):
            return
        cells = [[str(own.id) for own in records], [own.text for own in records], list(map(self._cell, records))]
        columns = [arrow.array(own, pa.large_string()) for own in (*cells, *[[None] * len(records)] * 2)]
        lines, _ = csv_lines(pa.table(columns, list(COLUMNS)), self._separator, exact=False)
        yield from lines.cast(pa.large_binary()).to_pylist()

    def _cell(self, record: Record) -> str | None:
        if record.labels is None or not self.multi_label:
            return record.labels[0] if record.labels else None
        is_plain = not any(set(label) & set(USUAL_SEPARATORS) or is_bracketed(label) for label in record.labels)
        return ListStyle("|" if is_plain else None).cell(record.labels) or "[]"


@contextmanager
def opened_sheet(path: PathLike, multi_label: bool) -> Iterator[Sheet]:
    """No other process can open it meanwhile."""
    check_writable(path)
    if Path(path).suffix.lower() not in SEPARATORS:
        raise HowdahError(f"The labels are saved as CSV. End the name {path} with .csv or .tsv.")
    target = Path(os.path.realpath(path))
    refusal = f"Another `howdah label` is writing to {path}. Go on in its page, or stop it first."
    with sole_owner(target.with_name(f".{target.name}.lock"), refusal):
        (sheet := Sheet(Path(path), multi_label)).load()
        yield sheet
