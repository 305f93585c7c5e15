"""A document in each file, or in each message, labelled by the top folder that it lies in."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from howdah.corpus.formats.mail import boxes
from howdah.corpus.io.files import File
from howdah.corpus.io.source import Source
from howdah.corpus.options import ReadOptions
from howdah.documents.batch import BATCH_BYTES, Batch, text_table
from howdah.documents.corpus import Request, Stream
from howdah.documents.memory import text_array
from howdah.documents.remembered import Remembered
from howdah.documents.tally import Tally, skipped, to_remember
from howdah.documents.with_fields import MARK, texts_of
from howdah.parallel import in_groups


class _Document(NamedTuple):
    text: str
    label: str | None
    id: str
    is_mail: bool = False


def read(files: list[File], options: ReadOptions, request: Request) -> Stream:
    labelled = [file for file in files if file.label is not None or "/" in file.name or not request.needs_labels]
    yield skipped("not in a label's folder", len(files) - len(labelled))
    items = chain.from_iterable(_read_file(file, options, request) for file in labelled)
    for group in in_groups(items, lambda item: len(item.text) if isinstance(item, _Document) else 0, BATCH_BYTES):
        yield from (item for item in group if isinstance(item, Tally))
        yield Tally(bytes_read=sum(item for item in group if isinstance(item, int)))
        if documents := [item for item in group if isinstance(item, _Document)]:
            *columns, are_mail = zip(*documents, strict=True)
            if any(are_mail):
                yield boxes.tally_of_mail(options, request)
            texts, labels, ids = (text_array(list(column)) for column in columns)
            yield Batch(texts, labels, ids, text_table(texts_of(texts)) if request.other_columns else None)


def _read_file(file: File, options: ReadOptions, request: Request) -> Iterator[_Document | Tally | int]:
    """Its documents, and then the number of bytes that were read."""
    folder = file.name.partition("/")[0] if "/" in file.name and not options.has_no_labels else ""
    label = spelled(file.label or folder) or None
    id = spelled(file.id)
    with file.open() as content:
        source = Source(file, content, options, request)
        shows_mail = _shows_mail(source)
        if (is_mail := _is_mail(source, shows_mail)) != shows_mail:
            yield to_remember(Remembered(mail="decoded" if is_mail else "raw"))
        if not is_mail:
            text = source.document(source.whole())
            yield (
                _Document(text.replace(MARK, " ") if request.fields else text, label, id)
                if isinstance(text, str)
                else text
            )
        else:
            for number, text in enumerate(boxes.texts_in(source)):
                own = f"{id}:{number}" if source.first_bytes.startswith(b"From ") else id
                yield _Document(text, label, own, is_mail=True) if isinstance(text, str) else text
        yield content.bytes_read


def _is_mail(source: Source, shows_mail: bool) -> bool:
    """A flag decides, or else the way that the model's files were read, or else the file."""
    if source.options.format in ("mail", "folders"):
        return source.options.format == "mail"
    if source.request.remembered.mail == "raw":
        return source.file.suffix in boxes.BOX_SUFFIXES or source.file.name.split("/")[-1] == boxes.APPLE_BOX
    return shows_mail or (source.request.remembered.mail == "decoded" and boxes.has_headers(source.first_bytes))


def _shows_mail(source: Source) -> bool:
    file = source.file
    return file.suffix in boxes.SUFFIXES or file.is_mail or bool(boxes.MAIL_START.match(source.first_bytes))


def spelled(path: str) -> str:
    """Spells out the bytes of a name that are not UTF-8, so that two such folders stay two labels."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
