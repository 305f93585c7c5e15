"""The parts of a workbook, which is a zip file, and how they refer to each other (ECMA-376, part 2)."""

import posixpath
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from howdah.corpus.io.blocks import Block
from howdah.errors import HowdahError

CONTENT_TYPES = "[Content_Types].xml"
SUFFIXES = {
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml": ".xlsx",
    "application/vnd.ms-excel.sheet.macroEnabled.main+xml": ".xlsm",
}
CHUNK_BYTES = 1 << 21
LARGE_BYTES = 1 << 29  # a part that may grow past 2 GiB needs Zip64, which some programs cannot read


class Relation(NamedTuple):
    id: str
    kind: str  # the end of its type, which is the same in the strict and the transitional format
    part: str


class Table(NamedTuple):
    """What Excel calls one: a block with a name."""

    block: Block
    totals: Block | None


class Package:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        self._names = {own.casefold(): own for own in archive.namelist()}
        types = [own.get("ContentType", "") for own in self._parsed(CONTENT_TYPES)]
        self.suffix = next((SUFFIXES[own] for own in types if own in SUFFIXES), None)

    @classmethod
    def of(cls, stream: IO[bytes], name: str) -> "Package | None":
        """None for any other file."""
        with suppress(zipfile.BadZipFile):
            if CONTENT_TYPES in (archive := zipfile.ZipFile(stream)).namelist():
                return cls(archive, name)
        return None

    @property
    def workbook(self) -> str:
        return self.related("", "officeDocument")[0]

    def sheet(self, name: str) -> tuple[int, str]:
        """Its place among the sheets, and its part."""
        sheets = self._parsed(self.workbook).findall("{*}sheets/{*}sheet")
        place = next((place for place, own in enumerate(sheets) if own.get("name") == name), None)
        if place is None:
            raise self.unusual("the list of sheets")
        ids = {value for key, value in sheets[place].items() if key.endswith("}id")}
        return place, next(own.part for own in self._relations(self.workbook) if own.id in ids)

    def related(self, part: str, kind: str) -> list[str]:
        return [own.part for own in self._relations(part) if own.kind == kind]

    def tables(self, sheet: str) -> list[Table]:
        found = []
        for table in map(self._parsed, self.related(sheet, "table")):
            block = Block.named(table.get("ref", "A1"))
            totals = int(table.get("totalsRowCount", 0))
            found.append(Table(block, block._replace(top=block.bottom - totals + 1) if totals else None))
        return found

    def read(self, part: str) -> bytes:
        return self.archive.read(part)

    def unusual(self, what: str) -> HowdahError:
        return HowdahError(
            f"{self.name} cannot be edited, since {what} is written in an unusual way. Save it again from a "
            "spreadsheet program, or write CSV."
        )

    def write(self, file: IO[bytes], changed: Mapping[str, Iterable[bytes]]) -> None:
        # The fastest level packs a sheet four times as fast as the usual one, into about a quarter more.
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for part in self.archive.infolist():
                with copy.open(part.filename, "w", force_zip64=part.file_size > LARGE_BYTES) as target:
                    if part.filename in changed:
                        target.writelines(changed[part.filename])
                        continue
                    with self.archive.open(part) as source:
                        shutil.copyfileobj(source, target, CHUNK_BYTES)

    def _parsed(self, part: str) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.read(part))
        except ElementTree.ParseError:
            raise self.unusual(part) from None

    def _relations(self, part: str) -> list[Relation]:
        folder, name = posixpath.split(part)
        listing = self._names.get(posixpath.join(folder, "_rels", f"{name}.rels").casefold())
        relations = []
        for own in self._parsed(listing) if listing else ():
            target = posixpath.normpath(posixpath.join(folder, own.get("Target", ""))).lstrip("/").casefold()
            if found := self._names.get(target) or self._names.get(unquote(target)):
                relations.append(Relation(own.get("Id", ""), own.get("Type", "").rpartition("/")[2], found))
        return relations
