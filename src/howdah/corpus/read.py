"""`howdah.read`: files and folders as one corpus."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from howdah.corpus.dispatch import Reader
from howdah.corpus.formats.folders import document
from howdah.corpus.io.files import File
from howdah.corpus.io.paths import find, without_secrets
from howdah.corpus.layout.spelling import Speller, commonest_spellings
from howdah.corpus.options import ColumnName, FormatName, ReadOptions, SimilarLabels
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus, Request, Stream
from howdah.documents.labels import as_text
from howdah.errors import HowdahError
from howdah.output import PathLike, check_writable


def read(
    *paths: PathLike | Sequence[PathLike],
    format: FormatName | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    text_column: ColumnName | Sequence[ColumnName] | None = None,
    label_column: ColumnName | None = None,
    id_column: ColumnName | None = None,
    inside: str | None = None,
    similar_labels: SimilarLabels = "stop",
    label_separator: str | None = None,
    categories: PathLike | Sequence[str] | None = None,
    exact_categories: bool = False,
) -> "Files":
    """Opens files, folders, globs and URLs as one corpus, which is streamed each time that it is used.

    Args:
        paths: Or "-" for standard input.
        format: Where the name and the first bytes do not tell it.
        encoding: That of text files.
        header: Whether the first row of a table names its columns.
        text_column, label_column, id_column: A name, or a number from 1. Several text columns are joined.
        inside: A folder or file in an archive, or a sheet.
        similar_labels: What to do with labels such as Spam and spam: "stop", "merge" or "keep".
        label_separator: What parts several labels in a cell, or "none".
        categories: For a Wikipedia dump, the labels, or a file with one on each line.
        exact_categories: A category must equal a label, and not just hold it.
    """
    texts = (text_column,) if isinstance(text_column, str | int) else tuple(text_column or ())
    options = ReadOptions(
        format, encoding, header, texts, label_column, id_column, inside, similar_labels, label_separator
    )
    lists = []
    if isinstance(categories, str | os.PathLike):
        lists = [File(os.fspath(categories), "", None)]
        with lists[0].open() as content:
            categories = document(content, options.encoding).splitlines()
    names = tuple(name.strip() for name in categories or () if name.strip())
    if categories is not None and not names:
        raise HowdahError("The list of categories is empty. Put one on each line.")
    options = replace(options, categories=names, exact_categories=exact_categories)
    every: list[Any] = [path for given in paths for path in (given if isinstance(given, list | tuple) else [given])]
    if not all(isinstance(path, str | os.PathLike) for path in every):
        raise HowdahError("howdah.read takes paths. Texts and labels in memory go to howdah.train as they are.")
    return Files(list(map(os.fspath, every)), options, lists)


class Files(Corpus):
    labels_are_text = True

    def __init__(self, paths: list[str], options: ReadOptions, also_read: list[File]) -> None:
        if not paths:
            raise HowdahError("There is nothing to read. Give at least one path.")
        self.options, self._also_read = options, also_read
        self.inputs = [found for path in paths for found in find(path)]
        if len(self.inputs) > 1:
            self.inputs = [
                x if isinstance(x, File) else [replace(file, is_known_by_path=True) for file in x] for x in self.inputs
            ]
        self.files = [file for found in self.inputs for file in ([found] if isinstance(found, File) else found)]
        self.name = str(File(without_secrets(paths[0]), "", None)) if len(paths) == 1 else "the input"
        self.rereadable = all(file.size is not None for file in self.files)
        self.size = sum(file.size or 0 for file in self.files) if self.rereadable else None

    def check_output(self, path: PathLike) -> None:
        check_writable(path)
        if os.path.isfile(path) and any(file.is_at(path) for file in self.files + self._also_read):
            raise HowdahError(f"{path} is also an input, and would be overwritten. Choose another name.")

    def check_spellings(self, labels: Iterable[Label], known: Iterable[Label] = ()) -> None:
        speller = Speller(self.options, known)
        for label in labels:
            speller.spell(as_text(label), self.name)
        speller.check_none_is_a_list(self.name)

    def stream(self, request: Request) -> Stream:
        reader = Reader(self.options, request, self.name, several_files=len(self.files) > 1)
        if request.labelled and self.options.similar_labels == "merge" and self.rereadable:
            # A pass of its own, so that the spelling that wins does not depend on the order of the rows.
            batches = (
                item for item in reader.again(similar_labels="keep").inputs(self.inputs) if isinstance(item, Batch)
            )
            counts = Counter(label for batch in batches for label in batch.each_label.drop_null().to_pylist())
            known = (*request.known_labels, *commonest_spellings(counts, request.known_labels))
            reader = reader.again(known_labels=known)
        return reader.inputs(self.inputs)
