"""What columns are usually called."""

import re
from collections.abc import Sequence

# A set of names counts only where a table has none of those before it.
TEXT_NAMES = (
    {"text", "body", "message", "content", "document", "sentence", "tweet", "utterance", "review"},
    {"raw content"},  # of CCNet and RedPajama
    {"comment", "description", "title", "subject", "headline", "question", "query", "abstract", "article"}
    | {"texts", "sms", "post", "summary", "review text", "comment text", "message body"},
)
LABEL_NAMES = (
    {"label", "labels", "category", "class", "target", "intent", "sentiment"},
    {"topic", "topics", "tag", "tags", "type", "queue", "categories", "classes", "classification"},
)
ID_NAMES = ({"id"},)


def simplified(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def find_named(tiers: Sequence[set[str]], names: Sequence[str], among: Sequence[int]) -> list[int]:
    """The columns whose names are in the first of the sets that any is in."""
    found = ([index for index in among if simplified(names[index]) in tier] for tier in tiers)
    return next(filter(None, found), [])


def is_second_choice(name: str) -> bool:
    """Whether a text column of this name may be only a title or the like."""
    return simplified(name) in TEXT_NAMES[-1]


def is_unnamed(name: str) -> bool:
    """Also true of the index that pandas writes."""
    return bool(re.fullmatch(r"|__index_level_\d+__|Unnamed: \d+", name))
