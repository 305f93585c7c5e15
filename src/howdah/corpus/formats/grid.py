"""What CSV files and sheets share: rows of text cells, below a heading."""

from collections.abc import Iterable, Iterator
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus.io.formulas import unguarded
from howdah.corpus.io.source import Source
from howdah.corpus.layout.header import Heading, Row
from howdah.documents.batch import BATCH_BYTES
from howdah.documents.corpus import Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import skipped
from howdah.parallel import in_groups


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def columns_of(rows: Iterable[Row], width: int) -> Iterator[list[pa.Array]]:
    for group in in_groups(rows, lambda row: sum(map(len, row)), BATCH_BYTES):
        yield [text_array([row[index] if index < len(row) else "" for row in group]) for index in range(width)]


def batches(columns: list[pa.Array], heading: Heading, source: Source) -> Stream:
    """Drops the empty rows, and the header where it comes again, as in files that were joined."""
    trimmed = [pc.ascii_trim_whitespace(column) for column in columns]
    unwanted = {}
    if len(columns) > 1:
        unwanted["blank row"] = [""] * len(columns)
        if heading.rows:
            unwanted["repeated header"] = heading.names
    for reason, cells in unwanted.items():
        found = reduce(pc.and_, map(pc.equal, trimmed, cells))
        if found.true_count:
            yield skipped(reason, found.true_count)
            trimmed = [column.filter(pc.invert(found)) for column in trimmed]
    yield from heading.layout.batches(heading.names, dict(enumerate(map(unguarded, trimmed))), source)
