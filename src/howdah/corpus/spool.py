"""Lets a method that needs several passes read from a pipe or a generator."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pyarrow as pa

from howdah.corpus.batch import Batch, Corpus


@contextmanager
def rereadable(corpus: Corpus) -> Iterator[Corpus]:
    if corpus.rereadable:
        yield corpus
        return
    with tempfile.TemporaryFile() as file:  # it has no name, so not even a kill leaves it behind
        yield _Spool(corpus, file)


class _Spool(Corpus):
    """Keeps the first pass on disk, and reads the later ones from there."""

    def __init__(self, corpus: Corpus, file: IO[bytes]) -> None:
        super().__init__()
        self.name, self.corpus, self.file = corpus.name, corpus, file
        self.sizes: list[int] | None = None

    def _read(self, labelled: bool, threads: int) -> Iterator[Batch]:
        if self.sizes is None:
            self.sizes = []
            for batch in self.corpus.batches(labelled, threads):
                self.sizes.append(self.file.write(_serialized(batch)))
                yield batch
        else:
            self.file.seek(0)
            for size in self.sizes:
                columns = pa.ipc.open_stream(self.file.read(size)).read_next_batch()
                yield Batch(**dict(zip(columns.schema.names, columns.columns, strict=True)))
        self.tally.skipped = self.corpus.tally.skipped


def _serialized(batch: Batch) -> pa.Buffer:
    columns = pa.record_batch({name: column for name, column in vars(batch).items() if column is not None})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, columns.schema) as writer:
        writer.write_batch(columns)
    return sink.getvalue()
