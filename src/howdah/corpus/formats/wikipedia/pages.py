"""Streams the pages out of a MediaWiki export of any version."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn
from xml.parsers import expat

from howdah.corpus.io import spans
from howdah.corpus.io.compression import DAMAGE
from howdah.corpus.io.source import Source
from howdah.errors import HowdahError, quoted
from howdah.limits import MAX_DOCUMENT_BYTES, MAX_NESTING

# Revisions come oldest first, so the last text is the current one.
FIELDS = {("page", "title"), ("page", "ns"), ("revision", "text"), ("namespaces", "namespace")}


@dataclass
class Page:
    title: str = ""
    ns: str | None = None  # exports before version 0.6 have none
    text: str = ""
    redirect: bool = False


class PageReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.namespaces: dict[int, str] = {}
        self._path: list[str] = []
        self._parts: list[str] = []
        self._key, self._last_title, self._progress = "", "", 0
        self._page = Page()
        self._finished: list[Page] = []
        self._parser = expat.ParserCreate()
        self._parser.buffer_text, self._parser.buffer_size = True, 1 << 16
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype

    def why_no_article(self, page: Page) -> str | None:
        prefix, colon, _ = page.title.partition(":")
        if page.ns.strip() != "0" if page.ns else colon and prefix in self.namespaces.values():
            return "not an article"
        if page.redirect or page.text.lstrip()[:9].upper() == "#REDIRECT":
            return "redirect"
        return None if page.text.strip() else "empty page"

    def pages(self) -> Iterator[Page]:
        size = 0
        try:
            for chunk in self._chunks():
                self._parser.Parse(chunk)
                size += len(chunk)
                if size - self._progress > MAX_DOCUMENT_BYTES:
                    raise self._error(f"an element is past the limit of {MAX_DOCUMENT_BYTES:,} bytes", "Remove it.")
                yield from self._finished
                self._finished.clear()
            if size or not self.source.span:  # a span may hold no start of a page
                self._parser.Parse(b"", True)
            yield from self._finished
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise self._error(f"the XML is cut off or broken ({cause})", "Download the dump again.") from None
        except DAMAGE as error:
            raise self._error(f"the file is cut off or damaged ({error})", "Download the dump again.") from None

    def _chunks(self) -> Iterator[bytes]:
        source = self.source
        if source.span is None:
            return source.chunks()
        head = b"".join(spans.until(source.chunks(), b"<page>")) + b"<page>"
        return spans.records(source.file, source.span, b"<page>", head, tail=b"</mediawiki>")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._path and name != "mediawiki":
            raise self.source.error(f"this XML is not a MediaWiki export: its root is {quoted(name)}.")
        if len(self._path) > MAX_NESTING:
            raise self._error(f"elements are nested more than {MAX_NESTING} deep", "This is no MediaWiki export.")
        if self._path and (self._path[-1], name) in FIELDS:
            self._parts = []
            self._key = attributes.get("key", "")
            self._parser.CharacterDataHandler = self._parts.append
        elif name == "redirect":
            self._page.redirect = True
        self._path.append(name)

    def _end(self, name: str) -> None:
        self._path.pop()
        self._progress = self._parser.CurrentByteIndex
        self._parser.CharacterDataHandler = None
        if name == "page":
            self._finished.append(self._page)
            self._last_title = self._page.title
            self._page = Page()
        elif name == "namespace" and self._key.isdecimal():
            self.namespaces[int(self._key)] = "".join(self._parts)
        elif self._path and (self._path[-1], name) in FIELDS:
            setattr(self._page, name, "".join(self._parts))

    def _refuse_doctype(self, *_: object) -> NoReturn:
        raise self.source.error("this XML declares a DOCTYPE, which no MediaWiki export does. It is not read.")

    def _error(self, cause: str, cure: str) -> HowdahError:
        title, word = (self._page.title, "in") if self._page.title else (self._last_title, "after")
        place = f", {word} the page {quoted(title)}" if title else ""
        return self.source.error(f"{cause}{place}. {cure}", self._parser.CurrentLineNumber)
