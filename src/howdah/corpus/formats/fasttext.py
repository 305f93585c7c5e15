"""fastText's format: on each line a text, in which the words that start with `__label__` are its labels."""

import re

import pyarrow as pa

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.documents.corpus import Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import skipped

_TAG = re.compile(r"__label__(?<!\S__label__)(\S*)")


def read(source: Source) -> Stream:
    for block in source.blocks():
        lines = block.lines().to_pylist()
        rows = [_TAG.split(line) for line in lines if line.strip()]
        yield skipped("blank line", len(lines) - len(rows))
        labels = pa.array([row[1::2] for row in rows], pa.list_(pa.large_string()))
        texts = text_array(["".join(row[0::2]).strip() for row in rows])
        yield from Layout((1,), 0, None).batches(["label", "text"], {0: labels, 1: texts}, source)
