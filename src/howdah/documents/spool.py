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


class Kept(Corpus):
    """A corpus that is read many times with one request. Its batches stay in memory, if they fit."""

    def __init__(self, corpus: Corpus, request: Request, most_bytes: int) -> None:
        self.name, self.labels_are_text = corpus.name, corpus.labels_are_text
        self.may_have_mail = corpus.may_have_mail
        self.corpus, self.request, self.most_bytes = corpus, request, most_bytes
        self.kept: list[Batch] | None = None

    def load(self) -> bool:
        """Returns whether they fit. It gives up at once on files that are too large."""
        kept, size = [], 0
        for batch in self.corpus.batches(self.request) if (self.corpus.size or 0) <= self.most_bytes else ():
            kept.append(batch)
            if (size := size + batch.texts.nbytes + 64 * len(batch)) > self.most_bytes:
                kept.clear()  # the pass goes on to its end, since a pipe is being copied by it
        self.kept = kept or None
        return bool(kept)

    def stream(self, request: Request) -> Stream:
        yield from self.kept or self.corpus.batches(self.request)
        yield replace(self.corpus.tally, documents=0)  # this pass counts the documents itself


class _Spool(Corpus):
    """Keeps the first pass on disk, and reads the later ones from there."""

    def __init__(self, corpus: Corpus, file: IO[bytes], request: Request | None) -> None:
        self.name, self.labels_are_text = corpus.name, corpus.labels_are_text
        self.may_have_mail = corpus.may_have_mail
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
