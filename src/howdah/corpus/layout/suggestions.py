"""The sheet that `suggest` writes. It is read beside the user's own files, and flags that describe those pass it by."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace

from howdah.corpus.options import ReadOptions

COLUMNS = ("id", "text", "label", "suggested", "probability")
_CSV_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?" + rb"[,;\t]".join(b'"?%b"?' % name.encode() for name in COLUMNS))


def is_sheet(names: Sequence[str]) -> bool:
    """A colleague may have added columns on the right."""
    return tuple(names[: len(COLUMNS)]) == COLUMNS


def options_for(first_bytes: bytes, options: ReadOptions) -> ReadOptions:
    """As they are, unless this is such a sheet in CSV. Without its byte-order mark, it has been saved anew."""
    if not _CSV_HEADER.match(first_bytes):
        return options
    encoding = "utf-8" if first_bytes.startswith(codecs.BOM_UTF8) else options.encoding
    return replace(options, format=None, encoding=encoding, separator=None, quotes=None, inside=None)
