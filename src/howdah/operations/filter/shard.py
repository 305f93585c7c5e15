"""The work on one file."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from io import BytesIO
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.corpus.formats.json.values import raw_columns
from howdah.corpus.io.compression import COMPRESSORS, SUFFIXES
from howdah.corpus.io.files import File
from howdah.corpus.options import FormatName, ReadOptions
from howdah.corpus.originals import Originals, originals_of
from howdah.corpus.writers import cells
from howdah.corpus.writers.encoding import csv_lines
from howdah.documents.batch import Batch
from howdah.documents.tally import Tally
from howdah.errors import HowdahError, quoted
from howdah.operations.filter.choice import DRAWN, Choice, drawn_from, random_keys
from howdah.output import json_line, replacing

STANDARD_OUTPUT = "-"
FORMATS: tuple[FormatName, ...] = ("jsonl", "parquet", "csv", "tsv", "lines", "fasttext")
REFUSAL = f"filter takes {', '.join(FORMATS)}. `howdah convert` writes JSON Lines."


@dataclass(frozen=True)
class Shard:
    number: int
    file: File
    options: ReadOptions
    output: str
    rejects: str | None = None  # where the other documents go

    @property
    def outputs(self) -> list[str]:
        return [self.output] if self.rejects is None else [self.output, self.rejects]

    def open(self, state: State, threads: int) -> AbstractContextManager[Originals]:
        return originals_of(
            self.file, self.options, state.request(threads, labelled=False, row_ids=False), FORMATS, REFUSAL
        )

    def numbered(self, opened: Originals) -> Iterator[Batch]:
        """With each row's key for its id."""
        row = 0
        for batch in opened.batches:
            yield Batch(batch.texts, ids=pa.array(random_keys(self.number, row, len(batch))), originals=batch.originals)
            row += len(batch)


def draw(choice: Choice, state: State, shard: Shard, threads: int) -> Array:
    def pairs(batch: Batch, answers: Predictions) -> Array:
        drawn = np.empty(len(batch), DRAWN)
        drawn["probability"], drawn["key"] = choice.probabilities(answers), batch.ids.to_numpy()
        return drawn

    with shard.open(state, threads) as opened:
        return drawn_from(map_answers(state, pairs, shard.numbered(opened), threads))


def write_kept(
    choice: Choice, state: State, shard: Shard, threads: int, before_it_appears: Callable[[Tally, int], None]
) -> tuple[Tally, int]:
    """Gives what was read, and how many were kept."""
    with shard.open(state, threads) as opened, ExitStack() as stack:
        writers = []
        for path in shard.outputs:
            file = stack.enter_context(nullcontext(sys.stdout.buffer) if path == STANDARD_OUTPUT else replacing(path))
            writers.append(stack.enter_context(_Writer(file, path, opened, shard, choice.score_column)))

        def choose(batch: Batch, answers: Predictions) -> tuple[int, list[Any]]:
            probabilities = choice.probabilities(answers)
            keeps = choice.keeps(answers, probabilities, batch.ids.to_numpy())
            pieces = []
            for writer, rows in zip(writers, (keeps, ~keeps), strict=False):
                scores = pa.array(probabilities[rows], mask=~answers.known[rows])
                pieces.append(writer.encode(batch.originals.filter(rows), scores))
            return int(keeps.sum()), pieces

        kept = 0
        for writer in writers:
            writer.start()
        for size, pieces in map_answers(state, choose, shard.numbered(opened), threads):
            kept += size
            for writer, piece in zip(writers, pieces, strict=True):
                writer.write(piece)
        for writer in writers:
            writer.finish()
        before_it_appears(opened.tally, kept)
    return opened.tally, kept


class _Writer(ExitStack):
    """Each piece of text is compressed as a stream of its own, so that any thread can do it."""

    def __init__(self, file: IO[bytes], path: str, opened: Originals, shard: Shard, score_column: str | None) -> None:
        super().__init__()
        self.file, self.shard, self.column = file, shard, score_column
        self.format, self.form = opened.format, opened.form
        self.compression = SUFFIXES.get("." + path.rpartition(".")[2].lower())
        self.parquet: Any = None
        if score_column and self.format in ("lines", "fasttext"):
            raise HowdahError(f"{shard.file} has no columns, so it cannot take --score-column.")
        if self.compression and self.format == "parquet":
            raise HowdahError(f"Parquet has its own compression, so {path} must end in .parquet.")

    def start(self) -> None:
        if self.format == "parquet":
            self._start_parquet()
        rows = [list(row) for row in self.form.above]
        if rows and self.column:
            self._check_is_new(rows[-1])
            rows[-1].append(self.column)
        for row in rows:
            self.write(self._packed(self._csv(pa.table([[cell] for cell in row], [""] * len(row)))))

    def _start_parquet(self) -> None:
        from howdah.corpus.writers.parquet import ParquetOutput, with_column

        schema = self.form.schema
        if self.column:
            self._check_is_new(schema.names)
            schema = with_column(schema, pa.field(self.column, pa.float64()))
        self.parquet = self.enter_context(ParquetOutput(self.file, schema, self.form.codec))

    def encode(self, rows: Any, scores: pa.Array) -> Any:
        if isinstance(rows, pa.Table):
            if self.column:
                rows = rows.append_column(self.column, scores)
            if self.format == "parquet":
                return rows
            return self._packed(self._csv(rows)) if len(rows) else b""
        if self.column and len(rows):
            rows = self._with_member(rows, scores, self.column)
        return self._packed(cells.content_of(rows)) if len(rows) else b""

    def write(self, encoded: Any) -> None:
        (self.parquet or self.file).write(encoded)

    def finish(self) -> None:
        if self.format != "parquet":
            self.write(self._packed(b""))  # an empty file would be no sound compressed one
        self.close()
        self.file.flush()

    def _csv(self, table: pa.Table) -> pa.Buffer:
        return csv_lines(table, self.form.separator or ",", exact=True)[0]

    def _packed(self, content: Any) -> Any:
        if self.compression is None:
            return content
        with COMPRESSORS[self.compression](packed := BytesIO()) as stream:
            stream.write(content)
        return packed.getvalue()

    def _with_member(self, lines: pa.Array, scores: pa.Array, key: str) -> pa.Array:
        content = cells.content_of(lines).to_pybytes()
        if json_line(key).encode() in content or json.dumps(key).encode() in content:
            self._check_is_new(raw_columns(content, len(lines)).column_names)
        opened = pc.binary_slice(pc.ascii_rtrim_whitespace(lines).view(pa.large_binary()), 0, -1).view(cells.TEXT)
        commas = pc.if_else(pc.ends_with(pc.ascii_rtrim_whitespace(opened), "{"), "", ", ").cast(cells.TEXT)
        return cells.joined(opened, commas, f"{json_line(key)}: ", cells.as_json(scores), "}\n")

    def _check_is_new(self, names: list[str]) -> None:
        if self.column in names:
            raise HowdahError(f"{self.shard.file} has a column {quoted(self.column)}. Give another --score-column.")
