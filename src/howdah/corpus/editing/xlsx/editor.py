"""Keeps the edits until all are known, and then copies the workbook with them."""

from collections.abc import Iterable, Iterator
from typing import IO

from howdah import arrow
from howdah.arrays import Array
from howdah.corpus.editing.editor import Editor, Edits
from howdah.corpus.editing.placing import Places
from howdah.corpus.editing.xlsx.cells import Sheet
from howdah.corpus.editing.xlsx.markup import Element, first
from howdah.corpus.editing.xlsx.splicing import Splicer
from howdah.corpus.editing.xlsx.styles import Styles
from howdah.corpus.editing.xlsx.survey import Survey
from howdah.corpus.editing.xlsx.widening import Widening
from howdah.corpus.formats.package import Package
from howdah.corpus.io.source import Form
from howdah.documents.batch import Batch
from howdah.documents.tally import chosen
from howdah.errors import HowdahError
from howdah.parallel import map_in_threads

OUTSIDE_THE_TABLE = (
    "Howdah's columns stand outside the sheet's table or filter. Widen the table over them before you sort it, or its "
    "answers will pass for yours."
)


class WorkbookEditor(Editor):
    def __init__(self, package: Package, file: IO[bytes], form: Form, fills: bool, threads: int) -> None:
        """If it `fills`, it adds Howdah's own columns."""
        super().__init__()
        if not form.above and (fills or not form.label_columns):
            raise HowdahError(
                f"{package.name} has no header, under which Howdah could record its answers. Add a row of names, such "
                "as text and label."
            )
        self._package, self._file, self._threads = package, file, threads
        self._header_row = form.header_row
        self._text = form.text_columns[0]
        self._place, self._part = package.sheet(form.sheet or "")
        self._sheet = Sheet(package, self._part)
        self._tables = {part: package.read(part) for part in package.related(self._part, "table")}
        self._survey = Survey(self._sheet, package.tables(self._part), self._header_row, *form.label_columns)

        def room(count: int) -> range:
            if (free := self._survey.free_columns(max(form.text_columns + form.label_columns), count)) is None:
                raise HowdahError(f"{package.name} has no room for more columns.")
            return free

        places = Places.among(form.names, form.label_columns, fills, room)
        self._new_names, self._splicer = places.new_names, Splicer(places, self._header_row, self._text)

    def is_locked(self, batch: Batch) -> Array:
        return self._survey.is_locked(arrow.to_numpy(batch.rows))

    def edit(self, batch: Batch, edits: Edits) -> None:
        self._splicer.add(arrow.to_numpy(batch.rows), edits)

    def finish(self) -> None:
        package, sheet = self._package, self._sheet
        style_parts = package.related(package.workbook, "styles")
        styles = Styles(package.read(style_parts[0]) if style_parts else b"")
        splice = self._splicer.prepared(styles, self._survey, sheet.prefix)
        changed: dict[str, Iterable[bytes]] = {part: [bytes(styles)] for part in style_parts}
        head, tail = sheet.head, sheet.tail
        if self._new_names:
            last_used = self._survey.last_used_before(min(self._new_names))
            widening = Widening(self._new_names, self._header_row, self._text, last_used)
            head = widening.head(head, sheet.prefix)
            tail = widening.tail(tail)
            changed[package.workbook] = [widening.workbook(package.read(package.workbook), self._place)]
            changed |= {part: [widening.table(xml)] for part, xml in self._tables.items()}
            if widening.leaves_them_outside:
                self.tally += chosen(OUTSIDE_THE_TABLE)
        changed[self._part] = _whole(head, sheet.prefix, map_in_threads(splice, sheet.rows(), self._threads), tail)
        package.write(self._file, changed)


def _whole(head: bytes, prefix: bytes, rows: Iterable[bytes], tail: bytes) -> Iterator[bytes]:
    yield b"%b<%bsheetData>" % (head, prefix)
    yield from rows
    yield b"</%bsheetData>" % prefix
    if first(tail, "sheetCalcPr") is None:  # formulas keep their saved values, but some may count the labels
        yield bytes(Element(prefix, b"sheetCalcPr").with_values(fullCalcOnLoad=1))
    yield tail
