"""A *field* is a column that a model learns from beside the text, such as an amount or a sender."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from howdah.errors import HowdahError, quoted
from howdah.limits import MAX_FIELDS

# What may follow a name and a colon. After a hyphen stands how a cell such as 1,234 or 3/4/2026 is meant.
KINDS = ("number", "number-comma", "date", "date-dmy", "date-mdy", "category", "text", "list")


class Field(NamedTuple):
    name: str
    given_kind: str | None = None  # None leaves it to the cells

    @classmethod
    def named(cls, spec: str) -> "Field":
        name, _, kind = spec.rpartition(":")
        return cls(name.strip(), kind.strip().lower()) if name and kind.strip().lower() in KINDS else cls(spec.strip())

    @property
    def kind(self) -> str | None:
        return self.given_kind and self.given_kind.partition("-")[0]

    def __str__(self) -> str:
        return f"{self.name}:{self.given_kind}" if self.given_kind else self.name


Fields = tuple[Field, ...]
# A new model of mail has these. Unlike those that a user names, no input needs to have them.
MAIL_FIELDS = (
    Field("subject", "text"),
    Field("sender", "category"),
    Field("sender domain", "category"),
    Field("sender pattern", "category"),
    Field("link hosts", "list"),
    Field("links lead to", "category"),
    Field("attachment types", "list"),
)


def fields_named(specs: str | Iterable[str] | None) -> Fields:
    """In the order of their names, so that the order of the flags changes nothing. A dict gives each name a kind."""
    if isinstance(specs, Mapping):
        specs = [f"{name}:{kind}" if kind else name for name, kind in specs.items()]
    fields = [Field.named(str(spec)) for spec in ([specs] if isinstance(specs, str) else specs or ())]
    names = [field.name.casefold() for field in fields]
    if len(fields) > MAX_FIELDS:
        raise HowdahError(f"There are {len(fields):,} fields, and the limit is {MAX_FIELDS}.")
    for name in names:
        if not name or names.count(name) > 1:
            raise HowdahError(f"The field {quoted(name)} {'is named twice' if name else 'has no name'}.")
    return tuple(sorted(fields, key=lambda field: field.name.casefold()))
