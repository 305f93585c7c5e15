"""What a reader of some HTML sees."""

import re
from email.message import Message
from functools import lru_cache
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from howdah.kernels.markup import TagNames, tidied, with_blocks_on_lines

UNSEEN_TAGS = ["script", "style", "title", "template"]
# A parser opens these again in each later paragraph, so a hostile text with many could fill the memory. It does not do
# that for tags that it does not know, so they then get other names.
_FORMATTING_NAMES = "a b big code em font i nobr s small strike strong tt u"
FEW_TAGS = 600
# All others, unknown ones too, stand inside a line.
_BLOCK_NAMES = """address article aside blockquote br button caption center dd details div dl dt fieldset figcaption
figure footer form h1 h2 h3 h4 h5 h6 header hr img input legend li main nav ol option p pre section select summary table
td textarea th tr ul"""
_BLOCKS, _FORMATTING, _NO_TAGS = (TagNames(names.split()) for names in (_BLOCK_NAMES, _FORMATTING_NAMES, ""))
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
    """A line ends only at a block's edges. The line ends are put inside the block, so that they go if it is hidden."""
    data = markup.encode(errors="ignore")  # as the parser would
    tags = data.count(b"<")
    cuts = []
    data = with_blocks_on_lines(data, _BLOCKS, _FORMATTING if tags > FEW_TAGS else _NO_TAGS, b"inline-")
    if tags > TAGS_AT_ONCE:
        cuts = [tag.start() for tag in islice(re.finditer(b"<", data), TAGS_AT_ONCE, None, TAGS_AT_ONCE)]
    return tidied("".join(_text_of(data[start:end]) for start, end in pairwise([0, *cuts, len(data)])))


def _text_of(markup: bytes) -> str:
    page = LexborHTMLParser(markup)
    page.strip_tags(UNSEEN_TAGS)
    if page.body is None:
        return ""
    if page.css_first("[hidden]") or any(_may_hide(node.attrs.sget("style")) for node in page.css("[style]")):
        _remove_hidden(page.body)
    return page.body.text() if page.body else ""


def _remove_hidden(body: LexborNode) -> None:
    waiting = [(body, (False,) * len(_INHERITED))]
    while waiting:
        node, hiding = waiting.pop()
        if node.is_text_node and any(hiding):
            node.replace_with("\n" * ("\n" in (node.text_content or "")))
        elif node.is_element_node:
            attributes = node.attributes
            style = attributes.get("style") or ""
            if "hidden" in attributes or _removes(style):
                node.decompose()
                continue
            hiding = tuple(map(_hides, _INHERITED, [style] * len(hiding), hiding)) if style else hiding
            waiting += [(child, hiding) for child in node.iter(include_text=True)]


@lru_cache(1024)
def _may_hide(style: str) -> bool:
    return _removes(style) or any(_hides(rule, style) for rule in _INHERITED)


def _removes(style: str) -> bool:
    return _hides(_DISPLAY, style) or _hides(_OPACITY, style) or (_hides(_OVERFLOW, style) and _hides(_HEIGHT, style))


def _hides(rule: re.Pattern[str], style: str, inherited: bool = False) -> bool:
    values = rule.findall(style)
    return bool(values[-1]) if values else inherited
