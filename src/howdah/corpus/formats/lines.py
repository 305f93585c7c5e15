"""A text on each line, with no label. A blank line is a document too, so that answers line up with lines."""

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.documents.corpus import Stream


def read(source: Source) -> Stream:
    if source.request.labelled and source.head:
        raise source.error("plain lines have no labels. They can only be predicted on.")
    for block in () if source.request.labelled else source.blocks():
        yield from Layout((0,), None, None).batches(["text"], {0: block.lines()}, source)
