"""Cuts files into pieces for the executors. The driver reads only the start of each large file."""

import os
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from howdah.arrays import cut_runs, starts_of
from howdah.corpus.arranging import Arrangement, arrange
from howdah.corpus.dispatch import Reader
from howdah.corpus.formats.table import FORMATS
from howdah.corpus.io.compression import compression_of
from howdah.corpus.io.files import File
from howdah.corpus.io.paths import Folder
from howdah.corpus.io.spans import Span, next_stream
from howdah.corpus.read import Files
from howdah.documents.tally import Tally
from howdah.errors import HowdahError


@dataclass(frozen=True)
class Piece:
    files: list[File]  # one table, or many documents
    size: int
    are_documents: bool = False
    among: Arrangement | None = None  # the folder that it was found in, without its files
    span: Span | None = None
    first_row: int = 0


def plan(corpus: Files, reader: Reader, partitions: int) -> tuple[list[list[Piece]], Tally]:
    """The pieces of each partition, in the order of the input; and the files that are passed over."""
    if not corpus.rereadable:
        raise HowdahError("The executors cannot read a pipe. With --spark, give files that all of them can reach.")
    size = sum(file.size or 0 for file in corpus.files) // partitions + 1
    pieces = []
    tally = Tally()
    for found in corpus.inputs:
        among = arrange(found, reader.options, reader.request, reader.name) if isinstance(found, Folder) else None
        files = [
            replace(file, base=os.getcwd())
            for file in ([found] if isinstance(found, File) else among.files if among else [])
        ]
        tally += among.tally if among else Tally()
        if among and among.are_documents:
            starts = starts_of(np.array([file.size or 1 for file in files]))
            pieces += [Piece(files[run], starts[run.stop] - starts[run.start], True) for run in cut_runs(starts, size)]
            continue
        for file in files:
            spans = _spans(file, reader, size) if (file.size or 0) > size else []
            whole = Piece([file], (file.size or 0) // max(len(spans), 1), among=among and among._replace(files=[]))
            pieces += [replace(whole, span=span) for span in spans] if len(spans) > 1 else [whole]
    starts = starts_of(np.array([piece.size + 1 for piece in pieces]))
    groups: list[list[Piece]] = [[] for _ in range(partitions)]
    for piece, start, end in zip(pieces, starts, starts[1:], strict=False):
        groups[int((start + end) / 2 / starts[-1] * partitions)].append(piece)
    return groups, tally


def _spans(file: File, reader: Reader, size: int) -> list[Span]:
    total = file.size or 0
    with file.open() as content, file.open_raw() as raw:
        source = reader.source(file, content)
        format = reader.format_of(source)
        compression = compression_of(raw.read(10))
        if format == "parquet" and not compression:
            from howdah.corpus.formats.parquet import group_sizes

            return [Span(run.start, run.stop) for run in cut_runs(starts_of(group_sizes(source)), size)]
        # A line feed must be that byte and nothing else, whatever came before it.
        is_cuttable = b"\n" in source.first_bytes and not reader.options.encoding.startswith(
            ("utf-16", "utf-32", "iso2022")
        )
        if (
            not (format in FORMATS and FORMATS[format].can_be_cut)
            or not is_cuttable
            or compression not in (None, "bz2")
        ):
            return []
        cuts = [next_stream(raw, offset) if compression else offset for offset in range(size, total, size)]
    return [Span(*pair) for pair in pairwise(sorted({0, *filter(None, cuts), total}))]
