"""Matches a page's categories against the user's list of labels."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from howdah.errors import HowdahError, quoted

# A letter or digit of a script that has spaces: in the others, a word may start anywhere.
_SPACED = r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
_BOUNDARY = rf"(?:(?<!{_SPACED})|(?!{_SPACED}))"


class Categories:
    def __init__(self, labels: Sequence[str], exact: bool) -> None:
        self.exact = exact  # a category must equal a label, and not just hold it as whole words
        self.labels = {_key(name): name for name in reversed(labels)}
        if "" in self.labels:
            raise HowdahError(f"{quoted(self.labels[''])} is no category. Remove it from the list.")
        # The longest comes first, so that Papua New Guinea is not Guinea.
        names = "|".join(map(re.escape, sorted(self.labels, key=lambda key: (-len(key), key))))
        self.pattern = re.compile(f"{_BOUNDARY}(?:{names}){_BOUNDARY}")

    def matching(self, categories: Iterable[str]) -> list[str]:
        """The labels, as the user wrote them, in the order in which the page names them."""
        keys = map(_key, categories)
        found = keys if self.exact else (name for key in keys for name in self.pattern.findall(key))
        return list(dict.fromkeys(self.labels[key] for key in found if key in self.labels))


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").replace("\u200e", "").split())
