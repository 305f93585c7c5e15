"""A text on each line, with no label. A blank line is a document too, so that answers line up with lines."""

from collections.abc import Iterator

from howdah.corpus.batch import Batch
from howdah.corpus.columns import Layout
from howdah.corpus.source import Source


def read(source: Source) -> Iterator[Batch]:
    if source.request.labelled and source.head:
        raise source.error("plain lines have no labels. They can only be predicted on.")
    for block in () if source.request.labelled else source.blocks():
        yield from Layout((0,), None, None).batches(["text"], {0: block.lines()}, source)
