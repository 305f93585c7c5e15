"""Parquet: only the columns that are needed are read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from howdah import arrow
from howdah.arrays import Array, starts_of
from howdah.corpus.formats.json import values
from howdah.corpus.formats.parquet_types import int96_unit, marked_schema
from howdah.corpus.io.arrow_types import without_views
from howdah.corpus.io.source import Form, Source
from howdah.corpus.layout.choosing import choose_layout
from howdah.corpus.layout.columns import is_list
from howdah.corpus.layout.lengths import ROWS_LOOKED_AT
from howdah.corpus.layout.nested import pick
from howdah.documents.batch import BATCH_BYTES, BATCH_ROWS
from howdah.documents.corpus import Stream
from howdah.documents.labels import as_text


def read(source: Source) -> Stream:
    with _opened(source) as file:
        stored = marked_schema(file)
        source.form = Form(
            codec=file.metadata.row_group(0).column(0).compression if file.num_row_groups else None, schema=stored
        )
        schema = pa.schema(map(without_views, stored), stored.metadata)
        nested = [path for own in schema for path in _paths(own.type, own.name)]
        layout = choose_layout(schema.names, source, nested, lambda: _first_texts(file, schema))
        yield layout.tally
        paths = {index: layout.names[index] for index in layout.used}
        tops = {index: path if path in schema.names else path.partition(".")[0] for index, path in paths.items()}
        wanted = (
            None if source.request.other_columns or source.request.originals else list(dict.fromkeys(tops.values()))
        )
        class_names = {index: _class_names(schema, layout.names[index], source) for index in layout.labels}
        for number in range(source.span.start, source.span.end) if source.span else range(file.num_row_groups):
            group = file.metadata.row_group(number)
            size = min(max(BATCH_BYTES * group.num_rows // (group.total_byte_size + 1), 1), BATCH_ROWS)
            for rows in file.iter_batches(size, [number], wanted, use_threads=False):
                rows.validate(full=True)
                rows = rows.cast(schema if wanted is None else pa.schema(map(schema.field, rows.schema.names)))
                columns = {index: _at(rows[top], paths[index][len(top) + 1 :]) for index, top in tops.items()}
                if len(layout.labels) == 1 and (names := class_names[label := layout.labels[0]]):
                    columns[label] = _named(columns[label], names)
                table = pa.Table.from_batches([rows])
                request = source.request
                others, originals = (
                    table if is_wanted else None for is_wanted in (request.other_columns, request.originals)
                )
                yield from layout.batches(columns, source, others, originals=originals)


def _first_texts(file: pq.ParquetFile, schema: pa.Schema) -> dict[str, list[str | None]]:
    names = [own.name for own in schema if own.type in (pa.string(), pa.large_string())]
    first = next(file.iter_batches(ROWS_LOOKED_AT, columns=names, use_threads=False), None) if names else None
    return {} if first is None else dict(first.cast(pa.schema(map(schema.field, names))).to_pydict())


def _paths(kind: pa.DataType, path: str) -> Iterator[str]:
    if is_list(kind):
        yield from _paths(kind.value_type, path)
    for inner in kind if pa.types.is_struct(kind) else ():
        yield f"{path}.{inner.name}"
        yield from _paths(inner.type, f"{path}.{inner.name}")


def _at(column: pa.Array, path: str) -> pa.Array:
    if not path:
        return column
    if not pa.types.is_struct(column.type):
        return values.column([pick(value, path) for value in column.to_pylist()])
    key, _, rest = (path, "", "") if column.type.get_field_index(path) >= 0 else path.partition(".")
    return _at(pc.struct_field(column, [key]), rest)


def _class_names(schema: pa.Schema, path: str, source: Source) -> list[str]:
    """The names that Hugging Face `datasets` keeps for a column of class numbers, or of lists of them."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # other writers leave no such thing
        feature = pick(json.loads(schema.metadata[b"huggingface"])["info"]["features"], path)
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        names = list(map(str, feature["names"]))
        known = set(map(as_text, source.request.known_labels))
        # A model that has learned the numbers goes on getting them.
        if known and known.isdisjoint(names) and known <= set(map(str, range(-1, len(names)))):
            return list(map(str, range(len(names))))
        return names
    return []


def _named(numbers: pa.Array, names: list[str]) -> pa.Array:
    """-1 stands for no label."""
    if is_list(numbers.type):
        starts = starts_of(arrow.to_numpy(pc.list_value_length(numbers).fill_null(0))).astype("int32")
        return pa.ListArray.from_arrays(starts, _named(numbers.flatten(), names), mask=numbers.is_null())
    if not pa.types.is_integer(numbers.type):
        return numbers
    return arrow.array(names).take(pc.if_else(pc.less(numbers, 0), None, numbers))


def group_sizes(source: Source) -> Array:
    """About how many of the file's bytes each row group takes."""
    with _opened(source) as file:
        sizes = np.array([file.metadata.row_group(number).total_byte_size + 1 for number in range(file.num_row_groups)])
    shares: Array = np.ceil(sizes / max(sizes.sum(), 1) * (source.file.size or 0)).astype(np.int64)
    return shares


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    with source.seekable() as stream:
        try:
            is_written_back = source.request.other_columns or source.request.originals
            unit = int96_unit(stream, source) if is_written_back else "us"
            yield pq.ParquetFile(stream, buffer_size=BATCH_BYTES, pre_buffer=False, coerce_int96_timestamp_unit=unit)
        except (pa.ArrowException, KeyError) as error:
            raise source.error(f"this is not a whole, sound Parquet file: {error}") from None
