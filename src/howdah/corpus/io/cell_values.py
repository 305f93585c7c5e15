"""A workbook's values as text."""

from decimal import Decimal

LARGEST_EXACT = 10**15  # a spreadsheet keeps 15 digits
LARGEST_IN_FULL = 1e21  # longer than any account number


def cell_text(value: object) -> str:
    """A whole number has the digits that were typed, and not those of the nearest binary fraction."""
    if isinstance(value, float) and value.is_integer() and abs(value) < LARGEST_IN_FULL:
        return str(int(value if abs(value) < LARGEST_EXACT else Decimal(repr(value))))
    return str(value).lower() if isinstance(value, bool) else str(value)
