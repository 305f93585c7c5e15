"""What a reader of some HTML sees."""

import re
from email.message import Message
from functools import lru_cache
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

UNSEEN_TAGS = ["script", "style", "title", "template"]
# A parser opens these again in each later paragraph, so a hostile text with many could fill the memory. It does not do
# that for tags that it does not know, so they then get other names.
_FORMATTING = r"(?=(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])"
FEW_TAGS = 600
# All others, unknown ones too, stand inside a line.
_BLOCK = (
    r"(?:t(?:[dhr]|able|extarea)|br|p|div|h[1-6r]|li|img|center|[dou]l|d[dt]|address|article|aside|blockquote|button"
    r"|caption|details|fieldset|figcaption|figure|footer|form|header|input|legend|main|nav|option|pre|section|select"
    r"|summary)(?=[\s/>])"
)
_BLOCK_START, _BLOCK_END = re.compile(rf"(?ai)(<{_BLOCK}[^<>]*+>)"), re.compile(rf"(?ai)</(?={_BLOCK})")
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
    pieces = _BLOCK_START.split(_BLOCK_END.sub("\n</", markup.replace("\n", " ").replace("\r", " ")))
    pieces[1::2] = [f"{tag}\n" for tag in pieces[1::2]]
    markup, cuts = "".join(pieces), []
    if markup.count("<") > FEW_TAGS:
        for start in ("<", "</"):
            markup = re.sub(f"(?ai){start}{_FORMATTING}", f"{start}inline-", markup)
        cuts = [tag.start() for tag in islice(re.finditer("<", markup), TAGS_AT_ONCE, None, TAGS_AT_ONCE)]
    edges = [0, *cuts, len(markup)]
    text = "".join(_text_of(markup[start:end]) for start, end in pairwise(edges))
    return "\n".join(filter(None, map(" ".join, map(str.split, text.split("\n")))))


def _text_of(markup: str) -> str:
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
