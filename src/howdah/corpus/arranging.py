"""Decides what the files of a folder or an archive are: each a document, or each a table of many."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from howdah.corpus.detection import evident_format, has_evident_header
from howdah.corpus.formats.delimited.dialect import dialects
from howdah.corpus.formats.table import FORMAT_OF_SUFFIX
from howdah.corpus.io.files import File
from howdah.corpus.io.paths import Folder
from howdah.corpus.io.source import Source
from howdah.corpus.layout import tree
from howdah.corpus.options import ALL_SHEETS, ReadOptions
from howdah.documents.corpus import Request
from howdah.documents.tally import Tally, skipped
from howdah.errors import HowdahError

FILES_LOOKED_AT = 5


class Arrangement(NamedTuple):
    files: list[File]  # those to read
    are_documents: bool
    tally: Tally
    folders_may_be_labels: bool = False


def arrange(folder: Folder, options: ReadOptions, request: Request, place: str) -> Arrangement:
    """`place` is for messages."""
    files, tally = folder.files, folder.tally
    needs_labels = request.needs_labels and not any(file.label is not None for file in files)
    if files and options.inside not in (None, ALL_SHEETS):
        files = tree.inside(files, options.inside, place)
    if needs_labels and "" in tree.maildirs(files):
        raise HowdahError(f"{place} is a Maildir, which has no labels. Give --from LABEL=PATH for each Maildir.")
    kept = tree.without_mail_indexes(files)
    files, tally = kept, tally + skipped("file in a mailbox that is no message", len(files) - len(kept))
    if request.labels_optional and "" in tree.maildirs(files):  # its folders are no labels
        files = [replace(file, name=file.name.rpartition("/")[2]) for file in files]
    data = [file for file in files if not tree.is_about(file)]
    are_documents = bool(data) and _are_documents(data, options, request, needs_labels, place)
    are_tables = all(map(_is_table, data))
    tree.check_one_part(data, place, are_tables, are_labels=options.format == "folders" or not needs_labels)
    if are_documents:
        if needs_labels and not any("/" in file.name for file in data):
            raise HowdahError(
                f"The files in {place} have no labels. If each folder is a label, give the folder above them. "
                "Or give --from LABEL=PATH."
            )
        return Arrangement(files, True, tally)
    tops = {file.name.partition("/")[0] for file in data if "/" in file.name and not file.partitions}
    return Arrangement(data, False, tally + skipped("README or the like", len(files) - len(data)), len(tops) > 1)


def _is_table(file: File) -> bool:
    return FORMAT_OF_SUFFIX.get(file.suffix) not in (None, "mail")


def _are_documents(files: list[File], options: ReadOptions, request: Request, needs_labels: bool, place: str) -> bool:
    if options.format not in (None, "archive"):
        return options.format in ("folders", "mail")
    if any(file.is_mail for file in files) and not any(map(_is_table, files)):
        return True
    others = [file for file in files if not _is_table(file)]
    if not others or all(file.partitions and file.name.rpartition("/")[2].startswith("part-") for file in others):
        return False
    if 2 * len(others) <= len(files):
        raise HowdahError(
            f"{place} holds tables, and also {others[0]}. Name the tables with a glob, or give --format "
            "folders if each file is a document."
        )
    is_nested = len({file.name.rpartition("/")[0] for file in files}) > 1
    is_flat = not is_nested and needs_labels and "/" not in files[0].name

    def holds_rows(file: File) -> bool:
        with file.open() as content:
            source = Source(file, content, options, request)
            format = evident_format(source)
            if is_nested:  # only what no single document would look like
                return format == "parquet" or (format == "jsonl" and b"}\n{" in source.first_bytes.replace(b"\r", b""))
            if format is not None:
                return format != "mail"
            tabs = ["\t" in line for line in source.head]
            return (any(tabs) if is_flat else bool(tabs) and all(tabs)) or has_evident_header(dialects(source)[0])

    looks = list(map(holds_rows, islice((file for file in others if file.size), FILES_LOOKED_AT)))
    return not (any(looks) if is_flat else all(looks)) if looks else is_nested
