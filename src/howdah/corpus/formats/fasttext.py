"""fastText's format: on each line a text, in which the words that start with `__label__` are its labels."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.corpus.io.source import Lines, Source
from howdah.corpus.layout.columns import Layout
from howdah.documents.batch import Batch, gaps_before
from howdah.documents.corpus import Stream
from howdah.documents.labels import as_text
from howdah.documents.tally import Tally, skipped
from howdah.errors import quoted
from howdah.kernels.tags import split_tags
from howdah.parallel import map_in_threads

PREFIX = "__label__"
TAG = re.compile(r"__label__(?<!\S__label__)(\S*)")
LAYOUT = Layout(("label", "text"), texts=(1,), labels=(0,))


def read(source: Source) -> Stream:
    for items in map_in_threads(partial(_read_block, source), source.blocks(), source.request.threads):
        yield from items


def _read_block(source: Source, block: Lines) -> list[Batch | Tally]:
    text_starts, text_bytes, label_starts, label_bytes, starts = split_tags(block.data, block.count)
    texts = pc.utf8_trim_whitespace(_strings(text_starts, text_bytes))
    each = _strings(label_starts, label_bytes)
    has_none = starts[1:] == starts[:-1]
    labels = pa.ListArray.from_arrays(starts, each, mask=arrow.array(has_none))
    kept = ~has_none | (arrow.to_numpy(pc.binary_length(texts)) > 0)
    tally = skipped("blank line", len(kept) - int(kept.sum()))
    gaps = None
    if faults := _faults(set(each.unique().to_pylist()), source):
        places = np.flatnonzero(arrow.to_numpy(pc.is_in(each, arrow.array(list(faults), each.type))))
        broken = np.unique(starts.searchsorted(places, "right") - 1)
        tally += source.broken(faults[each[places[0]].as_py()], block.first_line + int(broken[0]), len(broken))
        kept[broken] = False
        gaps = gaps_before(np.flatnonzero(kept), broken)
    if not kept.all():
        labels = labels.filter(kept)
        texts = texts.filter(kept)
    originals = block.whole_lines().filter(kept) if source.request.originals else None
    return [*LAYOUT.batches({0: labels, 1: texts}, source, gaps=gaps, originals=originals), tally]


def _strings(starts: Array, content: Array) -> pa.Array:
    return pa.Array.from_buffers(
        pa.large_string(), len(starts) - 1, [None, pa.py_buffer(starts), pa.py_buffer(content)]
    )


def _faults(labels: set[str], source: Source) -> dict[str, str]:
    """What is wrong with the labels that have run into another, or into the text."""
    labels -= set(map(as_text, source.request.known_labels))
    marks = PREFIX if source.options.label_separator == "none" else f"{PREFIX}|[,;]"
    return {
        label: f"the label {quoted(label)} runs on past {quoted(found[0])}. Put a space after each label"
        + ("." if found[0] == PREFIX else ", or give --label-separator none if this is one label.")
        for label in labels
        if (found := re.search(marks, label))
    }
