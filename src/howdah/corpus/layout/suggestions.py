"""The sheet that `suggest` writes. It is read beside the user's own files, and flags that describe those pass it by."""

import re
from collections.abc import Sequence
from dataclasses import replace

from howdah.corpus.layout.columns import Layout
from howdah.corpus.options import ReadOptions
from howdah.documents.usual_names import simplified
from howdah.errors import HowdahError, quoted
from howdah.fields import fields_named

COLUMNS = ("id", "text", "label", "suggested", "probability")
LONGEST_HEADER = 1_000  # bytes


def is_sheet(names: Sequence[str]) -> bool:
    """A colleague may have moved its columns, and added others."""
    own = list(map(simplified, names))
    return all(own.count(name) == 1 for name in COLUMNS) and "label probability" not in own  # which `audit` writes


def check_fit_the_sheet(fields: Sequence[str]) -> None:
    """Each gets a column of its own there."""
    for field in fields_named(fields):
        if simplified(field.name) in COLUMNS or field.name.isdecimal():
            raise HowdahError(
                f"A sheet of suggestions cannot have a field {quoted(field.name)}. Give its column another name."
            )


def layout_of_sheet(names: Sequence[str], labelled: bool) -> Layout:
    id, text, label = map(list(map(simplified, names)).index, COLUMNS[:3])
    return Layout(tuple(names), texts=(text,), labels=(label,) * labelled, id=id)


def is_csv_sheet(first_bytes: bytes) -> bool:
    if b"suggested" not in first_bytes[:LONGEST_HEADER].lower():  # a folder may have a million files
        return False
    header = first_bytes[:LONGEST_HEADER].decode("utf-8-sig", "replace").partition("\n")[0]
    return is_sheet(re.split(r"[,;\t]", header.replace('"', "")))


def for_csv_sheet(options: ReadOptions) -> ReadOptions:
    return replace(options, format=None, encoding="utf-8", separator=None, quotes=None, inside=None)
