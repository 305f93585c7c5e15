"""A mail's sender, links and attachments. No header that a filter or a server on the way has written is read."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from howdah.corpus.formats.mail.parts import Part

MOST_LINKS = 200
_IN_BRACKETS, _BARE = (
    re.compile(r"<([^<>\s]{1,200}@[^<>\s]{1,200})>"),
    re.compile(r"""[^\s<>(),;"]{1,200}@[\w.-]{1,200}"""),
)
_HOST = re.compile(r"://(?:[^\s/@\"'<>]{1,200}+@)?([\w.-]{3,200})")  # what stands before an @ is there to mislead
_FILE_ENDING = re.compile(r"""(?i)name\*?=["']?[^;\r\n]{0,300}(\.[a-z0-9]{1,8})\b""")
_LETTERS, _DIGITS = re.compile("[a-z]+"), re.compile("[0-9]+")
_TEXTS = ("text/plain", "text/html")


def sender_in(message: Part) -> str:
    header = message.headers.get(b"from", "")[:1_000].encode("ascii", "ignore").decode()
    return str((_IN_BRACKETS.findall(header) or _BARE.findall(header) or [""])[-1]).lower()


def pattern_of(name: str) -> str:
    """Such as a.a0 for jo.smith77. A spammer's addresses are all new, but are made alike."""
    return _DIGITS.sub("0", _LETTERS.sub("a", name))


def domain_of(host: str) -> str:
    return ".".join(host.rsplit(".", 2)[-2:])


def link_hosts(sources: Iterable[str]) -> list[str]:
    links = list(chain.from_iterable(map(_HOST.findall, sources)))[:MOST_LINKS]
    return list(dict.fromkeys(chain.from_iterable(map(_names_of, dict.fromkeys(links)))))


@lru_cache(4096)
def _names_of(written: str) -> tuple[str, ...]:
    """A host, and the domains that it is under. One that is only an address counts as `ip address` too."""
    host = written.lower().strip(".").removeprefix("www.")
    ending = host.rpartition(".")[2]
    return (host, "ip address") if ending.isdecimal() else (host, domain_of(host), ending)


def attachment_types(part: Part) -> Iterator[str]:
    """The type of each part that is not shown as text, and the ending of its file's name."""
    if parts := part.parts:
        for inner in parts:
            yield from attachment_types(inner)
    elif part.is_attachment or part.kind.type not in _TEXTS:
        yield part.kind.type.encode("ascii", "ignore").decode()
        headers = " ".join(part.headers.get(name, "") for name in (b"content-disposition", b"content-type"))
        yield from (ending.lower() for ending in _FILE_ENDING.findall(headers)[:1])
