"""What people have done with the answers that `--fill` put in a table."""

import heapq
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

MOST_ANSWERS = 4_000


class Verdict(IntEnum):
    NOT_ANSWERED = 0  # any label is the user's own
    UNCHECKED = 1  # the label is Howdah's
    HELD_BACK = 2  # Howdah was unsure, and the label is still empty
    CORRECTED = 3
    CONFIRMED = 4  # the answer was cleared, or there was none and the user gave a label


class Answer(NamedTuple):
    draw: int  # a hash of the text
    text: str
    labels: tuple[str, ...]  # the user's, or else Howdah's
    verdict: int
    probability: float  # NaN if it is gone


@dataclass(frozen=True)
class Review:
    """It adds up over batches, in any order."""

    answers: tuple[Answer, ...] = ()  # those with the lowest draws
    unchecked: int = 0
    corrected: int = 0
    reviewed: tuple[bytes, ...] = ()  # the hashes of all texts, as written, that were corrected or confirmed

    def __add__(self, other: "Review") -> "Review":
        if not (self.answers and other.answers):
            return self if self.answers else other
        return Review(
            tuple(heapq.nsmallest(MOST_ANSWERS, self.answers + other.answers)),
            self.unchecked + other.unchecked,
            self.corrected + other.corrected,
            self.reviewed + other.reviewed,
        )

    def is_partial(self, documents: int) -> bool:
        """Whether people have picked some of the answers, which are then no fair sample. They pick the wrong ones."""
        return (self.unchecked > 0 and any(self.reviewed)) or 2 * self.corrected > documents
