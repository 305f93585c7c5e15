"""The sheet that `suggest` writes. It is read beside the user's own files, and flags that describe those pass it by."""

import re
from collections.abc import Sequence
from dataclasses import replace

from howdah.corpus.options import ReadOptions

COLUMNS = ("id", "text", "label", "suggested", "probability")
_CSV_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?" + rb"[,;\t]".join(b'"?%b"?' % name.encode() for name in COLUMNS))


def is_sheet(names: Sequence[str]) -> bool:
    """A colleague may have added columns on the right."""
    return tuple(names[: len(COLUMNS)]) == COLUMNS


def is_csv_sheet(first_bytes: bytes) -> bool:
    return bool(_CSV_HEADER.match(first_bytes))


def for_csv_sheet(options: ReadOptions) -> ReadOptions:
    return replace(options, format=None, encoding="utf-8", separator=None, quotes=None, inside=None)
