"""A document in each file, labelled by the top folder that it lies in."""

import codecs
from collections.abc import Iterable, Iterator
from typing import IO

from howdah.corpus.batch import BATCH_BYTES, BATCH_ROWS, Batch, Tally
from howdah.corpus.files import File
from howdah.corpus.memory import text_array
from howdah.corpus.source import wrong_encoding
from howdah.errors import HowdahError
from howdah.limits import MAX_DOCUMENT_BYTES


def read(files: list[File], encoding: str, tally: Tally, labelled: bool) -> Iterator[Batch]:
    def documents() -> Iterator[tuple[str, str]]:
        for file in files:
            if labelled and "/" not in file.name:
                tally.skip("not in a label's folder")
                continue
            with file.open(tally) as stream:
                yield file.name, document(stream, str(file), encoding)

    return batches(documents())


def document(stream: IO[bytes], place: str, encoding: str) -> str:
    data = stream.read(BATCH_BYTES // 16)  # asking for the limit at once would allocate it
    if len(data) == BATCH_BYTES // 16:
        data += stream.read(MAX_DOCUMENT_BYTES)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise HowdahError(f"{place} is past the limit of {MAX_DOCUMENT_BYTES:,} bytes a document. Cut it into parts.")
    try:
        return codecs.decode(data, encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise wrong_encoding(place, encoding, error) from None


def batches(documents: Iterable[tuple[str, str]]) -> Iterator[Batch]:
    """Gathers (path, text) pairs."""
    paths: list[str] = []
    texts: list[str] = []
    size = 0
    for path, text in documents:
        paths.append(path)
        texts.append(text)
        size += len(text)
        if size >= BATCH_BYTES or len(texts) == BATCH_ROWS:
            yield _batch(paths, texts)
            paths, texts, size = [], [], 0
    if texts:
        yield _batch(paths, texts)


def _batch(paths: list[str], texts: list[str]) -> Batch:
    # Bytes of a name that are not UTF-8 are spelled out, so that two such folders stay two labels.
    paths = [path.encode(errors="surrogateescape").decode(errors="backslashreplace") for path in paths]
    labels = [path.partition("/")[0] if "/" in path else None for path in paths]
    return Batch(text_array(texts), text_array(labels), text_array(paths))
