"""`howdah.read`: files and folders as one corpus."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Any

from howdah.corpus.dispatch import ARCHIVE_SUFFIXES, Reader
from howdah.corpus.formats.table import FORMAT_OF_SUFFIX
from howdah.corpus.io.files import File
from howdah.corpus.io.paths import changed, find, without_secrets
from howdah.corpus.io.source import Source
from howdah.corpus.layout.spelling import Speller, commonest_spellings
from howdah.corpus.options import ALL_SHEETS, ColumnName, FormatName, Quotes, ReadOptions, SimilarLabels
from howdah.documents.batch import BATCH_BYTES, Batch, Label
from howdah.documents.corpus import Corpus, Request, Stream
from howdah.documents.labels import as_text
from howdah.errors import HowdahError
from howdah.output import PathLike, check_spares_inputs, check_writable

MOST_SHEETS = 8


def read(
    *paths: PathLike | Sequence[PathLike],
    format: FormatName | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    text_column: ColumnName | Sequence[ColumnName] | None = None,
    label_column: ColumnName | Sequence[ColumnName] | None = None,
    id_column: ColumnName | None = None,
    inside: str | None = None,
    similar_labels: SimilarLabels = "stop",
    label_separator: str | None = None,
    categories: PathLike | Sequence[str] | None = None,
    exact_categories: bool = False,
    separator: str | None = None,
    quotes: Quotes | None = None,
    skip_bad: bool = False,
    from_: Mapping[str, PathLike | Sequence[PathLike]] | None = None,
) -> "Files":
    """Opens files, folders, globs and URLs as one corpus, which is streamed each time that it is used.

    Args:
        paths: Or "-" for standard input.
        format: Where the name and the first bytes do not tell it.
        encoding: That of text files.
        header: Whether the first row of a table names its columns.
        text_column, label_column, id_column: A name, or a number from 1. Or a dotted path. Several text columns are
            joined. Several label columns each hold 1 or 0, and their names are the labels.
        inside: A folder or file in an archive, or a sheet; "*" is all visible sheets.
        similar_labels: What to do with labels such as Spam and spam: "stop", "merge" or "keep".
        label_separator: What parts several labels in a cell, or "none".
        categories: For a Wikipedia dump, the labels, or a file with one on each line.
        exact_categories: A category must equal a label, and not just hold it.
        separator: What parts the cells of a CSV file, where that cannot be told.
        quotes: How a CSV file writes a quote inside a cell: "csv" (doubled), "backslash", or "plain" for no quoting.
        skip_bad: Count broken rows and go on.
        from_: For some labels, the paths whose documents all have that label.
    """
    options = ReadOptions(
        format=format,
        encoding=encoding,
        header=header,
        text_columns=_several(text_column),
        label_columns=_several(label_column),
        id_column=id_column,
        inside=inside,
        similar_labels=similar_labels,
        label_separator=label_separator,
        separator=separator,
        quotes=quotes,
        skip_bad=skip_bad,
    )
    lists = []
    if isinstance(categories, str | os.PathLike):
        lists = [File(os.fspath(categories), "", None)]
        with lists[0].open() as content:
            categories = Source(lists[0], content, options, Request()).text().splitlines()
    names = tuple(name.strip() for name in categories or () if name.strip())
    if categories is not None and not names:
        raise HowdahError("The list of categories is empty. Put one on each line.")
    options = replace(options, categories=names, exact_categories=exact_categories)
    labelled: list[tuple[Any, str | None]] = [(path, None) for given in paths for path in _several(given)]
    labelled += [(path, as_text(label)) for label, given in (from_ or {}).items() for path in _several(given)]
    if not all(isinstance(path, str | os.PathLike) for path, _ in labelled):
        raise HowdahError("howdah.read takes paths. Texts and labels in memory go to howdah.train as they are.")
    if from_ and not paths and (options.label_columns or names):
        raise HowdahError("--from gives the labels. Leave out --label-column and --categories.")
    return Files([(os.fspath(path), label) for path, label in labelled], options, lists)


def _several(given: object) -> tuple[Any, ...]:
    return () if given is None else tuple(given) if isinstance(given, list | tuple) else (given,)


class Files(Corpus):
    labels_are_text = True

    def __init__(self, paths: list[tuple[str, str | None]], options: ReadOptions, also_read: list[File]) -> None:
        """Each path comes with the label of all its documents, or None."""
        if not paths:
            raise HowdahError("There is nothing to read. Give at least one path, or --from LABEL=PATH.")
        self.options, self._also_read = options, also_read
        self.inputs = [x if label is None else changed(x, label=label) for path, label in paths for x in find(path)]
        if len(self.inputs) > 1:
            self.inputs = [x if isinstance(x, File) else changed(x, is_known_by_path=True) for x in self.inputs]
        self.files = [file for found in self.inputs for file in ([found] if isinstance(found, File) else found.files)]
        self.name = str(File(without_secrets(paths[0][0]), "", None)) if len(paths) == 1 else "the input"
        self.rereadable = all(file.size is not None for file in self.files)
        is_told = options.format != "mail" and all(
            FORMAT_OF_SUFFIX.get(x.suffix) not in (None, "mail", "archive") for x in self.files
        )
        self.may_have_mail = options.format in (None, "archive", "mail") and not is_told
        self.size = sum(file.size or 0 for file in self.files) if self.rereadable else None

    @property
    def short_name(self) -> str:
        first = self.name if len(self.inputs) == 1 or not self.files else str(self.files[0])
        return os.path.basename(first.rstrip("/" + os.sep)) + " and others" * (len(self.inputs) > 1)

    @property
    def is_one_table(self) -> bool:
        """Whether a row's number is enough to find it."""
        is_archive = self.options.format == "archive" or any(x.suffix in ARCHIVE_SUFFIXES for x in self.files)
        return len(self.files) == 1 and self.options.inside != ALL_SHEETS and not is_archive

    @property
    def file_keys(self) -> frozenset[str]:
        return frozenset(file.key for file in self.files)

    def check_output(self, path: PathLike) -> None:
        check_writable(path)
        check_spares_inputs(path, (file.local for file in self.files + self._also_read if file.local is not None))

    def check_spellings(self, labels: Iterable[Label], request: Request) -> None:
        speller = Speller(self.options, request.known_labels)
        for label in labels:
            speller.spell(as_text(label), self.name)
        speller.check_none_is_a_list(self.name, request.multi_label)

    @cached_property
    def _has_suggestions(self) -> bool:
        """Whether an input is a sheet that `suggest` wrote. Those are small, so only the smallest are looked at."""
        files = sorted((x for x in self.inputs if isinstance(x, File) and x.size), key=lambda file: file.size or 0)
        for file, size in zip(files[:MOST_SHEETS], accumulate(file.size or 0 for file in files), strict=False):
            if size <= BATCH_BYTES and Reader(ReadOptions(), Request(labelled=False), self.name, [file]).is_sheet(file):
                return True
        return False

    def stream(self, request: Request) -> Stream:
        if request.needs_labels and len(self.inputs) > 1 and self._has_suggestions:  # the labels may all be on those
            request = replace(request, labels_optional=True)
        reader = Reader(self.options, request, self.name, self.files)
        if request.labelled and self.options.similar_labels == "merge" and self.rereadable:
            # A pass of its own, so that the spelling that wins does not depend on the order of the rows.
            batches = (item for item in reader.again("keep").inputs(self.inputs) if isinstance(item, Batch))
            labels = (batch.each_label.drop_null() for batch in batches if batch.labels is not None)
            counts = Counter(label for some in labels for label in some.to_pylist())
            known = (*request.known_labels, *commonest_spellings(counts, request.known_labels))
            reader = reader.again(known_labels=known)
        yield from reader.inputs(self.inputs)
        self.tally.check_not_all_broken()
