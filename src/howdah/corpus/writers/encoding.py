"""A table as the bytes of a text format. Any thread can do this, ahead of the one that writes."""

from collections.abc import Callable
from functools import partial
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus.io.formulas import guarded
from howdah.corpus.writers import cells
from howdah.documents.batch import RAW_JSON, has_mark
from howdah.errors import HowdahError, quoted


def json_lines(table: pa.Table) -> pa.Buffer:
    columns = [column.combine_chunks() for column in table.columns]
    values = [x if has_mark(own, RAW_JSON) else cells.as_json(x) for own, x in zip(table.schema, columns, strict=True)]
    return cells.content_of(cells.json_objects(table.column_names, values, len(table), end="\n"))


def csv_lines(table: pa.Table, separator: str, exact: bool) -> tuple[pa.Buffer, int]:
    """Also gives the number of cells that were guarded, which is none if `exact`."""
    plain, guards = [], 0
    for own, chunks in zip(table.schema, table.columns, strict=True):
        column = chunks.combine_chunks()
        indices = column.indices if pa.types.is_dictionary(column.type) else None
        values = column if indices is None else column.dictionary
        texts = cells.json_as_plain(values) if has_mark(own, RAW_JSON) else cells.as_plain(values)
        if not (exact or pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
            texts, which = guarded(texts)
            guards += int((which if indices is None else which[indices.drop_null().to_numpy()]).sum())
        plain.append((texts, indices))

    def lines(quote: Callable[[pa.Array], pa.Array]) -> pa.Array:
        parts = [
            (quote(texts) if indices is None else quote(texts).take(indices)).fill_null("") for texts, indices in plain
        ]
        return cells.joined(parts[0], *chain.from_iterable([separator, part] for part in parts[1:]), "\r\n")

    rows = lines(partial(cells.csv_cells, separator=separator))
    if separator == "\t" and b'"' in cells.content_of(rows).to_pybytes():
        # A cell with line breaks and tabs could pass for several rows, unless its neighbours have quotes too.
        unclear = pc.match_substring_regex(rows, r"[\r\n](?s:.*)\t")
        rows = (
            pc.if_else(unclear, lines(lambda texts: cells.quoted_cells(texts.fill_null(""))), rows)
            if unclear.true_count
            else rows
        )
    return cells.content_of(rows), guards


def tabbed_lines(table: pa.Table) -> pa.Buffer:
    labels = cells.as_plain(table["label"].combine_chunks())
    for label in labels.filter(pc.match_substring_regex(labels, r"[\t\r\n]"))[:1].to_pylist():
        raise HowdahError(f"The label {quoted(label)} does not fit on a line before a tab. Write JSON Lines instead.")
    texts = pc.replace_substring_regex(cells.as_plain(table["text"].combine_chunks()), r"[\t\r\n]", " ")
    return cells.content_of(cells.joined(labels, "\t", texts, "\n"))
