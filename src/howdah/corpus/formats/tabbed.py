"""Mahout's format: a label, a tab and the text on each line. Quotes have no meaning."""

import pyarrow.compute as pc

from howdah import arrow
from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.corpus.layout.header import check_first_row_is_data
from howdah.documents.batch import gaps_before
from howdah.documents.corpus import Stream
from howdah.documents.tally import Tally, skipped

LAYOUT = Layout(("label", "text"), texts=(1,), labels=(0,))


def read(source: Source) -> Stream:
    rows = [line.split("\t", 1) for line in source.head[:200] if "\t" in line]
    if rows and source.options.format != "tabbed":
        check_first_row_is_data(rows, LAYOUT, source)
    for block in source.blocks():
        lines = block.lines()
        filled = pc.not_equal(pc.utf8_trim_whitespace(lines), "")
        parts = pc.split_pattern(lines, "\t", max_splits=1)
        broken = pc.and_(filled, pc.less(pc.list_value_length(parts), 2))
        tally = Tally()
        gaps = None
        is_kept = pc.and_not(filled, broken)
        if broken.true_count:
            gaps = gaps_before(*(arrow.to_numpy(pc.indices_nonzero(rows)) for rows in (is_kept, broken)))
            cure = "Mend the line, or give --quotes csv if a quoted text goes on here."
            line = block.first_line + pc.index(broken, True).as_py()
            tally = source.broken(f"there is no tab between a label and a text. {cure}", line, broken.true_count)
        yield skipped("blank line", filled.false_count)
        parts = parts.filter(is_kept)
        yield from LAYOUT.batches({index: pc.list_element(parts, index) for index in (0, 1)}, source, gaps=gaps)
        yield tally
