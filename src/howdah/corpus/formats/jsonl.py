"""JSON Lines: an object on each line."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.json

from howdah.corpus.batch import Batch
from howdah.corpus.columns import choose_layout
from howdah.corpus.memory import text_array
from howdah.corpus.source import Block, Source
from howdah.errors import quoted
from howdah.parallel import map_in_threads

Record = dict[str, Any]
ARROW_TYPES = {int: pa.int64(), bool: pa.bool_()}


def read(source: Source) -> Iterator[Batch]:
    if source.first_block is None or not source.head:
        return
    records = list(_records(source.first_block, source))
    names = list(dict.fromkeys(name for record in records for name in record))
    layout = choose_layout(names, source)
    first_values = {name: value for record in reversed(records) for name, value in record.items() if value}
    schema = pa.schema(
        (names[index], ARROW_TYPES.get(type(first_values.get(names[index])), pa.large_string()))
        for index in layout.used
    )

    def parse(block: Block) -> list[Batch]:
        columns = _columns(block, schema, source)
        return list(layout.batches(dict(zip(layout.used, columns, strict=True)), source))

    for batches in map_in_threads(parse, source.blocks(), source.threads):
        yield from batches


def _columns(block: Block, schema: pa.Schema, source: Source) -> list[pa.Array]:
    # Arrow reads a `null` line as a row, and aborts on a block that starts with one.
    if block.data.startswith(b"{"):
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(block.data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
                pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)
            return [column.chunk(0) for column in table.columns]
        except pa.ArrowInvalid:
            pass  # Python's parser takes a column of mixed types, and can name a broken line
    records = list(_records(block, source))
    return [column_of(records, name) for name in schema.names]


def column_of(records: list[Record], name: str) -> pa.Array:
    values = [record.get(name) for record in records]
    if all(value is None or (type(value) is int and abs(value) < 2**63) for value in values):
        return pa.array(values, pa.int64())
    if any(isinstance(value, list | dict) for value in values):
        return pa.array([[] for _ in values], pa.list_(pa.string()))
    return text_array([value if value is None or isinstance(value, str) else json.dumps(value) for value in values])


def _records(block: Block, source: Source) -> Iterator[Record]:
    for number, line in enumerate(block.data.split(b"\n"), block.first_line):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise source.error(f"this is not valid JSON ({cause}). Mend or remove the line.", number) from None
        if not isinstance(record, dict):
            raise source.error(f'expected {{"label": ..., "text": ...}}, found {quoted(record)}.', number)
        yield record
