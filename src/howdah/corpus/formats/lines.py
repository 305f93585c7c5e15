"""A text on each line, with no label. A blank line is a document too, so that answers line up with lines."""

import pyarrow.compute as pc

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.documents.corpus import Stream
from howdah.documents.tally import skipped


def read(source: Source) -> Stream:
    if source.request.labelled and source.head:
        raise source.error("plain lines have no labels. If they all have one, give --from LABEL=PATH.")
    for block in () if source.request.labelled else source.blocks():
        lines = block.lines()
        if source.file.label is not None:  # then there is nothing to line up with
            filled = pc.not_equal(pc.utf8_trim_whitespace(lines), "")
            yield skipped("blank line", filled.false_count)
            lines = lines.filter(filled)
        yield from Layout(("text",), texts=(0,)).batches({0: lines}, source)
