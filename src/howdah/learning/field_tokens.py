"""A document's fields as tokens, which are then counted and scored like words."""

from howdah.kernels.field_tokens import DATE, ITEMS, NUMBER, WHOLE, WORDS, field_tokens
from howdah.kernels.texts import Texts
from howdah.learning.features import Features

FIELD_TOKENS = Features("whitespace", 1)
# By a field's kind. Where that is left open, all are counted, and the sums decide.
VIEWS_TO_COUNT: dict[str | None, int] = {
    "category": WHOLE,
    "list": ITEMS,
    "text": WHOLE | WORDS,
    "number": WHOLE | NUMBER,
    "date": DATE,
}
VIEWS_TO_COUNT |= {None: WHOLE | WORDS | NUMBER | DATE}


def tokens_of_fields(documents: Texts, features: Features) -> Texts:
    """To be read under `FIELD_TOKENS`."""
    return field_tokens(documents, features.bag(), bytes(VIEWS_TO_COUNT[field.kind] for field in features.fields))
