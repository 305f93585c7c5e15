"""One pass over files and folders: sends each file to its format, and gives its rows clean labels and ids."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.corpus.arranging import Arrangement, arrange
from howdah.corpus.detection import format_of
from howdah.corpus.formats import folders
from howdah.corpus.formats.table import FORMAT_OF_SUFFIX, FORMATS
from howdah.corpus.io.files import Content, File
from howdah.corpus.io.paths import Folder, Found
from howdah.corpus.io.source import Source
from howdah.corpus.io.spans import Span
from howdah.corpus.layout.remembered import PLAIN_NAMES
from howdah.corpus.layout.spelling import Speller, check_not_swapped
from howdah.corpus.layout.suggestions import for_csv_sheet, is_csv_sheet
from howdah.corpus.options import ALL_SHEETS, FormatName, ReadOptions, SimilarLabels
from howdah.corpus.reviewing import review_of
from howdah.corpus.undecodable import without_undecodable
from howdah.documents.batch import Batch
from howdah.documents.corpus import Request, Stream
from howdah.documents.tally import BROKEN, SUGGESTED, Tally, chosen, noted
from howdah.errors import HowdahError, quoted
from howdah.parallel import interleaved

ARCHIVE_SUFFIXES = (".tar", ".tgz", ".zip")
MOST_OPEN_FILES = 8


class Reader:
    def __init__(self, options: ReadOptions, request: Request, name: str, files: list[File]) -> None:
        self.options, self.request = options, request
        self.name = name
        self.several_files = len(files) > 1
        named = (FORMAT_OF_SUFFIX.get(file.suffix) for file in files)
        self.has_tables = any(FORMATS[format].has_columns for format in named if format) and options.format is None
        self.speller = Speller(options, request.known_labels)

    def again(self, similar_labels: SimilarLabels | None = None, **request: Any) -> "Reader":
        """A reader for another pass, with changes to the request."""
        other = copy(self)
        other.options = replace(self.options, similar_labels=similar_labels or self.options.similar_labels)
        other.request = replace(self.request, **request)
        other.speller = Speller(other.options, other.request.known_labels)
        return other

    def inputs(self, inputs: list[Found]) -> Stream:
        files = [found for found in inputs if isinstance(found, File)]
        yield from self._joined(files, (self.file(x) if isinstance(x, File) else self.folder(x) for x in inputs))
        self.speller.check_none_is_a_list(self.name, self.request.multi_label)

    def folder(self, folder: Folder) -> Stream:
        arrangement = arrange(folder, self.options, self.request, self.name)
        yield arrangement.tally
        if arrangement.are_documents:
            yield from self.documents(arrangement.files)
            return
        self.several_files |= len(arrangement.files) > 1
        yield from self._joined(arrangement.files, (self.file(file, arrangement) for file in arrangement.files))

    def _joined(self, files: list[File], streams: Iterator[Stream]) -> Stream:
        """Unpacking one file takes one core, so several are unpacked at once where that is allowed."""
        if self.request.in_any_order and sum(file.is_packed for file in files) > 1:
            return interleaved(streams, min(self.request.threads, MOST_OPEN_FILES))
        return chain.from_iterable(streams)

    def documents(self, files: list[File]) -> Stream:
        self.check_has_columns("folders", self.name)
        for item in folders.read(files, self.options, self.request):
            yield from [item] if isinstance(item, Tally) else self._labelled(item, self.name)

    def file(
        self, file: File, among: Arrangement | None = None, span: Span | None = None, first_row: int = 0
    ) -> Stream:
        """`among` is the folder that it was found in."""
        if self.options.format == "folders" and among is None and file.suffix not in ARCHIVE_SUFFIXES:
            yield from self.documents([file])
            return
        with file.open(self.request.threads) as content:
            source = self.source(file, content, among, span)
            name = self.format_of(source)
            if name == "archive":
                from howdah.corpus.formats.archive import members

                with members(source) as folder:
                    yield from self.folder(folder)
                return
            if source.options.inside is not None and name != "excel" and among is None:
                raise source.error("--inside is for an archive, a folder or a workbook, and this is none.")
            if self.options.categories and name != "wikipedia":
                raise source.error("--categories is for a Wikipedia dump, and this is none.")
            self.check_has_columns(name, file)
            yield from self._rows(source, name, first_row)

    def source(
        self, file: File, content: Content, among: Arrangement | None = None, span: Span | None = None
    ) -> Source:
        options, request = self.options, self.request
        if among is not None and options.inside != ALL_SHEETS:  # it has picked this file already
            options = replace(options, inside=None)
        if file.label is not None:
            request = replace(request, labelled=False)
        if self.several_files:
            request = replace(request, shares_options=True)
        source = Source(file, content, options, request, span, bool(among and among.folders_may_be_labels))
        if is_csv_sheet(source.first_bytes):
            source.options = for_csv_sheet(options)
            source.is_of_suggestions = True
        return source

    def is_sheet(self, file: File) -> bool:
        """Whether `suggest` wrote it, even if it cannot be read now."""
        with file.open() as content:
            source = self.source(file, content)
            with suppress(HowdahError):
                if (format := FORMATS.get(self.format_of(source))) and format.has_columns:
                    next((item for item in format.read(source) if isinstance(item, Batch)), None)
            return source.is_of_suggestions

    def format_of(self, source: Source) -> FormatName:
        given = source.options.format
        if given in (None, "folders", "archive") or source.file.suffix in ARCHIVE_SUFFIXES:
            return format_of(source)
        return given

    def check_has_columns(self, format: FormatName, place: File | str) -> None:
        """Flags for columns must not be passed over in silence. They may be meant for tables beside this input."""
        if self.has_tables or self.request.shares_options or (format in FORMATS and FORMATS[format].has_columns):
            return
        known = PLAIN_NAMES | (place.partitions.keys() if isinstance(place, File) else set())
        for column in self.options.columns:
            if str(column).casefold() not in known:
                raise HowdahError(
                    f"{place} is no table, so it has no column {quoted(column)}. Leave out --text-column, "
                    "--label-column and --id-column."
                )

    def _rows(self, source: Source, format: FormatName, row: int) -> Stream:
        file = source.file
        is_first = not (source.span and source.span.start)
        bytes_read = 0
        for item in FORMATS[format].read(source):
            if isinstance(item, Tally):
                row += item.skipped[BROKEN]  # so that the later rows keep their numbers
                yield item
                continue
            if file.label is not None:
                item = replace(item, labels=pa.repeat(arrow.scalar(file.label, pa.large_string()), len(item)))
            elif is_first and source.request.labelled and item.labels is not None:
                check_not_swapped(item.texts, item.labels, str(file))
            if self.request.row_ids:
                item = replace(item, ids=self._ids(item, file, row))
            if source.is_of_suggestions:
                item = replace(item, suggested=pa.repeat(arrow.scalar(True), len(item)))
            batch, tally = without_undecodable(item, source)
            yield tally
            yield from self._labelled(batch, str(file))
            yield Tally(bytes_read=source.stream.bytes_read - bytes_read)
            row = row + len(item)
            is_first = False
            bytes_read = source.stream.bytes_read

    def _labelled(self, batch: Batch, place: str) -> Stream:
        if not self.request.labelled or batch.labels is None:
            yield replace(batch, labels=None)
            return
        yield noted("rows with an empty text", int(np.count_nonzero(batch.sizes == 0)))
        labels = self.speller.clean(batch.labels, place, self.request.multi_label)
        if batch.filled is not None and self.request.needs_labels:
            speller = self.again("keep").speller  # an old answer may be spelled as no label is any more
            yield Tally(review=review_of(replace(batch, labels=labels), speller, place, self.request.multi_label))
        if batch.suggested is not None:
            yield noted(SUGGESTED, filled := len(labels) - labels.null_count)
            if not filled:
                yield chosen(f"{place} has nothing in its column 'label'. The column 'suggested' is not read.")
        yield replace(batch, labels=labels)

    def _ids(self, batch: Batch, file: File, first: int) -> pa.Array:
        """A row without an id of its own gets its number."""
        if batch.ids is not None and not batch.ids.null_count:
            return batch.ids
        numbers = arrow.array(
            np.arange(first, first + len(batch)) + (0 if batch.gaps is None else arrow.to_numpy(batch.gaps))
        )
        if self.several_files:
            numbers = pc.binary_join_element_wise(folders.spelled(file.id), numbers.cast(pa.string()), ":")
        if batch.ids is None or batch.ids.null_count == len(batch):
            return numbers
        kind = pa.int64() if batch.ids.type == numbers.type == pa.int64() else pa.large_string()
        return pc.coalesce(batch.ids.cast(kind), numbers.cast(kind))
