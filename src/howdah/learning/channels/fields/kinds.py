"""What kind of thing each field holds. It follows from the sums, so it is the same however they were added up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array, starts_of
from howdah.fields import Field, Fields
from howdah.learning.sums.counts import Counts

# The views that count for each kind: see kernels/field_tokens.pyx.
VIEWS = {"category": "c", "list": "c", "text": "cwp", "number": "cnf", "date": "d"}
MOST = 0.8  # of the cells are numbers, or dates, in such a field
MANY_VALUES = 30
_NAMES_A_CODE = re.compile(
    r"(?i)(?<![a-z])(ids?|zip|zipcode|postcode|postal|plz|code|sku|phone|mobile|tel|no|nr|number|iban|account|key)$"
    r"|(?-i:[a-z](ID|Id|Code|No|Number))$"
)
_NAMES_A_SIZE = re.compile(r"(?i)amount|price|cost|total|salary|income|pay|wage|balance|value|size|count|bytes|revenue")


class Layout(NamedTuple):
    """Of a table of fields. Each is (features,)."""

    fields: Array
    views: Array  # letters, as bytes
    documents: Array

    @classmethod
    def of(cls, counts: Counts) -> "Layout":
        tens, ones, views = (counts.term_bytes[counts.term_starts[:-1] + place].astype(np.int64) for place in range(3))
        once = counts.total or counts
        return cls(
            10 * (tens - ord("0")) + ones - ord("0"), views, np.diff(starts_of(once.cell_documents)[once.row_starts])
        )

    def rows(self, field: int, view: str) -> Array:
        return np.flatnonzero((self.fields == field) & (self.views == ord(view)))


def kinds_of(fields: Fields, counts: Counts, layout: Layout) -> Iterator[str | None]:
    """None for a field whose cells were all empty."""
    for number, field in enumerate(fields):
        cells = {counts.term(row)[3:]: int(layout.documents[row]) for row in layout.rows(number, "s").tolist()}
        yield (field.kind or _kind_by_cells(field, number, cells, counts, layout)) if cells.get("") else None


def _kind_by_cells(field: Field, number: int, cells: dict[str, int], counts: Counts, layout: Layout) -> str:
    """`cells` counts those of each sort, and all under the empty name."""
    filled = cells[""]
    values = layout.rows(number, "c")
    if cells.get("d", 0) >= MOST * filled:
        return "date"
    if cells.get("n", 0) >= MOST * filled:
        return "category" if _are_codes(field.name, cells, counts.terms.take(arrow.array(values))) else "number"
    has_phrases = layout.documents[layout.rows(number, "p")].sum() >= filled / 2
    different = len(values) + filled - layout.documents[values].sum()  # long cells have no token of their own
    return "text" if has_phrases and different > min(filled / 2, max(MANY_VALUES, filled / 20)) else "category"


def _are_codes(name: str, cells: dict[str, int], terms: pa.Array) -> bool:
    """Ids and postcodes are written in digits, and are no sizes."""
    widths = {int(sort[1:]): size for sort, size in cells.items() if sort.startswith("i")}
    if sum(widths.values()) + cells.get("z", 0) < cells["n"]:  # some have a sign or a fraction
        return False
    if _NAMES_A_CODE.search(name) or 100 * cells.get("z", 0) >= cells["n"]:
        return True
    if _NAMES_A_SIZE.search(name) or cells["n"] < MANY_VALUES:
        return False
    if len(widths) == 1 and min(widths) >= 5:
        return True
    digits = pc.utf8_slice_codeunits(terms.view(pa.large_string()), 3)
    numbers = arrow.to_numpy(digits.filter(pc.ascii_is_decimal(digits)).cast(pa.float64()))
    return bool(len(numbers) == cells["n"] and np.ptp(numbers) < 10 * len(numbers))  # so close, and none came twice
