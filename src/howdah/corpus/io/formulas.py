"""Keeps text from running as a formula when a spreadsheet opens a CSV file."""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def guarded(cells: pa.Array) -> pa.Array:
    """Puts an apostrophe before each cell that starts like a formula and is not just a number."""
    return pc.if_else(
        pc.match_substring_regex(cells, _NUMBER), cells, pc.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1")
    )


def unguarded(cells: pa.Array) -> pa.Array:
    """Takes that apostrophe off again."""
    if not pc.starts_with(cells, "'").true_count:
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")
