"""fastText's format: on each line a text, in which the words that start with `__label__` are its labels."""

import re

import pyarrow as pa

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.documents.batch import gaps_before
from howdah.documents.corpus import Stream
from howdah.documents.labels import as_text
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally, skipped
from howdah.errors import quoted

PREFIX = "__label__"
TAG = re.compile(r"__label__(?<!\S__label__)(\S*)")
LAYOUT = Layout(("label", "text"), texts=(1,), labels=(0,))


def read(source: Source) -> Stream:
    for block in source.blocks():
        lines = block.lines().to_pylist()
        rows = {number: TAG.split(line) for number, line in enumerate(lines, block.first_line) if line.strip()}
        yield skipped("blank line", len(lines) - len(rows))
        faults = _faults({label for row in rows.values() for label in row[1::2]}, source)
        tally, gaps = Tally(), None
        if broken := [number for number, row in rows.items() if faults and not faults.keys().isdisjoint(row[1::2])]:
            fault = next(faults[label] for label in rows[broken[0]][1::2] if label in faults)
            tally = source.broken(fault, broken[0], len(broken))
            rows = {number: rows[number] for number in sorted(rows.keys() - broken)}
            gaps = gaps_before(list(rows), broken)
        labels = pa.array([row[1::2] or None for row in rows.values()], pa.list_(pa.large_string()))
        texts = text_array(["".join(row[0::2]).strip() for row in rows.values()])
        yield from LAYOUT.batches({0: labels, 1: texts}, source, gaps=gaps)
        yield tally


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
