"""What CSV files and sheets share: rows of text cells, below a heading."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.corpus.io.formulas import unguarded
from howdah.corpus.io.source import Source
from howdah.corpus.layout.header import Heading
from howdah.documents.corpus import Stream
from howdah.documents.tally import skipped


def batches(
    columns: list[pa.Array],
    heading: Heading,
    source: Source,
    numbers: Array,
    others: pa.Table | None = None,
    gaps: pa.Array = None,
    originals: Any = None,
) -> Stream:
    """Drops the empty rows, and the header where it comes again, as in files that were joined.

    `numbers` are those of the rows. `others` are the same columns in their own types, where the format has types.
    """
    names = heading.layout.names[: heading.width]
    if others is None and source.request.other_columns:
        others = pa.table(list(map(unguarded, columns)), names)
    if originals is None and source.request.originals:
        originals = pa.table(columns, list(map(str, range(len(columns)))))
    rows = arrow.array(numbers) if source.request.row_numbers else None
    trimmed = [pc.ascii_trim_whitespace(column) for column in columns]
    unwanted: dict[str, Sequence[str]] = {}
    if len(columns) > 1 and not source.request.every_row:  # in one column, each row gets an answer
        unwanted["blank row"] = [""] * len(columns)
        if heading.rows:
            unwanted["repeated header"] = names
    for reason, cells in unwanted.items():
        found = reduce(pc.and_, map(pc.equal, trimmed, arrow.array(list(cells), pa.large_string())))
        if found.true_count:
            yield skipped(reason, found.true_count)
            trimmed = [column.filter(pc.invert(found)) for column in trimmed]
            others, gaps, originals, rows = (
                None if part is None else part.filter(pc.invert(found)) for part in (others, gaps, originals, rows)
            )
    yield from heading.layout.batches(
        {index: unguarded(trimmed[index]) for index in heading.layout.used}, source, others, gaps, originals, rows
    )
