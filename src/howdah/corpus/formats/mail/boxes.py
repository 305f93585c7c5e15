"""A file of one message, or an mbox file of many."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice

from howdah.corpus.io.source import Source
from howdah.corpus.options import ReadOptions
from howdah.documents.batch import BATCH_BYTES, Batch, text_table
from howdah.documents.corpus import Request, Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally, noted
from howdah.documents.with_fields import MARK, document_of, texts_of
from howdah.fields import MAIL_FIELDS
from howdah.parallel import in_groups

BOX_SUFFIXES = (".mbox", ".mbx")
SUFFIXES = (".eml", *BOX_SUFFIXES)
APPLE_BOX = "mbox"  # the file in a mailbox that Apple Mail has exported
GARBLED = "mails with text that could not be decoded"
LONGEST_ENVELOPE = 4096  # bytes, up to its message's first header
_OLD_ENVELOPES = rb"(?:>From [^\n]*\n)*"  # of the boxes that a message was in before
# The line that starts a message in an mbox file, with the first header after it.
ENVELOPE = rb"From (?=[^\n]*\d{4})[^\n]*\d:\d\d[^\n]*\n" + _OLD_ENVELOPES + rb"[!-9;-~]+:"
_USUAL_HEADER = rb"(?i:Return-Path|Received|Delivered-To|From|To|Date|Subject|Message-ID|MIME-Version|X-[!-9;-~]+):"
# Not all programs escape a body's lines that start with "From ", and not all give an envelope its date.
_NEXT_MESSAGE = re.compile(ENVELOPE + rb"|From [^\n]*\n" + _OLD_ENVELOPES + _USUAL_HEADER)
_ENVELOPES = re.compile(rb"\AFrom [^\n]*\n" + _OLD_ENVELOPES)
# A message that was delivered starts with one of these. A Usenet post does not.
MAIL_START = re.compile(ENVELOPE + rb"|(?i:Return-Path|Received|Delivered-To): ")
_HEADERS = re.compile(rb"(?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*)+\r?\n")


def has_headers(content: bytes) -> bool:
    return bool(_HEADERS.match(content))


def starts_like_mail(content: bytes) -> bool:
    """Also a message that was never delivered: headers with a sender and a subject, and then an empty line."""
    headers = b"\n" + found[0].lower() if (found := _HEADERS.match(content)) else b""
    return bool(MAIL_START.match(content)) or (b"\nfrom:" in headers and b"\nsubject:" in headers)


def read(source: Source) -> Stream:
    if source.request.needs_labels:
        raise source.error(
            "mail has no labels of its own. Give --from LABEL=PATH, or put it in a folder for each label."
        )
    yield tally_of_mail(source.options, source.request)
    for group in in_groups(texts_in(source), lambda text: len(text) if isinstance(text, str) else 0, BATCH_BYTES):
        yield from (item for item in group if isinstance(item, Tally))
        texts = text_array([item for item in group if isinstance(item, str)])
        yield Batch(texts, others=text_table(texts_of(texts)) if source.request.other_columns else None)


def _stays_raw(options: ReadOptions, request: Request) -> bool:
    return options.format != "mail" and request.remembered.mail == "raw"


def tally_of_mail(options: ReadOptions, request: Request) -> Tally:
    return Tally(has_mail_fields=request.fields == MAIL_FIELDS and not _stays_raw(options, request))


def texts_in(source: Source) -> Iterator[str | Tally]:
    from howdah.corpus.formats.mail.message import Mail

    if _stays_raw(source.options, source.request):
        yield from map(source.document, _messages(source))
        return
    garbled = 0
    has_fields = source.request.fields == MAIL_FIELDS
    for number, content in enumerate(_messages(source), 1):
        try:
            mail = Mail(
                content[found.end() :] if (found := _ENVELOPES.match(content)) else content, source.options.encoding
            )
        except RecursionError:
            yield source.broken(f"the parts of message {number:,} are nested too deeply to read.")
            continue
        yield document_of(mail.text, mail.cells) if has_fields else mail.text.replace(MARK, " ")
        garbled += mail.is_garbled
    if garbled:
        yield noted(GARBLED, garbled)


def _messages(source: Source) -> Iterator[bytes]:
    start = source.first_bytes.removeprefix(codecs.BOM_UTF8).lstrip()
    if not start.startswith(b"From "):
        if start:
            yield source.whole().removeprefix(codecs.BOM_UTF8).lstrip()
        return
    if not source.has_more_than_a_head and b"\nFrom " not in start:  # a short file of one message, as most are
        yield start
        return
    held = bytearray()
    searched = 0
    for chunk in chain([start], islice(source.chunks(), 1, None), [b""]):
        held += chunk
        first = 0
        sure = len(held) - LONGEST_ENVELOPE * bool(chunk)
        while 0 < (end := held.find(b"\nFrom ", searched) + 1) < sure:
            if _NEXT_MESSAGE.match(held, end, end + LONGEST_ENVELOPE):
                yield bytes(held[first:end])
                first = end
            searched = end
        del held[:first]
        searched = max(searched, sure - 1) - first
    yield bytes(held)
