"""Lets a method that needs several passes read from a pipe or a generator."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

import pyarrow as pa

from howdah import arrow
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request, Stream


@contextmanager
def rereadable(corpus: Corpus, request: Request | None = None) -> Iterator[Corpus]:
    """The corpus is read once, with `request` or else as the first pass asks."""
    if corpus.rereadable:
        yield corpus
        return
    with tempfile.TemporaryFile() as file:  # it has no name, so not even a kill leaves it behind
        yield _Spool(corpus, file, request)


class _Spool(Corpus):
    """Keeps the first pass on disk, and reads the later ones from there."""

    def __init__(self, corpus: Corpus, file: IO[bytes], request: Request | None) -> None:
        self.name, self.labels_are_text = corpus.name, corpus.labels_are_text
        self.corpus, self.file, self.request = corpus, file, request
        self.sizes: list[int] | None = None

    def stream(self, request: Request) -> Stream:
        if self.sizes is None:
            self.sizes = []
            for batch in self.corpus.batches(self.request or request):
                self.sizes.append(self.file.write(pickle.dumps(_compact(batch))))
                yield batch
        else:
            self.file.seek(0)
            for size in self.sizes:
                yield pickle.loads(self.file.read(size))  # nobody else can have written a file without a name
        yield replace(self.corpus.tally, documents=0)  # this pass counts the documents itself


def _compact(batch: Batch) -> Batch:
    """A slice of an Arrow array would be pickled with all that it was cut from."""
    return batch.filter(pa.repeat(arrow.scalar(True), len(batch)))
