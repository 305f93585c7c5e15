"""Mahout's format: a label, a tab and the text on each line. Quotes have no meaning."""

from collections.abc import Iterator

import pyarrow.compute as pc

from howdah.corpus.batch import Batch
from howdah.corpus.source import Source


def read(source: Source) -> Iterator[Batch]:
    for block in source.blocks():
        lines = block.lines()
        filled = pc.not_equal(pc.utf8_trim_whitespace(lines), "")
        parts = pc.split_pattern(lines, "\t", max_splits=1)
        broken = pc.index(pc.and_(filled, pc.less(pc.list_value_length(parts), 2)), True).as_py()
        if broken >= 0:
            raise source.error(
                "there is no tab between a label and a text. Mend or remove the line.", block.first_line + broken
            )
        source.tally.skip("blank line", filled.false_count)
        parts = parts.filter(filled)
        yield Batch(pc.list_element(parts, 1), pc.list_element(parts, 0))
