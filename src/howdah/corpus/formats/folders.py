"""A document in each file, labelled by the top folder that it lies in."""

import codecs
from collections.abc import Iterator

from howdah.corpus.io.files import Content, File
from howdah.corpus.io.source import wrong_encoding
from howdah.documents.batch import BATCH_BYTES, Batch, text_table
from howdah.documents.corpus import Request, Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally, skipped
from howdah.errors import HowdahError
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.parallel import in_groups

SMALL_FILE = 1 << 16


def read(files: list[File], encoding: str, request: Request) -> Stream:
    labelled = [file for file in files if "/" in file.name or not request.labelled]
    yield skipped("not in a label's folder", len(files) - len(labelled))

    def documents() -> Iterator[tuple[str, str, str, int]]:
        for file in labelled:
            with file.open() as content:
                yield (
                    document(content, encoding),
                    spelled(file.name.partition("/")[0]),
                    spelled(file.id),
                    content.bytes_read,
                )

    for group in in_groups(documents(), lambda row: len(row[0]), BATCH_BYTES):
        *columns, sizes = zip(*group, strict=True)
        texts, labels, paths = (text_array(list(column)) for column in columns)
        yield Tally(bytes_read=sum(sizes))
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
