"""An object on each line. Arrow parses a block if its columns each have one type, and Python any other."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from howdah import arrow
from howdah.corpus.formats.json import values
from howdah.corpus.formats.json.values import Record
from howdah.corpus.io.source import Lines, Source
from howdah.corpus.layout.choosing import choose_layout
from howdah.corpus.layout.columns import JSON_SHAPE, Layout
from howdah.corpus.layout.lengths import ROWS_LOOKED_AT
from howdah.corpus.layout.nested import cells_at, paths_in, pick
from howdah.documents.batch import Batch
from howdah.documents.corpus import Stream
from howdah.documents.tally import Tally, skipped
from howdah.errors import HowdahError, listed, quoted
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.parallel import map_in_threads

FIRST_ROWS = 1000  # from which the columns and their types are told
ID_KEYS = ("id", "ID", "Id")  # looked for in every row, where the first rows have none


def read(source: Source) -> Stream:
    return read_blocks(source.blocks(), source)


def read_blocks(blocks: Iterator[Lines], source: Source, texts_too: bool = False) -> Stream:
    """With `texts_too`, a line may be a bare text."""
    held: list[Lines] = []
    first: list[Record] = []
    layout, problem = None, None
    # A column may be missing from the first rows, so more are read until the layout is clear.
    for block in source.blocks_from_start() if source.span else blocks:
        held.append(block)
        first += _examples(block, source, texts_too)
        try:
            layout = _layout_of(first, source) if first else None
        except HowdahError as error:
            problem = error
        if layout or sum(len(block.data) for block in held) > MAX_DOCUMENT_BYTES // 4:
            break
    if layout is None and problem:
        raise problem
    rest = blocks if source.span else chain(held, blocks)
    if layout is None:
        yield from (_only_broken(block, source, texts_too) for block in rest)
        return
    yield layout.tally
    table = _Table(layout, first, source, texts_too)
    yield from chain.from_iterable(map_in_threads(table.read, rest, source.request.threads))


def _examples(block: Lines, source: Source, texts_too: bool) -> list[Record]:
    """Its first objects. All are taken unless the later ones have just the same keys, as they mostly do."""
    head = replace(block, data=block.data[: block.line_starts[min(FIRST_ROWS, block.count)]])
    records = _parse_slowly(head, source, texts_too)[0]
    if head.count == block.count or values.has_only_keys(block.data, values.keys_in(records)):
        return records
    return _parse_slowly(block, source, texts_too)[0]


def _layout_of(records: list[Record], source: Source) -> Layout:
    keys = values.keys_in(records)
    paths = paths_in(records[:FIRST_ROWS])
    return choose_layout(keys, source, paths, lambda: cells_at([*keys, *paths], records[:ROWS_LOOKED_AT]))


def _only_broken(block: Lines, source: Source, texts_too: bool) -> Tally:
    records, _, tally, _ = _parse_slowly(block, source, texts_too)
    if records:
        raise source.error("there is no object near the start of the file.")
    return tally


class _Table:
    """The columns that the first rows showed."""

    def __init__(self, layout: Layout, first: list[Record], source: Source, texts_too: bool) -> None:
        self.layout, self.source, self.texts_too = layout, source, texts_too
        self.text_keys = {layout.names[index] for index in layout.texts}
        self.keys_beside_text = set(values.keys_in([record for record in first if self._has_text(record)]))
        self.types = {
            layout.names[index]: values.arrow_type([pick(record, layout.names[index]) for record in first])
            for index in layout.used
        }
        self.top_keys = set(values.keys_in(first))

    def read(self, block: Lines) -> list[Batch | Tally]:
        layout = self.layout
        late_ids = [key for key in ID_KEYS if key not in layout.names] if layout.id is None else []
        columns = self._parse_quickly(block, late_ids)
        tally = Tally()
        data = block.data
        gaps = None
        if columns is None:
            records, lines, tally, gaps = _parse_slowly(block, self.source, self.texts_too, self._fault)
            columns = {path: values.column([pick(row, path) for row in records]) for path in [*self.types, *late_ids]}
            data = b"\n".join([*lines, b""])
        for key in late_ids:
            if columns[key].null_count < len(columns[key]):
                layout = replace(layout, names=(*layout.names, key), id=len(layout.names))
                break
        used = {index: columns[layout.names[index]] for index in layout.used}
        others = values.raw_columns(data, len(used[layout.used[0]])) if self.source.request.other_columns else None
        originals = (
            (block if data is block.data else Lines(data, 0)).whole_lines() if self.source.request.originals else None
        )
        return [*layout.batches(used, self.source, others, gaps, originals), tally]

    def _has_text(self, record: Record) -> bool:
        return any(key in record or pick(record, key) is not None for key in self.text_keys)

    def _fault(self, record: Record) -> str | None:
        """Spark leaves a null out, so a row may lack its text. But not with a new key in its place."""
        if self._has_text(record) or not (new := record.keys() - self.keys_beside_text):
            return None
        return (
            f"this row has {listed(sorted(new), 3)} in place of {listed(sorted(self.text_keys))}. "
            "If both hold text, give --text-column for each."
        )

    def _parse_quickly(self, block: Lines, late_ids: list[str]) -> dict[str, pa.Array] | None:
        data = block.data
        # Some versions of Arrow crash on a block that starts with `null`.
        if not _OPENING.match(data):
            return None
        for id_type in [pa.large_string(), pa.int64()][: 2 if late_ids else 1]:
            types = self.types | dict.fromkeys(late_ids, id_type)
            keys = {path: [path] if path in self.top_keys else path.split(".") for path in types}
            with suppress(pa.ArrowInvalid, TypeError, UnicodeError):
                table = pyarrow.json.read_json(
                    pa.BufferReader(data),
                    pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                    pyarrow.json.ParseOptions(
                        explicit_schema=pa.schema(values.struct_of([(keys[path], types[path]) for path in types])),
                        unexpected_field_behavior="ignore",
                    ),
                )
                table.validate(full=True)
                rows = table.to_struct_array().chunk(0)
                columns = {path: pc.struct_field(rows, keys[path]) for path in types}
                # Arrow also takes `null` for a row, and does not mind where lines end.
                lacks_text = all(columns[key].null_count for key in self.text_keys & types.keys())
                return None if lacks_text or len(table) != block.count else columns
        return None


_OPENING = re.compile(rb"\s*\{")


def _parse_slowly(
    block: Lines, source: Source, texts_too: bool, fault_of: Callable[[Record], str | None] = lambda _: None
) -> tuple[list[Record], list[bytes], Tally, pa.Array]:
    """The objects, the line of each, what was passed over, and how many broken lines come before each."""
    records, lines, blank, gaps = [], [], 0, []
    faults: list[tuple[str, int]] = []
    end = 0
    for line in block.data.split(b"\n")[:-1] if block.data.strip() else ():
        end += len(line) + 1
        if not line.strip():
            blank += not texts_too
            continue
        try:
            record = json.loads(line.decode())
        except (ValueError, RecursionError) as error:
            if line.strip() == b"{":
                raise source.error(f"this is one large object. {JSON_SHAPE}") from None
            what = "this is not a whole JSON array" if texts_too else "this is not a JSON object on one line"
            fault: str | None = f"{what} ({getattr(error, 'msg', error)}). Mend or remove it."
        else:
            if texts_too and isinstance(record, str | None):
                record = {"text": record}
                line = b'{"text": %b}' % line
            is_object = isinstance(record, dict)
            fault = (
                fault_of(record) if is_object else f'expected {{"label": ..., "text": ...}}, found {quoted(record)}.'
            )
        if fault:
            faults.append((fault, end - 1 - len(line.lstrip())))
        else:
            records.append(record)
            lines.append(line)
            gaps.append(len(faults))
    tally = skipped("blank line", blank if lines or faults else block.count * (not texts_too))
    if faults:
        tally += source.broken(faults[0][0], block.line_at(faults[0][1]), len(faults))
    return records, lines, tally, arrow.array(gaps, pa.int64())
