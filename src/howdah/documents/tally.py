"""What a pass over a corpus met besides its documents."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from howdah.errors import HowdahError


@dataclass(frozen=True)
class ColumnNames:
    """A choice of columns that flags made, for a model to remember. Each is a simplified name, or a number."""

    texts: tuple[str, ...]
    labels: tuple[str, ...]
    required: bool = True  # whether they were joined or overruled others, so that the usual ones cannot stand in

    @classmethod
    def agreed(cls, choices: Iterable["ColumnNames | None"]) -> "ColumnNames | None":
        distinct = set(filter(None, choices))
        return distinct.pop() if len(distinct) == 1 else None


@dataclass(frozen=True)
class Tally:
    """A value that never changes. Readers yield one among their batches, and `+` adds them up."""

    documents: int = 0
    bytes_read: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    notes: Counter[str] = field(default_factory=Counter)  # what was read, but is worth a mention
    choices: frozenset[str] = frozenset()  # sentences on the columns and sheets that were picked for the user
    columns: frozenset[ColumnNames] = frozenset()  # those that the user picked, for a model to remember
    first_broken: str | None = None  # what was wrong with the first row that --skip-bad passed over

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.documents + other.documents,
            self.bytes_read + other.bytes_read,
            self.skipped + other.skipped,
            self.notes + other.notes,
            self.choices | other.choices,
            self.columns | other.columns,
            self.first_broken or other.first_broken,
        )

    def check_not_all_broken(self) -> None:
        """--skip-bad is for a few rows. Where it leaves none, the input is being read in the wrong way."""
        if self.first_broken and not self.documents:
            raise HowdahError(f"No document is left. The first broken row: {self.first_broken}")


BROKEN = "broken row"


def skipped(reason: str, count: int = 1) -> Tally:
    return Tally(skipped=Counter({reason: count}))


def noted(event: str, count: int = 1) -> Tally:
    return Tally(notes=Counter({event: count}))


def chosen(sentence: str) -> Tally:
    return Tally(choices=frozenset([sentence]))
