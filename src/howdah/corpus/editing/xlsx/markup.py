"""Small changes to XML that leave every other byte alone. A parser would rename prefixes that Excel relies on."""

import re
from collections.abc import Callable, Iterator
from html import escape
from typing import NamedTuple

_ATTRIBUTES = rb"""(?:[^>"'/]++|"[^"]*+"|'[^']*+')*+"""


class Element(NamedTuple):
    """One that holds no other of its name."""

    prefix: bytes  # with its colon
    name: bytes
    attributes: bytes = b""
    inside: bytes = b""

    def get(self, name: str, default: str = "") -> str:
        found = re.search(_attribute(name), self.attributes)
        return found[2].decode() if found else default

    def with_values(self, **values: object) -> "Element":
        attributes = self.attributes
        for name, value in values.items():
            attribute = f' {name}="{escape(str(value))}"'.encode()
            found = re.search(_attribute(name), attributes)
            start, end = found.span() if found else (len(attributes), len(attributes))
            attributes = attributes[:start] + attribute + attributes[end:]
        return self._replace(attributes=attributes)

    def child(self, name: str, /, *children: "Element", **values: object) -> "Element":
        """A new element with the same prefix."""
        return Element(self.prefix, name.encode(), inside=b"".join(map(bytes, children))).with_values(**values)

    def extended(self, *children: "Element") -> "Element":
        return self._replace(inside=self.inside + b"".join(map(bytes, children)))

    def __bytes__(self) -> bytes:
        tag = self.prefix + self.name
        if not self.inside:
            return b"<%b%b/>" % (tag, self.attributes)
        return b"<%b%b>%b</%b>" % (tag, self.attributes, self.inside, tag)


def elements(xml: bytes, name: str) -> Iterator[Element]:
    return (Element(*found.groups(b"")) for found in re.finditer(_element(name), xml))


def first(xml: bytes, name: str) -> Element | None:
    return next(elements(xml, name), None)


def changed(xml: bytes, name: str, change: Callable[[Element], Element], most: int = 1) -> bytes:
    """With the first elements of a name changed; or all, if `most` is 0."""

    def replacement(found: re.Match[bytes]) -> bytes:
        old = Element(*found.groups(b""))
        return found[0] if (new := change(old)) == old else bytes(new)

    return re.sub(_element(name), replacement, xml, count=most)


def as_cell_text(text: str) -> str:
    """What XML cannot hold is written like _x000B_, and so is the start of a text that looks like that."""
    unwritable = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)"
    return re.sub(unwritable, lambda found: f"_x{ord(found[0]):04X}_", text)


def _element(name: str) -> bytes:
    return rb"(?s)<([\w.-]+:|)(%b)(?=[\s/>])(%b)(?:/>|>(.*?)</\1\2\s*>)" % (name.encode(), _ATTRIBUTES)


def _attribute(name: str) -> bytes:
    return rb"""\s%b\s*=\s*(["'])(.*?)\1""" % name.encode()
