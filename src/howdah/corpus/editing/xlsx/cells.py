"""A sheet's XML as a stream of rows, and new cells spliced into it."""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.corpus.editing.editor import WHOLE_NUMBER
from howdah.corpus.editing.xlsx.markup import as_cell_text
from howdah.corpus.formats.package import CHUNK_BYTES, Package
from howdah.corpus.io.blocks import column_name
from howdah.corpus.writers.cells import EMPTY, TEXT, content_of, joined
from howdah.kernels.sheet_cells import END_OF_ROW, cells_in

_START = re.compile(rb"<([\w.-]+:|)sheetData\s*>")


class Rows(NamedTuple):
    xml: bytes
    cells: Array  # as the kernel gives them

    def at(self, rows: Array, column: int) -> tuple[Array, Array]:
        """Each row's cell in a column, and whether it has one. If not, the entry before which it would stand."""
        keys = self.cells["row"] * (END_OF_ROW + 1) + self.cells["column"]
        cells = self.cells[np.searchsorted(keys, rows * (END_OF_ROW + 1) + column)]
        return cells, cells["column"] == column


class Sheet:
    """`head` is all that comes before the rows, and `tail` all after them. Both are known once they were read."""

    def __init__(self, package: Package, part: str) -> None:
        self._package, self._part = package, part
        self.head, self.prefix, self.tail = b"", b"", b""

    def rows(self) -> Iterator[Rows]:
        with self._package.archive.open(self._part) as stream:
            xml = stream.read(CHUNK_BYTES)
            last_row = 0
            has_ended = False

            def more() -> bytes:
                if not (chunk := stream.read(max(CHUNK_BYTES, len(xml)))):
                    raise self._package.unusual("the sheet")
                return chunk

            while not (start := _START.search(xml)):
                xml += more()
            self.head = xml[: start.start()]
            self.prefix = start[1]
            xml = xml[start.end() :]
            while not has_ended:
                cells, size, has_ended = cells_in(xml, last_row)
                if (np.diff(cells["row"] * (END_OF_ROW + 1) + cells["column"], prepend=last_row) <= 0).any():
                    raise self._package.unusual("the order of the cells")
                if len(cells):
                    yield Rows(xml[:size], cells)
                    last_row = int(cells["row"][-1])
                xml = xml[size:] + (stream.read() if has_ended else more())
            self.tail = xml[xml.index(b">", xml.index(b"</%bsheetData" % self.prefix)) + 1 :]


class Splices(NamedTuple):
    """New XML for some stretches of the old."""

    starts: Array
    ends: Array
    texts: pa.Array


def new_cells(rows: Array, column: int, values: pa.Array, styles: Array, prefix: bytes, are_numbers: bool) -> pa.Array:
    """Texts stand in the cells themselves, so that the workbook's list of shared strings stays as it is."""
    c, v, inline, t = (f"{prefix.decode()}{name}" for name in ("c", "v", "is", "t"))

    def ending(value: str) -> str:
        if not value:
            return "/>"
        if re.fullmatch(WHOLE_NUMBER, value):
            return f"><{v}>{value}</{v}></{c}>"
        text = escape(as_cell_text(value), quote=False)
        return f' t="inlineStr"><{inline}><{t} xml:space="preserve">{text}</{t}></{inline}></{c}>'

    if are_numbers:
        endings = pc.if_else(
            pc.equal(values, EMPTY), arrow.scalar("/>", TEXT), joined(f"><{v}>", values, f"</{v}></{c}>")
        )
    else:
        encoded = values.dictionary_encode()
        endings = arrow.array(list(map(ending, encoded.dictionary.to_pylist())), TEXT).take(encoded.indices)
    return joined(f'<{c} r="{column_name(column)}', as_digits(rows), '" s="', as_digits(styles), '"', endings)


def as_digits(numbers: Array) -> pa.Array:
    return arrow.array(numbers).cast(TEXT)


def spliced(xml: bytes, splices: list[Splices]) -> bytes:
    """Of two that are put in at one place, the earlier in the list comes first."""
    starts, ends = (np.concatenate([own[side] for own in splices]) for side in (0, 1))
    order = np.argsort(starts, kind="stable")
    edges = np.concatenate([[0], np.column_stack([starts[order], ends[order]]).ravel(), [len(xml)]])
    stretches = pa.Array.from_buffers(TEXT, len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(xml)])
    kept = stretches.take(arrow.array(np.arange(0, len(stretches) - 1, 2)))
    texts = pa.concat_arrays([own.texts for own in splices]).take(arrow.array(order))
    return content_of(joined(kept, texts)).to_pybytes() + xml[edges[-2] :]  # type: ignore[no-any-return]
