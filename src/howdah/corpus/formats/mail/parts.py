"""Cuts a message into its MIME parts. Python's `email` reads the headers' values, but is slow to go through lines."""

import binascii
import re
from email.message import Message
from functools import lru_cache
from typing import NamedTuple, cast

_HEADERS = re.compile(rb"(?:(?:[!-9;-~]*:|[ \t]|From )[^\n]*\n?)*+")
_WANTED = re.compile(rb"(?im)\n(subject|from|content-(?:type|disposition|transfer-encoding)):[ \t]*(.*(?:\n[ \t].*)*)")
_UNENCODED = ("", "7bit", "8bit", "binary")


class Kind(NamedTuple):
    type: str  # such as text/plain
    charset: str | None
    boundary: bytes | None


class Part:
    def __init__(self, content: bytes, default_type: str = "text/plain") -> None:
        if b"\n" not in content:  # as classic Mac OS ended its lines
            content = content.replace(b"\r", b"\n")
        end = cast(re.Match[bytes], _HEADERS.match(content)).end()
        found = reversed(_WANTED.findall(b"\n" + content[:end]))  # so that the first of two counts
        self.headers: dict[bytes, str] = {
            name.lower(): value.decode("ascii", "surrogateescape").strip() for name, value in found
        }
        self.kind = _kind_of(self.headers.get(b"content-type", default_type))
        self._body = content[end:].removeprefix(b"\r").removeprefix(b"\n")
        self.parts = self._cut()  # None if it has content of its own. So has a multipart whose boundary never comes.

    @property
    def is_attachment(self) -> bool:
        return self.headers.get(b"content-disposition", "").partition(";")[0].strip().lower() == "attachment"

    def _cut(self) -> list["Part"] | None:
        if self.kind.type.startswith("message/") and self.kind.type != "message/delivery-status":
            return [Part(self._body)]
        if self.kind.boundary is None or not self.kind.type.startswith("multipart/"):
            return None
        pieces = _between_boundaries(b"\n" + self._body, self.kind.boundary)
        default_type = "message/rfc822" if self.kind.type == "multipart/digest" else "text/plain"
        return [Part(piece, default_type) for piece in pieces] or None

    def content(self) -> bytes:
        transfer = self.headers.get(b"content-transfer-encoding", "").lower()
        if transfer in _UNENCODED:
            return self._body
        if transfer == "quoted-printable":
            return binascii.a2b_qp(self._body)
        message = Message()
        message["content-transfer-encoding"] = transfer
        message.set_payload(self._body.decode("ascii", "surrogateescape"))
        return cast(bytes, message.get_payload(decode=True))


@lru_cache(256)
def _kind_of(content_type: str) -> Kind:
    message = Message()
    message["content-type"] = content_type
    named = content_type.lower()  # each parameter that is asked for parses the header again
    boundary = message.get_boundary() if "boundary" in named else None
    mark = None if boundary is None else boundary.encode(errors="replace")
    return Kind(message.get_content_type(), message.get_content_charset() if "charset" in named else None, mark)


_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t]*\r?(?=\n|\Z)")


def _between_boundaries(body: bytes, boundary: bytes) -> list[bytes]:
    """As RFC 2046 has it: what comes before the first, and after the closing one, is not shown."""
    mark = b"\n--" + boundary
    start = None
    at = 0
    pieces: list[bytes] = []
    while (at := body.find(mark, at) + 1) > 0:
        if rest := _AFTER_BOUNDARY.match(body, at - 1 + len(mark)):
            if start is not None:
                pieces.append(body[start : at - 1].removesuffix(b"\r"))
            if rest[1]:
                return pieces
            start = rest.end() + 1
    return pieces if start is None else [*pieces, body[start:]]
