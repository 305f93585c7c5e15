"""`howdah.read`: files and folders as one corpus."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus import detection
from howdah.corpus.batch import Batch, Corpus
from howdah.corpus.files import File, find
from howdah.corpus.formats import folders
from howdah.corpus.labels import cleaned
from howdah.corpus.options import ColumnName, FormatName, ReadOptions
from howdah.corpus.source import Source
from howdah.errors import HowdahError
from howdah.output import PathLike, check_writable


def read(
    *paths: PathLike,
    format: FormatName | None = None,
    encoding: str = "utf-8",
    text_column: ColumnName | Sequence[ColumnName] | None = None,
    label_column: ColumnName | None = None,
    id_column: ColumnName | None = None,
) -> "Files":
    """Opens files and folders as one corpus, which is streamed each time that it is used."""
    text_columns = (text_column,) if isinstance(text_column, str | int) else tuple(text_column or ())
    options = ReadOptions(format, encoding, text_columns, label_column, id_column)
    return Files([os.fspath(path) for path in paths], options)


class Files(Corpus):
    def __init__(self, paths: list[str], options: ReadOptions) -> None:
        super().__init__()
        if not paths:
            raise HowdahError("There is nothing to read. Give at least one path.")
        self.options = options
        self.inputs = [find(path) for path in paths]
        self.files = [file for found in self.inputs for file in ([found] if isinstance(found, File) else found)]
        self.name = str(File(paths[0], "", None)) if len(paths) == 1 else "the input"
        self.rereadable = all(file.size is not None for file in self.files)

    def check_output(self, path: PathLike) -> None:
        """Refuses a path that cannot be written, or that is one of the inputs."""
        check_writable(path)
        if os.path.isfile(path) and any(file.is_at(path) for file in self.files):
            raise HowdahError(f"{path} is also an input, and would be overwritten. Choose another name.")

    def _read(self, labelled: bool, threads: int) -> Iterator[Batch]:
        if self.rereadable:
            self.tally.bytes_in_all = sum(file.size or 0 for file in self.files)
        for found in self.inputs:
            files = [found] if isinstance(found, File) else found
            if self.options.format == "folders" or (
                self.options.format is None and isinstance(found, list) and detection.holds_documents(found)
            ):
                for batch in folders.read(files, self.options.encoding, self.tally, labelled):
                    yield _with_clean_labels(batch, self.name, labelled)
            else:
                for file in files:
                    yield from self._read_file(file, labelled, threads)

    def _read_file(self, file: File, labelled: bool, threads: int) -> Iterator[Batch]:
        with file.open(self.tally) as stream:
            source = Source(file, stream, self.options, self.tally, labelled, threads)
            reader = import_module(f"howdah.corpus.formats.{self.options.format or detection.format_of(source)}")
            row = 0
            for batch in reader.read(source):
                if batch.ids is None:
                    batch = replace(batch, ids=self._row_ids(file, row, len(batch)))
                row += len(batch)
                yield _with_clean_labels(batch, str(file), labelled)

    def _row_ids(self, file: File, first: int, count: int) -> pa.Array:
        numbers = pa.array(np.arange(first, first + count))
        if len(self.files) == 1:
            return numbers
        name = file.name.encode(errors="replace").decode()
        return pc.binary_join_element_wise(name, numbers.cast(pa.string()), ":")


def _with_clean_labels(batch: Batch, place: str, labelled: bool) -> Batch:
    return replace(batch, labels=cleaned(batch.labels, place) if labelled else None)
