"""How flags made a model's training files be read. The model keeps it, so that later files are read alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

# Files that are taken for mail and decoded, though they were never delivered; or mail that is left as it is written.
MailReading = Literal["decoded", "raw"]
T = TypeVar("T")


@dataclass(frozen=True)
class ColumnNames:
    """Each is a simplified name, or a number."""

    texts: tuple[str, ...]
    labels: tuple[str, ...]
    required: bool = True  # whether they were joined or overruled others, so that the usual ones cannot stand in


@dataclass(frozen=True)
class Remembered:
    """A part is None where no flag changed anything."""

    columns: ColumnNames | None = None
    mail: MailReading | None = None

    @classmethod
    def agreed(cls, choices: Iterable["Remembered"]) -> "Remembered":
        """The parts on which they do not differ."""
        choices = list(choices)
        return cls(_only(choice.columns for choice in choices), _only(choice.mail for choice in choices))


def _only(values: Iterable[T | None]) -> T | None:
    distinct = set(values) - {None}
    return distinct.pop() if len(distinct) == 1 else None
