"""Reads one file so that its rows can be written back as they came."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from howdah.corpus.dispatch import Reader
from howdah.corpus.formats.table import FORMATS
from howdah.corpus.io.files import File
from howdah.corpus.io.source import Form
from howdah.corpus.options import FormatName, ReadOptions
from howdah.corpus.undecodable import without_undecodable
from howdah.documents.batch import Batch
from howdah.documents.corpus import Request
from howdah.documents.tally import Tally
from howdah.errors import HowdahError


class Originals:
    """A file that is open. Its labels are as they were typed."""

    def __init__(self, name: str, format: FormatName) -> None:
        self.name = name
        self.format = format
        self.form = Form()
        self.tally = Tally()
        self.batches: Iterator[Batch] = iter(())


@contextmanager
def originals_of(
    file: File, options: ReadOptions, request: Request, formats: tuple[FormatName, ...], refusal: str
) -> Iterator[Originals]:
    reader = Reader(options, request, str(file), [file])
    with file.open(request.threads) as content:
        source = reader.source(file, content)
        opened = Originals(str(file), reader.format_of(source))
        if opened.format not in formats:
            raise HowdahError(f"{file} is in the format {opened.format}. {refusal}")
        reader.check_has_columns(opened.format, file)

        def batches() -> Iterator[Batch]:
            with file.being_read():  # before the error can reach the block that writes the output
                for item in FORMATS[opened.format].read(source):
                    if isinstance(item, Tally):
                        opened.tally += item
                        continue
                    batch, tally = without_undecodable(item, source)
                    opened.tally += tally + Tally(documents=len(batch))
                    if len(batch):
                        yield batch
            opened.tally += Tally(bytes_read=content.bytes_read)

        first = list(islice(rest := batches(), 1))
        opened.form = source.form
        opened.batches = chain(first, rest)
        yield opened
