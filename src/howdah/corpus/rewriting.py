"""Picks the writer that gives a file's rows back in the form that they came in."""

import json
from typing import IO, Any

import pyarrow as pa

from howdah.corpus.formats.json.values import raw_columns
from howdah.corpus.io.compression import compression_named
from howdah.corpus.originals import Originals
from howdah.corpus.writers import cells
from howdah.corpus.writers.delimited import CsvWriter
from howdah.corpus.writers.lines import OriginalsWriter, WetWriter
from howdah.corpus.writers.writer import Writer
from howdah.errors import HowdahError, quoted
from howdah.output import json_line


def writer_like(opened: Originals, file: IO[bytes], name: str, score_column: str | None) -> Writer:
    """The end of `name` sets the compression. The writer takes what `with_scores` gives."""
    form = opened.form
    compression = compression_named(name)
    if score_column and opened.format in ("lines", "fasttext", "wet"):
        raise HowdahError(f"{opened.name} is written back to the byte, so it has no place for --score-column.")
    if opened.format == "parquet":
        from howdah.corpus.writers.parquet import ParquetWriter, with_column

        if compression:
            raise HowdahError("Parquet has its own compression, so the name of a file must end in .parquet.")
        _check_is_new(score_column, form.schema.names, opened)
        schema = with_column(form.schema, pa.field(score_column, pa.float64())) if score_column else form.schema
        return ParquetWriter(file, None, schema, form.codec)
    if opened.format in ("csv", "tsv"):
        above = [list(row) for row in form.above]
        if above and score_column:
            _check_is_new(score_column, above[-1], opened)
            above[-1].append(score_column)
        return CsvWriter(file, compression, form.separator or ",", exact_cells=True, above=above)
    return WetWriter(file, compression, form.preamble) if opened.format == "wet" else OriginalsWriter(file, compression)


def with_scores(opened: Originals, rows: Any, score_column: str | None, scores: pa.Array) -> pa.Table:
    """`rows` are some of a batch's originals."""
    if not isinstance(rows, pa.Table):
        if score_column and len(rows):
            content = cells.content_of(rows).to_pybytes()
            if json_line(score_column).encode() in content or json.dumps(score_column).encode() in content:
                _check_is_new(score_column, raw_columns(content, len(rows)).column_names, opened)
        rows = pa.table([rows], [""])
    return rows.append_column(score_column, scores) if score_column else rows


def _check_is_new(score_column: str | None, names: list[str], opened: Originals) -> None:
    if score_column in names:
        raise HowdahError(f"{opened.name} has a column {quoted(score_column)}. Give another --score-column.")
