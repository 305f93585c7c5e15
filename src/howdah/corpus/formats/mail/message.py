"""The text of one message, as a mail program shows it: its subject and its body, without attachments."""

import email.errors
from collections.abc import Iterator
from contextlib import suppress
from email.header import decode_header
from functools import lru_cache

import webencodings

from howdah.corpus.formats.mail.fields import attachment_types, domain_of, link_hosts, pattern_of, sender_in
from howdah.corpus.formats.mail.markup import declared_charset, visible_text
from howdah.corpus.formats.mail.parts import Part


class Mail:
    def __init__(self, content: bytes, encoding: str) -> None:
        """`encoding` is for the parts that name no charset, or one that does not exist, as spam often does."""
        self._encoding = encoding
        self.is_garbled = False  # whether some bytes of the text could not be decoded
        message = Part(content)
        self._message, self._subject_line = message, self._subject(message)
        self._sources: list[str] = []  # of the parts that are shown, with their markup
        self.text = f"{self._subject_line}\n{self._body(message).strip()}".strip()

    @property
    def cells(self) -> list[str]:
        """In the order of `MAIL_FIELDS`."""
        sender = sender_in(self._message)
        hosts = link_hosts(self._sources)
        types = dict.fromkeys(attachment_types(self._message))
        name, _, domain = sender.rpartition("@")
        leads_to = "" if not hosts else "the sender" if domain_of(domain) in hosts else "others"
        return [self._subject_line, sender, domain, pattern_of(name), ", ".join(hosts), leads_to, ", ".join(types)]

    def _subject(self, message: Part) -> str:
        subject = message.headers.get(b"subject", "")
        if not subject.isascii():  # raw bytes, which are UTF-8 by RFC 6532, and were in the body's charset before
            raw = subject.encode("ascii", "surrogateescape")
            try:
                subject = raw.decode()
            except UnicodeDecodeError:
                subject = self._decoded(raw, next(_charsets(message), None))
        elif "=?" in subject:
            with suppress(email.errors.HeaderParseError):  # an encoded word that is broken stays as it is
                words = decode_header(subject)
                subject = "".join(word if isinstance(word, str) else self._decoded(word, own) for word, own in words)
        return " ".join(subject.split())

    def _body(self, part: Part) -> str:
        if part.is_attachment:
            return ""
        kind, charset, _ = part.kind
        if parts := part.parts:
            if kind == "multipart/alternative":  # the last one that can be shown is meant: RFC 2046
                return next(filter(str.strip, map(self._body, reversed(parts))), "")
            return "\n".join(filter(str.strip, map(self._body, parts)))
        if kind == "text/html":
            content = part.content()
            self._sources.append(self._decoded(content, charset or declared_charset(content)))
            return visible_text(self._sources[-1])
        if kind != "text/plain" and not kind.startswith("multipart/"):
            return ""
        self._sources.append(self._decoded(part.content(), charset))
        return self._sources[-1]

    def _decoded(self, data: bytes, charset: str | None) -> str:
        try:
            text = data.decode(_codec(charset) if charset else self._encoding, "replace")
        except (LookupError, ValueError):
            text = data.decode(self._encoding, "replace")
        self.is_garbled |= "\N{REPLACEMENT CHARACTER}" in text
        return text


def _charsets(part: Part) -> Iterator[str]:
    if part.kind.charset:
        yield part.kind.charset
    for inner in part.parts or ():
        yield from _charsets(inner)


@lru_cache(256)
def _codec(charset: str) -> str:
    """Mail programs go by the web's names, where `iso-8859-1` is Windows-1252. Python knows some that the web bans."""
    found = webencodings.lookup(charset)
    return charset if found is None or found.name == "replacement" else str(found.codec_info.name)
