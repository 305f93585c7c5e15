"""A few examples of each kind of mistake."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from howdah.documents.batch import Label
from howdah.documents.with_fields import MARK

EXAMPLES, EXCERPT = 3, 800
MOST_KINDS = 25_000

Confusion = tuple[Label, Label | None]  # the true label, and the answer


class Mistake(NamedTuple):
    probability: float
    text: str  # its start
    id: str


class Mistakes(dict[Confusion, list[Mistake]]):
    """Keeps the most confident, so that the choice does not depend on the order of the documents."""

    def offer(self, confusion: Confusion, mistakes: Iterable[Mistake]) -> None:
        if confusion in self or len(self) < MOST_KINDS:
            self[confusion] = sorted([*self.get(confusion, []), *mistakes], reverse=True)[:EXAMPLES]


def excerpt(document: str) -> str:
    """The start of its text, without blank lines, and its fields."""
    text, *cells = document.split(MARK)
    start = re.sub(r"\n\s+", "\n", text[: 4 * EXCERPT].strip())
    start = start[:EXCERPT] + "…" * (len(start) > EXCERPT or len(text) > 4 * EXCERPT)
    return MARK.join([start, *(cell[:EXCERPT] for cell in cells)])
