"""A JSON array of objects or of texts, read some items at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from howdah.corpus.formats.json import objects
from howdah.corpus.io.source import Lines, Source, count_lines
from howdah.documents.corpus import Stream
from howdah.kernels.json_spans import items_as_lines
from howdah.limits import MAX_DOCUMENT_BYTES


@dataclass(frozen=True)
class Items(Lines):
    """An item on each line. `original` has the same length, and the file's own line breaks."""

    def line_at(self, offset: int) -> int:
        return self.first_line + (self.original or b"").count(b"\n", 0, offset)


def read(source: Source) -> Stream:
    return objects.read_blocks(_blocks(source), source, texts_too=True)


def _blocks(source: Source) -> Iterator[Lines]:
    rest, line, last_mark = b"", 1, b""  # that mark is the bracket or comma before `rest`
    for chunk in source.decoded(source.chunks()):
        rest += chunk
        if not last_mark and rest.lstrip().startswith(b"["):
            before, last_mark, rest = rest.partition(b"[")
            line += count_lines(before)
        if last_mark in (b"[", b",") and (lines := items_as_lines(rest)):
            block = Items(lines, line, rest[: len(lines)])
            last_mark = rest[len(lines) - 1 : len(lines)]
            rest = rest[len(lines) :]
            line += count_lines(block.original or b"")
            yield block
        if len(rest) > MAX_DOCUMENT_BYTES:
            break
    if rest.strip() or last_mark not in (b"", b"]"):
        cause = {b"": "it does not start with '['", b"]": "there is more after ']'"}.get(
            last_mark, "an item has no end"
        )
        raise source.error(f"this is not a whole JSON array: {cause}. Mend it.", line)
