"""A document in each file, labelled by the top folder that it lies in."""

import codecs
from collections.abc import Iterator

from howdah.corpus.batch import BATCH_BYTES, Batch, Request, Tally, text_table
from howdah.corpus.files import Content, File
from howdah.corpus.memory import text_array
from howdah.corpus.source import wrong_encoding
from howdah.errors import HowdahError
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.parallel import in_groups

SMALL_FILE = 1 << 16


def read(files: list[File], encoding: str, tally: Tally, request: Request) -> Iterator[Batch]:
    def documents() -> Iterator[tuple[str, str, str]]:
        for file in files:
            if request.labelled and "/" not in file.name:
                tally.skip("not in a label's folder")
                continue
            with file.open(tally) as content:
                yield document(content, encoding), spelled(file.name.partition("/")[0]), spelled(file.id)

    for group in in_groups(documents(), lambda row: len(row[0]), BATCH_BYTES):
        texts, labels, paths = (text_array(list(column)) for column in zip(*group, strict=True))
        yield Batch(texts, labels, paths, text_table(texts) if request.other_columns else None)


def document(content: Content, encoding: str) -> str:
    data = content.read(SMALL_FILE)  # asking for the limit at once would allocate it
    if len(data) == SMALL_FILE:
        data += content.read(MAX_DOCUMENT_BYTES)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise HowdahError(f"{content.file} is past the limit of {MAX_DOCUMENT_BYTES:,} bytes a document. Cut it up.")
    try:
        return codecs.decode(data, encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise wrong_encoding(str(content.file), encoding, error) from None


def spelled(path: str) -> str:
    """Spells out the bytes of a name that are not UTF-8, so that two such folders stay two labels."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
