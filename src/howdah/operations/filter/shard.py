"""The work on one file."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace

import numpy as np

from howdah import arrow
from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.corpus.io.files import File
from howdah.corpus.options import FormatName, ReadOptions
from howdah.corpus.originals import Originals, originals_of
from howdah.corpus.rewriting import with_scores, writer_like
from howdah.corpus.writers.writer import Encoded
from howdah.documents.batch import Batch
from howdah.documents.tally import Tally, noted
from howdah.operations.filter.choice import DRAWN, Choice, drawn_from, random_keys
from howdah.output import replacing

STANDARD_OUTPUT = "-"
UNKNOWN = "texts with no word that the model knows"
FORMATS: tuple[FormatName, ...] = ("jsonl", "parquet", "csv", "tsv", "lines", "fasttext", "wet")
REFUSAL = (
    f"filter can write back only {', '.join(FORMATS)}. Run `howdah predict` with --keep-columns -o FILE.jsonl, and "
    "filter that file."
)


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
        request = replace(state.request(threads, labelled=False, row_ids=False), originals=True)
        return originals_of(self.file, self.options, request, FORMATS, REFUSAL)

    def numbered(self, opened: Originals) -> Iterator[Batch]:
        """With each row's key for its id."""
        row = 0
        for batch in opened.batches:
            yield Batch(
                batch.texts, ids=arrow.array(random_keys(self.number, row, len(batch))), originals=batch.originals
            )
            row += len(batch)


def draw(choice: Choice, state: State, shard: Shard, threads: int) -> Array:
    def pairs(batch: Batch, answers: Predictions) -> Array:
        drawn = np.empty(len(batch), DRAWN)
        drawn["probability"], drawn["key"] = choice.probabilities(answers), arrow.to_numpy(batch.ids)
        return drawn

    with shard.open(state, threads) as opened:
        return drawn_from(map_answers(state, pairs, shard.numbered(opened), threads))


def write_kept(choice: Choice, state: State, shard: Shard, threads: int, is_alone: bool = True) -> tuple[Tally, int]:
    """Gives what was read, and how many were kept."""
    with shard.open(state, threads) as opened, ExitStack() as stack:
        writers = []
        for path in shard.outputs:
            file = stack.enter_context(nullcontext(sys.stdout.buffer) if path == STANDARD_OUTPUT else replacing(path))
            writers.append(stack.enter_context(writer_like(opened, file, path, choice.score_column)))

        def choose(batch: Batch, answers: Predictions) -> tuple[list[Encoded], int]:
            probabilities = choice.probabilities(answers)
            keeps = choice.keeps(answers, probabilities, arrow.to_numpy(batch.ids))
            pieces = []
            for writer, rows in zip(writers, (keeps, ~keeps), strict=False):
                scores = arrow.array(probabilities[rows], mask=~answers.known[rows])
                pieces.append(
                    writer.encode(
                        with_scores(opened, batch.originals.filter(arrow.array(rows)), choice.score_column, scores)
                    )
                )
            return pieces, int((~answers.known & (batch.sizes > 0)).sum())

        unknown = 0
        for pieces, own_unknown in map_answers(state, choose, shard.numbered(opened), threads):
            unknown += own_unknown
            for writer, piece in zip(writers, pieces, strict=True):
                writer.write(piece)
        for writer in writers:
            writer.finish()
        if is_alone:
            opened.tally.check_not_all_broken()
    return opened.tally + noted(UNKNOWN, unknown), writers[0].rows
