"""A first pass over a sheet, which finds the labels that must stay, and the room for new columns."""

import numpy as np

from howdah.arrays import Array
from howdah.corpus.editing.xlsx.cells import Sheet
from howdah.corpus.editing.xlsx.markup import elements
from howdah.corpus.formats.package import Table
from howdah.corpus.io.blocks import MOST_COLUMNS, MOST_ROWS, Block
from howdah.kernels.sheet_cells import COMPUTED, EMPTY, END_OF_ROW


class Survey:
    def __init__(self, sheet: Sheet, tables: list[Table], header_row: int, label: int = -1) -> None:
        """`label` is the column of the labels, if there is one yet."""
        self._is_used = np.zeros(END_OF_ROW + 1, bool)  # by column, from the header down
        self._is_locked = np.zeros(MOST_ROWS + 2, bool)  # by row
        styles = {0}
        blocks = []
        for xml, cells in sheet.rows():
            self._is_used[cells["column"][(cells["content"] != EMPTY) & (cells["row"] >= header_row)]] = True
            labels = cells[cells["column"] == label]
            self._is_locked[np.minimum(labels["row"][labels["content"] == COMPUTED], MOST_ROWS + 1)] = True
            styles.update(np.unique(cells["style"][np.isin(cells["column"], (label, END_OF_ROW))]).tolist())
            if b"array" in xml:  # such a formula stands only in the first of its cells
                blocks += [Block.named(own.get("ref")) for own in elements(xml, "f") if own.get("t") == "array"]
        blocks += [Block.named(own.get("ref")) for own in elements(sheet.tail, "mergeCell")]
        for block, totals in tables:
            self._is_used[block.left : block.right + 1] |= block.bottom >= header_row
            blocks += [totals] if totals else []
        for block in blocks:
            self._is_used[block.left : block.right + 1] |= block.bottom >= header_row
            self._is_locked[block.top : block.bottom + 1] |= block.has_column(label)
        columns = elements(sheet.head, "col")
        own = (own for own in columns if int(own.get("min", "0")) <= label + 1 <= int(own.get("max", "0")))
        self.column_style = next((int(column.get("style", "0")) for column in own), 0)
        self.label_styles = sorted((styles | {self.column_style}) - {-1})  # all that a label may come to have

    def is_locked(self, rows: Array) -> Array:
        is_locked: Array = self._is_locked[np.minimum(rows, MOST_ROWS + 1)]
        return is_locked

    def last_used_before(self, column: int) -> int:
        return int(np.flatnonzero(self._is_used[:column]).max(initial=0))

    def free_columns(self, after: int, count: int) -> range | None:
        """The first run of so many that are empty."""
        runs = (range(start, start + count) for start in range(after + 1, MOST_COLUMNS - count + 1))
        return next((run for run in runs if not self._is_used[run.start : run.stop].any()), None)
