"""A file of one message, or an mbox file of many."""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing

from howdah.corpus.io.source import Source
from howdah.documents.batch import BATCH_BYTES, Batch, text_table
from howdah.documents.corpus import Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally
from howdah.parallel import in_groups

SUFFIXES = (".eml", ".mbox", ".mbx")
# The line that starts a message in an mbox file, with the first header after it.
ENVELOPE = rb"From [^\n]*\d:\d\d[^\n]*\n[!-9;-~]+:"
# A message that was delivered starts with one of these. A Usenet post does not.
MAIL_START = re.compile(ENVELOPE + rb"|(?i:Return-Path|Received|Delivered-To): ")


def read(source: Source) -> Stream:
    if source.request.labelled:
        raise source.error(
            "mail has no labels of its own. Give --from LABEL=PATH, or put it in a folder for each label."
        )
    for group in in_groups(texts_in(source), lambda text: len(text) if isinstance(text, str) else 0, BATCH_BYTES):
        yield from (item for item in group if isinstance(item, Tally))
        texts = text_array([item for item in group if isinstance(item, str)])
        yield Batch(texts, others=text_table(texts) if source.request.other_columns else None)


def texts_in(source: Source) -> Iterator[str | Tally]:
    from howdah.corpus.formats.mail.message import text_of

    for number, content in enumerate(_messages(source), 1):
        try:
            yield text_of(content, source.options.encoding)
        except RecursionError:
            yield source.broken(f"the parts of message {number:,} are nested too deeply to read.")


def _messages(source: Source) -> Iterator[bytes]:
    start = source.first_bytes.removeprefix(codecs.BOM_UTF8).lstrip()
    if not start.startswith(b"From "):
        if start:
            yield source.whole().removeprefix(codecs.BOM_UTF8).lstrip()
        return
    import mailbox

    parts: list[bytes] = []
    with source.local_copy(start) as path, closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            content = box.get_bytes(key, from_=True)
            # `mailbox` cuts at every line that starts with "From ", and not all programs escape those in a body.
            if parts and re.match(rb"From [^\n]*\n[!-9;-~]+:", content):
                yield b"\n".join(parts)
                parts = []
            parts.append(content)
    yield b"\n".join(parts)
