"""A JSON array of objects or of texts, read an item at a time."""

import json
import re
from collections.abc import Iterator

from howdah.corpus.formats import records
from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import choose_layout
from howdah.documents.batch import BATCH_BYTES
from howdah.documents.corpus import Stream
from howdah.errors import quoted
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.parallel import in_groups

_OPENING = re.compile(r"\s*\[\s*(?=\S)")
_BETWEEN = re.compile(r"\s*(?:,\s*(?=[^\s\]])|(?=\]))")


def read(source: Source) -> Stream:
    layout, names = None, []
    for group in in_groups(_items(source), lambda item: item[1], BATCH_BYTES):
        some = [record for record, _ in group]
        if layout is None:
            names = records.names_in(some)
            layout = choose_layout(names, source)
            yield layout.tally
        yield from records.batches(some, names, layout, source)


def _items(source: Source) -> Iterator[tuple[records.Record, int]]:
    """Each item with its length. One that does not parse may only be incomplete, so it waits for more text."""
    text, line, opened, problem = "", 1, False, json.JSONDecodeError("Expecting '['", "", 0)
    for chunk in source.decoded(source.chunks()):
        text, at = text + chunk.decode(), 0
        if not opened and (opening := _OPENING.match(text)):
            opened, at = True, opening.end()
        try:
            while opened and not text.startswith("]", at):
                item, end = records.DECODER.raw_decode(text, at)
                between = _BETWEEN.match(text, end)
                if between is None:
                    raise json.JSONDecodeError("Expecting ',' and an item, or ']'", text, end)
                if not isinstance(item, dict | str | None):
                    raise source.error(
                        f"expected objects or texts, found {quoted(item)}.", line + text.count("\n", 0, at)
                    )
                yield item if isinstance(item, dict) else {"text": item}, end - at
                at = between.end()
        except json.JSONDecodeError as error:
            problem = json.JSONDecodeError(error.msg, text[at:], error.pos - at)
        except (ValueError, RecursionError) as error:
            raise source.error(f"this JSON cannot be read ({error}).", line + text.count("\n", 0, at)) from None
        line, text = line + text.count("\n", 0, at), text[at:]
        if len(text) > MAX_DOCUMENT_BYTES:
            break
    if text.strip() != ("]" if opened else ""):
        cause = "There is more after ']'" if text.startswith("]") else problem.msg
        raise source.error(f"this is not a whole JSON array ({cause}). Mend it.", line + problem.lineno - 1)
