"""Mahout's format: a label, a tab and the text on each line. Quotes have no meaning."""

import pyarrow.compute as pc

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.corpus.layout.header import check_first_row_is_data
from howdah.documents.corpus import Stream
from howdah.documents.tally import skipped

LAYOUT = Layout(texts=(1,), label=0, id=None)


def read(source: Source) -> Stream:
    rows = [line.split("\t", 1) for line in source.head[:200] if "\t" in line]
    if rows and source.options.format != "tabbed":
        check_first_row_is_data(rows, 1, 0, source)
    for block in source.blocks():
        lines = block.lines()
        filled = pc.not_equal(pc.utf8_trim_whitespace(lines), "")
        parts = pc.split_pattern(lines, "\t", max_splits=1)
        broken = pc.index(pc.and_(filled, pc.less(pc.list_value_length(parts), 2)), True).as_py()
        if broken >= 0:
            plain = "For plain text, give --format lines; for a column with a header, --text-column NAME."
            cure = "Mend or remove the line." if source.request.labelled else plain
            raise source.error(f"there is no tab between a label and a text. {cure}", block.first_line + broken)
        yield skipped("blank line", filled.false_count)
        parts = parts.filter(filled)
        yield from LAYOUT.batches(["label", "text"], {i: pc.list_element(parts, i) for i in (0, 1)}, source)
