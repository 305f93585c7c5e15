"""What a reader of some HTML sees."""

import re
from collections.abc import Iterator
from email.message import Message
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

UNSEEN_TAGS = frozenset(["script", "style", "title", "template"])
# A parser opens these again in each later paragraph, so a short hostile text could fill the memory. It does not do
# that for tags that it does not know.
_FORMATTING_TAG = re.compile(r"(?i)<(/?)(?=(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])")
# All others, unknown ones too, stand inside a line.
BLOCK_TAGS = frozenset(
    """address article aside blockquote br button caption center dd details div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr img input legend li main nav ol option p pre section select summary table td
    textarea th tr ul""".split()  # noqa: SIM905
)
TAGS_AT_ONCE = 10_000  # the time to parse grows with the square of the depth
PRESCAN_BYTES = 1024  # in which a page must name its charset

_ZERO = r"0*\.?0+(?![\d.])"
# In each of these rules, the group matches the values that hide, and the last declaration counts.
_DISPLAY = re.compile(r"(?i)(?<![\w-])display\s*:\s*(none)?")
_OPACITY = re.compile(rf"(?i)(?<![\w-])opacity\s*:\s*({_ZERO})?")
_HEIGHT = re.compile(rf"(?i)(?<![\w-])(?:max-)?height\s*:\s*({_ZERO})?")
_OVERFLOW = re.compile(r"(?i)(?<![\w-])overflow\s*:\s*(hidden)?")
# An inner element can undo these.
_INHERITED = (
    re.compile(r"(?i)(?<![\w-])visibility\s*:\s*(hidden|collapse)?"),
    re.compile(rf"(?i)(?<![\w-])font-size\s*:\s*({_ZERO})?"),
)


def declared_charset(markup: bytes) -> str | None:
    for meta in LexborHTMLParser(markup[:PRESCAN_BYTES].decode("latin-1")).css("meta"):
        header = Message()
        header["content-type"] = meta.attributes.get("content") or ""
        if charset := meta.attributes.get("charset") or header.get_content_charset():
            return charset
    return None


def visible_text(markup: str) -> str:
    markup = _FORMATTING_TAG.sub(r"<\1inline-", markup)
    cuts = (tag.start() for tag in islice(re.finditer("<", markup), TAGS_AT_ONCE, None, TAGS_AT_ONCE))
    pages = (LexborHTMLParser(markup[start:end]) for start, end in pairwise([0, *cuts, len(markup)]))
    text = "".join(piece for page in pages if page.body for piece in _pieces(page.body))
    return "\n".join(" ".join(words) for words in map(str.split, text.split("\n")) if words)


def _pieces(body: LexborNode) -> Iterator[str]:
    """A line ends only at a block's edges."""
    waiting: list[tuple[LexborNode | None, tuple[bool, ...]]] = [(body, (False,) * len(_INHERITED))]
    while waiting:
        node, hiding = waiting.pop()
        if node is None:  # the end of a block
            yield "\n"
        elif node.is_text_node:
            yield "" if any(hiding) else (node.text_content or "").replace("\n", " ")
        elif node.is_element_node and node.tag not in UNSEEN_TAGS:
            attributes = node.attributes
            style = attributes.get("style")
            if "hidden" in attributes or (style and _removes(style)):
                continue
            if style:
                hiding = tuple(map(_hides, _INHERITED, [style] * len(hiding), hiding))
            if node.tag in BLOCK_TAGS:
                yield "\n"
                waiting.append((None, hiding))
            waiting += [(child, hiding) for child in node.iter(include_text=True)][::-1]


def _removes(style: str) -> bool:
    return _hides(_DISPLAY, style) or _hides(_OPACITY, style) or (_hides(_OVERFLOW, style) and _hides(_HEIGHT, style))


def _hides(rule: re.Pattern[str], style: str, inherited: bool = False) -> bool:
    values = rule.findall(style)
    return bool(values[-1]) if values else inherited
