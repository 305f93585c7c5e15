"""The text of one message: its decoded subject and body, HTML as text, and no attachments."""

import email
import email.errors
import re
from contextlib import suppress
from email.header import decode_header
from email.message import Message
from html.parser import HTMLParser
from typing import cast

UNSEEN_TAGS = ("script", "style", "title")
INLINE_TAGS = frozenset(["a", "b", "i", "u", "s", "em", "strong", "span", "font", "small", "big", "sub", "sup", "wbr"])


def text_of(content: bytes, encoding: str) -> str:
    """`encoding` is for the parts that name no charset, or one that does not exist, as spam often does."""

    def decoded(data: bytes | str, charset: str | None) -> str:
        if isinstance(data, str):
            return data
        try:
            return data.decode(charset or encoding, "replace")
        except (LookupError, ValueError):
            return data.decode(encoding, "replace")

    def body(part: Message) -> str:
        if part.get_content_disposition() == "attachment":
            return ""
        if part.is_multipart():
            bodies = filter(str.strip, map(body, cast(list[Message], part.get_payload())))
            # Alternatives say the same, and the plainest comes first.
            return next(bodies, "") if part.get_content_subtype() == "alternative" else "\n".join(bodies)
        if part.get_content_type() not in ("text/plain", "text/html") and part.get_content_maintype() != "multipart":
            return ""
        text = decoded(cast(bytes, part.get_payload(decode=True)), part.get_content_charset())
        return _Visible.text_of(text) if part.get_content_subtype() == "html" else text

    message = email.message_from_bytes(content)
    subject = message.get("subject", "")
    with suppress(email.errors.HeaderParseError):  # an encoded word that is broken stays as it is
        subject = "".join(decoded(*word) for word in decode_header(subject))
    return f"{' '.join(str(subject).split())}\n{body(message).strip()}".strip()


class _Visible(HTMLParser):
    """What a reader of some HTML sees."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.is_seen = True

    @classmethod
    def text_of(cls, markup: str) -> str:
        parser = cls()
        parser.feed(markup.replace("<![", "<!"))  # some versions of Python fail on Outlook's marked sections
        parser.close()
        return re.sub(r"\s*\n\s*", "\n", "".join(parser.parts))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self.is_seen = tag not in UNSEEN_TAGS

    def handle_endtag(self, tag: str) -> None:
        self.is_seen = True
        if tag not in INLINE_TAGS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if self.is_seen:
            self.parts.append(" ".join(re.split(r"\s+", data)))
