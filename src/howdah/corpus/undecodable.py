"""Under --skip-bad, bytes that are not text become a mark, so that any format can be parsed. Here its rows go."""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus.io.source import UNDECODABLE, Source
from howdah.corpus.writers.cells import as_plain
from howdah.documents.batch import Batch
from howdah.documents.tally import Tally


def without_undecodable(batch: Batch, source: Source) -> tuple[Batch, Tally]:
    if source.first_undecodable is None:
        return batch, Tally()
    parts = [part for part in (batch.texts, batch.labels, batch.ids, batch.others, batch.originals) if part is not None]
    tables = (part if isinstance(part, pa.Table) else pa.table([part], [""]) for part in parts)
    columns = (as_plain(column.combine_chunks()) for table in tables for column in table.columns)
    is_broken = reduce(pc.or_, (pc.match_substring(column, UNDECODABLE).fill_null(False) for column in columns))
    if not is_broken.true_count:
        return batch, Tally()
    return batch.filter(pc.invert(is_broken)), source.broken(*source.first_undecodable, is_broken.true_count)
