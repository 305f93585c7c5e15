"""Tells the format of an input from its name or its first lines."""

import re

from howdah.corpus.formats import fasttext, wet
from howdah.corpus.formats.delimited.dialect import Dialect, dialects
from howdah.corpus.formats.lines import has_label_in_path
from howdah.corpus.formats.mail.boxes import starts_like_mail
from howdah.corpus.formats.table import FORMAT_OF_SUFFIX
from howdah.corpus.io.source import Source
from howdah.corpus.layout.remembered import numbers_fit
from howdah.corpus.options import FormatName
from howdah.documents.labels import as_text
from howdah.errors import HowdahError, quoted

_SIGNATURES: list[tuple[bytes, FormatName]] = [
    (rb"PAR1\x15", "parquet"),
    (wet.SIGNATURE, "wet"),
    (
        rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/|mimetypeapplication/vnd\.oasis)",
        "excel",
    ),
    (rb"PK\x03\x04|PK\x05\x06|.{257}ustar(\x0000|  \x00)", "archive"),
    (rb"(\xef\xbb\xbf)?\s*(<\?xml|<mediawiki)", "wikipedia"),
]
# Formats that labelled text comes in, and that Howdah does not read: their endings, and a line that shows them.
_UNREAD = {"YAML": ((".yaml", ".yml"), r"---\s*$|- \w+: "), "ARFF": ((".arff",), r"(?i)@relation\s")}
_UNREAD_BINARY = (".arrow", ".feather", ".avro", ".orc", ".deflate", ".snappy", ".lz4", ".pkl", ".7z", ".rar")


def format_of(source: Source) -> FormatName:
    if evident := evident_format(source):
        return evident
    options = source.options
    for name, (suffixes, _) in _UNREAD.items():
        if source.file.suffix in suffixes:
            raise _unread(name, source)
    if source.file.suffix in _UNREAD_BINARY:
        raise _unread(f"a {source.file.suffix} file", source)
    if not source.head:
        return "lines"
    is_called_table = options.columns or options.header or options.separator or options.quotes
    if is_called_table and not source.request.labels_optional:
        return "csv"
    dialect = dialects(source)[0]
    if is_called_table and (dialect.header or dialect.evenness == 1):  # else the flags are for another file
        return "csv"
    return _labelled_lines(dialect, source) if _has_labels(source) else _unlabelled_lines(dialect, source)


def evident_format(source: Source) -> FormatName | None:
    """What the name or the very first bytes say."""
    named = FORMAT_OF_SUFFIX.get(source.file.suffix)
    if named in ("parquet", "excel"):
        return named
    for signature, name in _SIGNATURES:
        if re.match(signature, source.first_bytes, re.DOTALL):
            return name
    if named not in (None, "json", "jsonl"):  # those two endings are used for either
        return named
    start = source.first_bytes.decode(source.options.encoding, "ignore").lstrip("\ufeff \t\r\n")
    if re.match(r'\[\s*(\{\s*"|\]\s*$)' if named is None else r"\[", start):
        return "json"
    if named or re.match(r'\{\s*"', start):
        return "jsonl"
    if source.file.suffix != ".txt" and starts_like_mail(source.first_bytes):
        return "mail"
    return "fasttext" if start.startswith(fasttext.PREFIX) else None


def has_evident_header(dialect: Dialect) -> bool:
    """Whether the first line names the columns of a rectangular table, as no line of prose does."""
    if dialect.header is None or dialect.header.place > 0 or dialect.evenness < 1:
        return False
    return dialect.header.known_names > 1 or dialect.grammar.separator == "\t"


def _has_labels(source: Source) -> bool:
    if not source.request.labels_optional:
        return source.request.labelled
    return all("\t" in line for line in source.head) or bool(fasttext.TAG.search(source.head[0]))


def _labelled_lines(dialect: Dialect, source: Source) -> FormatName:
    header, rows, lines = dialect.header, dialect.rows, source.head
    if (header and (header.known_names > 1 or dialect.evenness == 1)) or (rows and numbers_fit(rows[0], source)):
        return "csv"
    if has_label_in_path(source):
        return "lines"
    if any("\t" in line for line in lines):
        # A text may hold a tab, but a third cell in every row is a third column.
        has_three_columns = len(lines) > 2 and all(line.count("\t") > 1 for line in lines)
        return "tsv" if has_three_columns or lines[0].startswith('"') else "tabbed"
    if fasttext.TAG.search(lines[0]):
        return "fasttext"
    for name, (_, pattern) in _UNREAD.items():
        if any(re.match(pattern, line) for line in lines[:100]):
            raise _unread(name, source)
    if dialect.evenness == 1:
        return "csv"
    raise source.error(
        f"nothing parts a label from a text in {quoted(lines[0])}. Put a tab after each label, or save it as CSV with "
        "a header. If all its lines have one label, give --from LABEL=PATH."
    )


def _unlabelled_lines(dialect: Dialect, source: Source) -> FormatName:
    """Each line is one text, whole, unless the file proves to be a table."""
    if has_evident_header(dialect) or (dialect.evenness == 1 and numbers_fit(dialect.rows[0], source)):
        return "csv"
    if dialect.header and dialect.header.place == 0 and dialect.evenness == 1 and source.file.suffix != ".txt":
        raise source.error(
            f"the first line, {quoted(source.head[0])}, may be a header or a text. Give --format csv or --format lines."
        )
    labels = set(map(as_text, source.request.known_labels))
    if all("\t" in line and line.partition("\t")[0] in labels for line in source.head):
        return "tabbed"
    return "lines"


def _unread(name: str, source: Source) -> HowdahError:
    return source.error(f"this is {name}, which Howdah does not read. Save it as CSV, JSON Lines or Parquet.")
