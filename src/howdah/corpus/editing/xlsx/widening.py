"""Makes new columns a part of what the rows are sorted with. Else an answer would be parted from its label."""

import re
from collections.abc import Mapping
from functools import partial

from howdah.corpus.editing.xlsx.markup import Element, as_cell_text, changed, elements, first
from howdah.corpus.io.blocks import Block

MARGIN = 4  # characters beside a column's name, for a filter's button


class Widening:
    def __init__(self, names: Mapping[int, str], header_row: int, text: int, last_used: int) -> None:
        """`names` are those of the new columns, which are neighbours. `text` is the column of the texts, and
        `last_used` the last before the new ones that has anything in it.
        """
        self._last_used = last_used
        self.leaves_them_outside = False  # of a filter or a table, which would have to take in other things too
        self._names, self._header_row, self._text = names, header_row, text

    def head(self, xml: bytes, prefix: bytes) -> bytes:
        xml = changed(xml, "dimension", self._with_wider_ref)
        if first(xml, "cols") is None:  # they come last before the rows
            xml += bytes(Element(prefix, b"cols"))
        return changed(xml, "cols", self._with_widths)

    def tail(self, xml: bytes) -> bytes:
        return changed(xml, "autoFilter", self._with_wider_filter, most=0)

    def workbook(self, xml: bytes, sheet: int) -> bytes:
        """LibreOffice takes a filter's range from here."""

        def widened(name: Element) -> Element:
            is_filter = (name.get("name"), name.get("localSheetId")) == ("_xlnm._FilterDatabase", str(sheet))
            if not is_filter or not (found := re.fullmatch(r"(?s)(.*!)([$A-Z\d]+:[$A-Z\d]+)", name.inside.decode())):
                return name
            wider = self._wider(block := Block.named(found[2]))
            return (
                name
                if wider == block or block.right < self._last_used
                else name._replace(inside=(found[1] + wider.name("$")).encode())
            )

        return changed(xml, "definedName", widened, most=0)

    def table(self, xml: bytes) -> bytes:
        if (table := first(xml, "table")) is None or self._wider(block := Block.named(table.get("ref"))) == block:
            return xml
        has_header = block.top == self._header_row and table.get("headerRowCount") != "0"
        if not has_header or block.right + 1 != min(self._names) or table.get("tableType", "worksheet") != "worksheet":
            self.leaves_them_outside = True
            return xml
        xml = changed(changed(xml, "table", self._with_wider_ref), "autoFilter", self._with_wider_ref)
        return changed(xml, "tableColumns", self._with_table_columns)

    def _wider(self, block: Block) -> Block:
        has_texts = block.has_column(self._text) and block.top - 1 <= self._header_row <= block.bottom
        return block._replace(right=max(block.right, *self._names)) if has_texts else block

    def _with_wider_ref(self, element: Element) -> Element:
        wider = self._wider(block := Block.named(element.get("ref", "A1")))
        return element if wider == block else element.with_values(ref=wider.name())

    def _with_wider_filter(self, element: Element) -> Element:
        wider = self._with_wider_ref(element)
        if wider != element and Block.named(element.get("ref")).right < self._last_used:
            self.leaves_them_outside = True
            return element
        return wider

    def _with_table_columns(self, listing: Element) -> Element:
        ids = [int(own.get("id", "0")) for own in elements(listing.inside, "tableColumn")]
        new = enumerate(map(as_cell_text, self._names.values()), max(ids, default=0) + 1)
        listing = listing.extended(*(listing.child("tableColumn", id=id, name=name) for id, name in new))
        return listing.with_values(count=len(ids) + len(self._names))

    def _with_widths(self, listing: Element) -> Element:
        """An entry is for a run of columns, counted from 1, and no two may overlap."""
        low = min(self._names) + 1
        high = max(self._names) + 1
        new = partial(listing.child, "col", customWidth=1)
        columns = [new(min=own + 1, max=own + 1, width=len(name) + MARGIN) for own, name in self._names.items()]
        for old in elements(listing.inside, "col"):
            start, end = int(old.get("min")), int(old.get("max"))
            columns += [old.with_values(max=min(end, low - 1))] * (start < low)
            columns += [old.with_values(min=max(start, high + 1))] * (end > high)
        return listing._replace(inside=b"").extended(*sorted(columns, key=lambda own: int(own.get("min"))))
