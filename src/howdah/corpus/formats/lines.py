"""A text on each line, with no label. A blank line is a document too, so that answers line up with lines."""

import pyarrow.compute as pc

from howdah.corpus.io.source import Source
from howdah.corpus.layout.choosing import choose_layout
from howdah.corpus.layout.columns import Layout
from howdah.documents.corpus import Stream
from howdah.documents.tally import skipped
from howdah.documents.usual_names import LABEL_NAMES, find_named


def read(source: Source) -> Stream:
    if source.request.needs_labels and source.head and not has_label_in_path(source):
        raise source.error("plain lines have no labels. If they all have one, give --from LABEL=PATH.")
    is_labelled = source.request.labelled and bool(source.head) and has_label_in_path(source)
    layout = choose_layout(["text"], source) if is_labelled else Layout(("text",), texts=(0,))
    for block in source.blocks() if is_labelled or not source.request.needs_labels else ():
        lines = block.lines()
        if is_labelled or source.file.label is not None:  # then there is nothing to line up with
            filled = pc.not_equal(pc.utf8_trim_whitespace(lines), "")
            yield skipped("blank line", filled.false_count)
            lines = lines.filter(filled)
        yield from layout.batches(
            {0: lines}, source, originals=block.whole_lines() if source.request.originals else None
        )


def has_label_in_path(source: Source) -> bool:
    """As in `label=spam/part-0.txt`, which Spark writes."""
    keys = list(source.file.partitions)
    return bool(find_named(LABEL_NAMES, keys, range(len(keys))))
