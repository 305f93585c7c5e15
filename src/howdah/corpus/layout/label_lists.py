"""Several labels in one cell of text."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from howdah.documents.batch import Label
from howdah.documents.labels import as_text

USUAL_SEPARATORS = "|;,"
_QUOTED = re.compile("'([^']*)'|\"([^\"]*)\"")


def is_bracketed(cell: str) -> bool:
    return bool(re.fullmatch(r"""\[.*\]|[({]['"].*[)}]""", cell, re.DOTALL))


def parse_list(cell: str) -> list[str] | None:
    """The items of a list as JSON, Python, NumPy, Spark or Label Studio writes one. None if it is anything else."""
    with suppress(ValueError, RecursionError):
        value = json.loads(cell)
        items = value.get("choices") if isinstance(value, dict) else value
        if isinstance(items, list) and all(isinstance(item, Label) for item in items):
            return list(map(as_text, items))
        return None
    inside = cell[1:-1]
    if not _QUOTED.sub("", inside).strip(", \n"):
        return ["".join(found) for found in _QUOTED.findall(inside)]
    return None if re.search(r"""[\[\]{}"']""", inside) else inside.split(",")


def joining_mark(label: str, labels: set[str], marks: Iterable[str]) -> str | None:
    """A mark at which a label falls apart into others. Where that is | or ;, one other is enough."""
    for mark in sorted(set(marks) & set(label)):
        are_labels = [part.strip() in labels for part in label.split(mark)]
        if all(are_labels) or (mark in "|;" and any(are_labels)):
            return mark
    return None


class ListStyle(NamedTuple):
    """How a table writes several labels in a cell."""

    separator: str | None  # None for JSON

    def cell(self, labels: Iterable[Label]) -> str:
        names = list(map(as_text, labels))
        if self.separator is None:
            return json.dumps(names, ensure_ascii=False) if names else ""
        return self.separator.join(names)


def list_style(cells: Iterable[str], separator: str | None, known: Iterable[Label]) -> ListStyle:
    """That of the first cell with several labels. `separator` is the one that the user named, if any."""
    names = set(map(as_text, known))
    usable = [mark for mark in USUAL_SEPARATORS if not any(mark in name for name in names)]
    marks = [separator] if separator and separator != "none" else usable
    for cell in cells:
        if is_bracketed(cell.strip()) and cell.strip() not in names:
            return ListStyle(None)
        for mark in filter(cell.__contains__, marks):
            return ListStyle(mark + " " * (f"{mark} " in cell))
    return ListStyle(marks[0] if marks else None)
