"""Tells the format of an input from its name or its first lines."""

import re

from howdah.corpus.formats import delimited
from howdah.corpus.formats.table import FORMAT_OF_SUFFIX
from howdah.corpus.io.source import Source
from howdah.corpus.options import FormatName

_SIGNATURES: list[tuple[bytes, FormatName]] = [
    (rb"PAR1\x15", "parquet"),
    (
        rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/|mimetypeapplication/vnd\.oasis)",
        "excel",
    ),
    (rb"PK\x03\x04|PK\x05\x06|.{257}ustar(\x0000|  \x00)", "archive"),
    (rb"(\xef\xbb\xbf)?\s*(<\?xml|<mediawiki)", "wikipedia"),
]


def format_of(source: Source) -> FormatName:
    named = FORMAT_OF_SUFFIX.get(source.file.suffix)
    if named in ("parquet", "excel"):
        return named
    for signature, name in _SIGNATURES:
        if re.match(signature, source.first_bytes, re.DOTALL):
            return name
    if named in ("csv", "tsv"):
        return named
    start = source.first_bytes.decode(source.options.encoding, "ignore").lstrip("\ufeff \t\r\n")
    if re.match(r'\[\s*(\{\s*"|\]\s*$)' if named is None else r"\[", start):
        return "json"
    return "jsonl" if named or re.match(r'\{\s*"', start) else _format_of_lines(source)


def _format_of_lines(source: Source) -> FormatName:
    lines = source.head
    if not lines or lines[0].lstrip().startswith("__label__"):
        return "fasttext" if lines else "lines"
    if source.options.columns or source.options.header or delimited.has_plain_header(source):
        return "csv"
    labels = [line.partition("\t")[0] for line in lines if "\t" in line]
    if source.request.labelled:
        return "tsv" if labels else "csv"
    # A tab inside a plain line must not cost the line its first words.
    looks_labelled = 2 * len(set(labels)) <= len(labels) or (len(labels) > 1 and not any(" " in x for x in labels))
    return "tsv" if len(labels) == len(lines) and looks_labelled else "lines"
