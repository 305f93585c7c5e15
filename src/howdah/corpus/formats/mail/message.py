"""The text of one message, as a mail program shows it: its subject and its body, without attachments."""

import email
import email.errors
from contextlib import suppress
from email.header import decode_header
from email.message import Message
from typing import cast

import webencodings

from howdah.corpus.formats.mail.markup import declared_charset, visible_text


class Mail:
    def __init__(self, content: bytes, encoding: str) -> None:
        """`encoding` is for the parts that name no charset, or one that does not exist, as spam often does."""
        self._encoding = encoding
        self.is_garbled = False  # whether some bytes of the text could not be decoded
        message = email.message_from_bytes(content)
        self.text = f"{self._subject(message)}\n{self._body(message).strip()}".strip()

    def _subject(self, message: Message) -> str:
        subject = message.get("subject", "")
        with suppress(email.errors.HeaderParseError):  # an encoded word that is broken stays as it is
            subject = "".join(self._word(*word, message) for word in decode_header(subject))
        return " ".join(str(subject).split())

    def _word(self, word: bytes | str, charset: str | None, message: Message) -> str:
        if isinstance(word, str):
            return word
        if charset == "unknown-8bit":  # raw bytes, which are UTF-8 by RFC 6532, and were in the body's charset before
            with suppress(UnicodeDecodeError):
                return word.decode()
            charset = next(filter(None, message.get_charsets()), None)
        return self._decoded(word, charset)

    def _body(self, part: Message) -> str:
        if part.get_content_disposition() == "attachment":
            return ""
        if part.is_multipart():
            parts = cast(list[Message], part.get_payload())
            if part.get_content_subtype() == "alternative":  # the last one that can be shown is meant: RFC 2046
                return next(filter(str.strip, map(self._body, reversed(parts))), "")
            return "\n".join(filter(str.strip, map(self._body, parts)))
        if part.get_content_type() == "text/html":
            data = _payload(part)
            return visible_text(self._decoded(data, part.get_content_charset() or declared_charset(data)))
        if part.get_content_type() == "text/plain" or part.get_content_maintype() == "multipart":  # with no boundary
            return self._decoded(_payload(part), part.get_content_charset())
        return ""

    def _decoded(self, data: bytes, charset: str | None) -> str:
        try:
            text = data.decode(_codec(charset) if charset else self._encoding, "replace")
        except (LookupError, ValueError):
            text = data.decode(self._encoding, "replace")
        self.is_garbled |= "\N{REPLACEMENT CHARACTER}" in text
        return text


def _payload(part: Message) -> bytes:
    if transfer := part["content-transfer-encoding"]:  # Python does not decode `base64 `, with a space
        part.replace_header("content-transfer-encoding", str(transfer).strip())
    return cast(bytes, part.get_payload(decode=True))


def _codec(charset: str) -> str:
    """Mail programs go by the web's names, where `iso-8859-1` is Windows-1252. Python knows some that the web bans."""
    found = webencodings.lookup(charset)
    return charset if found is None or found.name == "replacement" else str(found.codec_info.name)
