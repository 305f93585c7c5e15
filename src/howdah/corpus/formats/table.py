"""The list of formats. A new one is a module beside this, a line here, and a name in `options.FormatName`."""

from collections.abc import Callable
from dataclasses import dataclass

from howdah.corpus.formats import fasttext, lines, tabbed, wet
from howdah.corpus.formats.delimited import rows
from howdah.corpus.formats.json import array, objects
from howdah.corpus.formats.mail import boxes
from howdah.corpus.io.source import Source
from howdah.corpus.options import FormatName
from howdah.documents.corpus import Stream


@dataclass(frozen=True)
class Format:
    read: Callable[[Source], Stream]
    suffixes: tuple[str, ...] = ()  # the endings that stand for it and for nothing else
    can_be_cut: bool = False  # whether a range of its bytes can be read alone, as on Spark
    has_columns: bool = True


# These three import libraries that most runs can do without.
def _excel(source: Source) -> Stream:
    from howdah.corpus.formats import excel

    return excel.read(source)


def _parquet(source: Source) -> Stream:
    from howdah.corpus.formats import parquet

    return parquet.read(source)


def _wikipedia(source: Source) -> Stream:
    from howdah.corpus.formats.wikipedia import articles

    return articles.read(source)


# `folders` and `archive` are missing because they hold files, not rows: see dispatch.py.
FORMATS: dict[FormatName, Format] = {
    "csv": Format(rows.read, (".csv",)),
    "tsv": Format(rows.read, (".tsv", ".tab")),
    "excel": Format(_excel, (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")),
    "jsonl": Format(objects.read, (".jsonl", ".ndjson"), can_be_cut=True),
    "json": Format(array.read, (".json",)),
    "parquet": Format(_parquet, (".parquet", ".pq")),
    "tabbed": Format(tabbed.read, can_be_cut=True, has_columns=False),
    "fasttext": Format(fasttext.read, can_be_cut=True, has_columns=False),
    "lines": Format(lines.read, can_be_cut=True, has_columns=False),
    "wikipedia": Format(_wikipedia, can_be_cut=True, has_columns=False),
    "mail": Format(boxes.read, boxes.SUFFIXES, has_columns=False),
    "wet": Format(wet.read, (".wet", ".warc")),
}
FORMAT_OF_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
