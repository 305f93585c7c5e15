"""One pass over files and folders: picks each file's format, and gives its rows clean labels and ids."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus.detection import format_of
from howdah.corpus.formats import delimited, folders
from howdah.corpus.formats.table import FORMAT_OF_SUFFIX, FORMATS
from howdah.corpus.io.files import File
from howdah.corpus.io.paths import Found
from howdah.corpus.io.source import Source
from howdah.corpus.io.spans import Span
from howdah.corpus.layout import tree
from howdah.corpus.layout.spelling import Speller, check_not_swapped
from howdah.corpus.options import FormatName, ReadOptions, SimilarLabels
from howdah.documents.batch import Batch
from howdah.documents.corpus import Request, Stream
from howdah.documents.tally import Tally, noted, skipped
from howdah.errors import HowdahError


class Reader:
    def __init__(self, options: ReadOptions, request: Request, name: str, several_files: bool) -> None:
        self.options, self.request = options, request
        self.name, self.several_files = name, several_files
        self.speller = Speller(options, request.known_labels)

    def again(self, similar_labels: SimilarLabels | None = None, **request: Any) -> "Reader":
        """A reader for another pass, with changes to the request."""
        options = replace(self.options, similar_labels=similar_labels or self.options.similar_labels)
        return Reader(options, replace(self.request, **request), self.name, self.several_files)

    def inputs(self, inputs: list[Found]) -> Stream:
        for found in inputs:
            yield from self.file(found) if isinstance(found, File) else self.folder(found)
        self.speller.check_none_is_a_list(self.name)

    def folder(self, files: list[File]) -> Stream:
        files, are_documents, tally = self.arrange(files)
        yield tally
        if are_documents:
            yield from self.documents(files)
        else:
            self.several_files |= len(files) > 1
            for file in files:
                yield from self.file(file, in_folder=True)

    def arrange(self, files: list[File]) -> tuple[list[File], bool, Tally]:
        """The files of a folder that are to be read, and whether each is one document rather than a table."""
        if self.options.inside is not None:
            files = tree.inside(files, self.options.inside, self.name)
        data = [file for file in files if not tree.is_about(file)]
        are_documents = bool(data) and self._are_documents(data)
        tree.check_one_part(data, self.name, all(file.suffix in FORMAT_OF_SUFFIX for file in data))
        if are_documents:
            return files, True, Tally()
        return data, False, skipped("README or the like", len(files) - len(data))

    def documents(self, files: list[File]) -> Stream:
        for item in folders.read(files, self.options.encoding, self.request):
            yield from [item] if isinstance(item, Tally) else self._labelled(item, self.name)

    def file(self, file: File, in_folder: bool = False, span: Span | None = None, first_row: int = 0) -> Stream:
        if self.options.format == "folders" and not in_folder and file.suffix not in (".tar", ".tgz", ".zip"):
            yield from self.documents([file])
            return
        with file.open() as stream:
            source = Source(file, stream, self.options, self.request, span)
            name = self.format_of(source)
            if name == "archive":
                from howdah.corpus.formats.archive import members

                with members(source) as files:
                    yield from self.folder(files)
            else:
                self._check_options(name, source, in_folder)
                yield from self.rows(source, name, first_row)

    def format_of(self, source: Source) -> FormatName:
        given = self.options.format
        if given in (None, "folders", "archive") or source.file.suffix in (".tar", ".tgz", ".zip"):
            given = format_of(source)
        return "tabbed" if given in ("csv", "tsv") and delimited.is_tabbed(source) else given

    def rows(self, source: Source, format: FormatName, row: int) -> Stream:
        is_first = not (source.span and source.span.start)
        reported = 0
        for batch in FORMATS[format].read(source):
            if isinstance(batch, Tally):
                yield batch
                continue
            yield Tally(bytes_read=source.stream.bytes_read - reported)
            reported = source.stream.bytes_read
            if is_first and batch.labels is not None:
                check_not_swapped(batch.texts, batch.labels, str(source.file))
            if batch.ids is None and self.request.row_ids:
                batch = replace(batch, ids=self._row_ids(source.file, row, len(batch)))
            row, is_first = row + len(batch), False
            yield from self._labelled(batch, str(source.file))

    def _are_documents(self, files: list[File]) -> bool:
        if self.options.format not in (None, "archive"):
            return self.options.format == "folders"
        others = [file for file in files if file.suffix not in FORMAT_OF_SUFFIX]
        if not others:
            return False
        if 2 * len(others) <= len(files):
            raise HowdahError(
                f"{self.name} holds tables, and also {others[0]}. Name the tables with a glob, or give --format "
                "folders if each file is a document."
            )
        if len({file.name.rpartition("/")[0] for file in files}) > 1:
            return True
        # Side by side, files may be documents, or hold many each. The first few tell.
        looks = [self._look_at(file) for file in islice((file for file in files if file.size), 5)]
        if not self.request.labelled or "/" in files[0].name:
            return not all(holds_many for holds_many, _ in looks)
        if looks and not any(holds_many or has_tabs for holds_many, has_tabs in looks):
            raise HowdahError(
                f"The files in {self.name} have no labels. If each folder is a label, give the folder above them."
            )
        return False

    def _look_at(self, file: File) -> tuple[bool, bool]:
        """Whether a file seems to hold many documents, and whether it has tabs at all."""
        with file.open() as stream:
            source = Source(file, stream, self.options, replace(self.request, labelled=False))
            if format_of(source) != "lines":
                return True, True
            tabs = ["\t" in line for line in source.head]
        return bool(tabs) and all(tabs), any(tabs)

    def _check_options(self, format: FormatName, source: Source, in_folder: bool) -> None:
        if self.options.inside is not None and in_folder:
            source.options = replace(self.options, inside=None)
        elif self.options.inside is not None and format != "excel":
            raise source.error("--inside is for an archive, a folder or a workbook, and this is none.")
        if self.options.categories and format != "wikipedia":
            raise source.error("--categories is for a Wikipedia dump, and this is none.")

    def _labelled(self, batch: Batch, place: str) -> Stream:
        if not self.request.labelled:
            yield replace(batch, labels=None)
            return
        yield noted("rows with an empty text", int(np.count_nonzero(batch.sizes == 0)))
        yield replace(batch, labels=self.speller.clean(batch.labels, place, self.request.multi_label))

    def _row_ids(self, file: File, first: int, count: int) -> pa.Array:
        numbers = pa.array(np.arange(first, first + count))
        if not self.several_files:
            return numbers
        return pc.binary_join_element_wise(folders.spelled(file.id), numbers.cast(pa.string()), ":")
