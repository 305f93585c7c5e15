"""Cuts words as the Lucene analyzers that Mahout's tools use."""

from collections.abc import Callable
from functools import lru_cache

import regex

Analyzer = Callable[[str], list[str]]

_STOP_LIST = """a an and are as at be but by for if in into is it no not of on or such that the their then there these
they this to was will with"""
STOP_WORDS = frozenset(_STOP_LIST.split())
LONGEST_TOKEN = 255

_BREAK = regex.compile(r"(?V1w)\b")
_WORDLIKE = regex.compile(r"[\p{L}\p{Nd}]")
_LETTERS = regex.compile(r"\p{L}+")


def standard(text: str) -> list[str]:
    """Unicode's word breaks, in lower case, without English stop words."""
    return [token for run in text.lower().split() for token in _standard_tokens(run)]


@lru_cache(maxsize=1 << 16)
def _standard_tokens(run: str) -> tuple[str, ...]:
    # The library keeps an apostrophe with a vowel after it, for French. Lucene does so only inside a word.
    tokens = (part.lstrip("'’") for part in _BREAK.split(run) if _WORDLIKE.search(part))
    return tuple(token for token in tokens if token not in STOP_WORDS and len(token) <= LONGEST_TOKEN)


ANALYZERS: dict[str, Analyzer] = {
    "DefaultAnalyzer": standard,
    "StandardAnalyzer": standard,
    "WhitespaceAnalyzer": str.split,
    "SimpleAnalyzer": lambda text: _LETTERS.findall(text.lower()),
    "StopAnalyzer": lambda text: [word for word in _LETTERS.findall(text.lower()) if word not in STOP_WORDS],
}


def nearest(class_name: str) -> str:
    """The name of the analyzer that stands in for a Java class."""
    name = class_name.rpartition(".")[2]
    return name if name in ANALYZERS else "StandardAnalyzer"
