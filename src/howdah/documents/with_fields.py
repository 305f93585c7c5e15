"""A document with fields is still one string: its text, and then each field's cell after a mark.

So samples, the ledger, spools and Spark carry the fields with no code of their own. A document whose cells are all
empty is just its text.
"""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.fields import Fields

MARK = "\ufdd1"  # Unicode keeps it for a program's own use. kernels/texts.pxd looks for its bytes.
_TEXT = pa.large_string()


def without_marks(texts: pa.Array) -> pa.Array:
    """So that no text can pass a part of itself off as a field."""
    return pc.replace_substring(texts, MARK, " ") if pc.match_substring(texts, MARK).true_count else texts


def joined(texts: pa.Array, cells: Sequence[pa.Array]) -> pa.Array:
    """`cells` has a column for each field, with no nulls."""
    if not cells:
        return texts
    empty = arrow.scalar("", _TEXT)
    mark = arrow.scalar(MARK, _TEXT)
    tails = pc.binary_join_element_wise(empty, *map(without_marks, cells), mark)
    tails = pc.if_else(pc.equal(tails, arrow.scalar(MARK * len(cells), _TEXT)), empty, tails)
    return pc.binary_join_element_wise(without_marks(texts.cast(_TEXT).fill_null(empty)), tails, empty)


def document_of(text: str, cells: Sequence[str]) -> str:
    """The same for one."""
    return MARK.join([part.replace(MARK, " ") for part in (text, *(cells if any(cells) else ()))])


def text_of(document: str) -> str:
    return document.partition(MARK)[0]


def named_cells(document: str, fields: Fields) -> dict[str, str]:
    return dict(zip((field.name for field in fields), document.split(MARK)[1:] + [""] * len(fields), strict=False))


def texts_of(documents: pa.Array) -> pa.Array:
    return pc.list_element(pc.split_pattern(documents, MARK, max_splits=1), 0)
