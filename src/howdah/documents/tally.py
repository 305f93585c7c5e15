"""What a pass over a corpus met besides its documents."""

from collections import Counter
from dataclasses import dataclass, field

from howdah.documents.remembered import Remembered
from howdah.documents.review import Review
from howdah.errors import HowdahError


@dataclass(frozen=True)
class Tally:
    """A value that never changes. Readers yield one among their batches, and `+` adds them up."""

    documents: int = 0
    bytes_read: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    notes: Counter[str] = field(default_factory=Counter)  # what was read, but is worth a mention
    choices: frozenset[str] = frozenset()  # sentences on the columns and sheets that were picked for the user
    remembered: frozenset[Remembered] = frozenset()  # what the user picked, for a model to keep
    first_broken: str | None = None  # what was wrong with the first row that --skip-bad passed over
    review: Review = Review()
    has_mail_fields: bool = False
    answered: int = 0  # texts that `predict` has answered
    doubtful: int = 0  # those that seemed unfamiliar

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.documents + other.documents,
            self.bytes_read + other.bytes_read,
            self.skipped + other.skipped,
            self.notes + other.notes,
            self.choices | other.choices,
            self.remembered | other.remembered,
            self.first_broken or other.first_broken,
            self.review + other.review,
            self.has_mail_fields or other.has_mail_fields,
            self.answered + other.answered,
            self.doubtful + other.doubtful,
        )

    @property
    def has_many_suggested(self) -> bool:
        """Whether the documents are no fair sample, since `suggest` picks the hard ones."""
        return self.notes[SUGGESTED] > self.documents / 10

    def check_not_all_broken(self) -> None:
        """--skip-bad is for a few rows. Where it leaves none, the input is being read in the wrong way."""
        if self.first_broken and not self.documents:
            raise HowdahError(f"No document is left. The first broken row: {self.first_broken}")


BROKEN = "broken row"
NO_LABEL = "no label"
UNCHECKED = "Howdah's own answer, which nobody has checked"
SUGGESTED = "labelled rows on sheets of suggestions"


def skipped(reason: str, count: int = 1) -> Tally:
    return Tally(skipped=Counter({reason: count}))


def noted(event: str, count: int = 1) -> Tally:
    return Tally(notes=Counter({event: count}))


def to_remember(choice: Remembered) -> Tally:
    return Tally(remembered=frozenset([choice]))


def chosen(sentence: str) -> Tally:
    return Tally(choices=frozenset([sentence]))
