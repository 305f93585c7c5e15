"""JSON Lines: an object on each line."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.json

from howdah.corpus.formats import records
from howdah.corpus.io.source import Lines, Source
from howdah.corpus.layout.columns import JSON_SHAPE, choose_layout
from howdah.documents.batch import Batch
from howdah.documents.corpus import Stream
from howdah.errors import quoted
from howdah.parallel import map_in_threads

ARROW_TYPES = {int: pa.int64(), bool: pa.bool_(), list: pa.list_(pa.large_string())}


def read(source: Source) -> Stream:
    first = list(_records(source.first_block, source)) if source.first_block else []
    if not first:
        return
    names = records.names_in(first)
    layout = choose_layout(names, source)
    yield layout.tally
    types = {name: type(value) for record in first for name, value in record.items() if value is not None}
    schema = pa.schema((names[i], ARROW_TYPES.get(types.get(names[i], str), pa.large_string())) for i in layout.used)

    def parse(block: Lines) -> list[Batch]:
        columns = None if source.request.other_columns else _parse_quickly(block.data, schema)
        if columns is None:  # Python's parser takes a column of mixed types, and can name a broken line
            return list(records.batches(list(_records(block, source)), names, layout, source))
        return list(layout.batches(names, dict(zip(layout.used, columns, strict=True)), source))

    for batches in map_in_threads(parse, source.blocks(), source.request.threads):
        yield from batches


def _parse_quickly(data: bytes, schema: pa.Schema) -> list[pa.Array] | None:
    if not data.startswith(b"{"):  # some versions of Arrow crash on a block that starts with `null`
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowInvalid:
        return None
    if table.column(0).null_count and b"\nnull" in data:  # which they read as a row
        return None
    return [column.chunk(0) for column in table.columns]


def _records(block: Lines, source: Source) -> Iterator[records.Record]:
    for number, line in enumerate(block.data.rstrip().decode().split("\n"), block.first_line):
        if not line.strip():
            continue
        try:
            record = records.DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            if line.strip() == "{":
                raise source.error(f"this is one large object. {JSON_SHAPE}") from None
            cause = getattr(error, "msg", error)
            raise source.error(f"this is not a JSON object on one line ({cause}). Mend or remove it.", number) from None
        if not isinstance(record, dict):
            raise source.error(f'expected {{"label": ..., "text": ...}}, found {quoted(record)}.', number)
        yield record
