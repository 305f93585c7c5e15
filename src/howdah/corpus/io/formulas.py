"""Keeps text from running as a formula when a spreadsheet opens a CSV file."""

import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array

_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"  # a spreadsheet may trim a cell before it looks
_NUMBER = r"^ *[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)? *$"


def guarded(cells: pa.Array) -> tuple[pa.Array, Array]:
    """Puts an apostrophe before each cell that starts like a formula and is not just a number. Also says which."""
    risky = pc.match_substring_regex(cells, f"^{_FORMULA}").fill_null(arrow.scalar(False))
    if risky.true_count:
        risky = pc.and_not(risky, pc.match_substring_regex(cells, _NUMBER).fill_null(arrow.scalar(False)))
        cells = pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
    return cells, arrow.to_numpy(risky)


def unguarded(cells: pa.Array) -> pa.Array:
    """Takes that apostrophe off again."""
    if not pc.starts_with(cells, "'").true_count:
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")
