"""Rectangles of cells, such as B2:D9."""

import re
from functools import reduce
from string import ascii_uppercase
from typing import NamedTuple

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384  # Excel's own limits


class Block(NamedTuple):
    """Rows count from 1, as a spreadsheet shows them, and columns from 0. The last of each belongs to it."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def named(cls, name: str) -> "Block":
        """Whole columns, as in A:D, and whole rows are blocks too."""
        corners = [re.findall(r"([A-Z]*)(\d*)", own)[0] for own in name.replace("$", "").upper().split(":")]
        (left, top), (right, bottom) = corners[0], corners[-1]
        return cls(int(top or 1), _column(left or "A"), int(bottom or MOST_ROWS), _column(right or "XFD"))

    def name(self, anchor: str = "") -> str:
        """With the `anchor` $, it is absolute."""
        corners = ((self.left, self.top), (self.right, self.bottom))
        return ":".join(f"{anchor}{column_name(column)}{anchor}{row}" for column, row in corners)

    def has_column(self, column: int) -> bool:
        return self.left <= column <= self.right


def column_name(column: int) -> str:
    higher, letter = divmod(column, 26)
    return (column_name(higher - 1) if higher else "") + ascii_uppercase[letter]


def _column(name: str) -> int:
    return reduce(lambda number, letter: 26 * number + ascii_uppercase.index(letter) + 1, name, 0) - 1
