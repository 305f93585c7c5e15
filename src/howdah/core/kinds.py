"""The kinds of model, and what each can do."""

from enum import Enum, StrEnum
from typing import NamedTuple

from howdah.errors import HowdahError
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.settings import Settings


class Kind(StrEnum):
    FULL = "full"
    PRUNED = "pruned"
    TWO_PASS = "two-pass"
    REFINED = "refined"
    IMPORTED = "imported"
    COMPACT = "compact"
    COMPACT_IMPORTED = "compact-imported"

    @classmethod
    def trained_with(cls, settings: Settings) -> "Kind":
        """The kind of a Bayes model, before any refinement."""
        if settings.prunes:
            return cls.PRUNED
        return cls.TWO_PASS if WEIGHTINGS[settings.weighting].passes > 1 else cls.FULL

    @property
    def is_compact(self) -> bool:
        return self in (Kind.COMPACT, Kind.COMPACT_IMPORTED)

    @property
    def is_imported(self) -> bool:
        return self in (Kind.IMPORTED, Kind.COMPACT_IMPORTED)

    def allows(self, operation: "Operation") -> bool:
        return operation in RULES[self].allowed

    def require(self, operation: "Operation") -> None:
        if not self.allows(operation):
            rule = RULES[self]
            raise HowdahError(f"This model {rule.reason}, so it cannot {operation.value}. {rule.cure}")


class Operation(Enum):
    """What only some kinds can do, in the words of its refusal. Every kind predicts, tests and explains."""

    REVISE = "update, forget, merge or relabel"
    INSPECT = "show its words and sums"
    COMPACT = "be made compact"
    EXPORT = "be exported"
    THRESHOLD = "use a threshold, which needs calibrated probabilities"


class Rule(NamedTuple):
    allowed: set[Operation]
    reason: str = ""
    cure: str = "Train again on all documents."


_ALL = set(Operation)
_FROM_THE_FULL_MODEL = "Start from the full model."

RULES = {
    Kind.FULL: Rule(_ALL),
    Kind.PRUNED: Rule(_ALL - {Operation.REVISE}, "was pruned by --min-df or --min-count, which discards sums"),
    Kind.TWO_PASS: Rule(_ALL - {Operation.REVISE}, "has the twcnb weighting, whose sums depend on the whole corpus"),
    Kind.REFINED: Rule(
        _ALL - {Operation.REVISE, Operation.EXPORT},
        "is refined, and its correction is no sum",
        "Give --drop-refinement (in Python, model.without_refinement()), or train again on all documents.",
    ),
    Kind.IMPORTED: Rule(_ALL - {Operation.REVISE, Operation.THRESHOLD}, "came from Mahout, which keeps no counts"),
    Kind.COMPACT: Rule({Operation.THRESHOLD}, "is compact, and keeps neither words nor sums", _FROM_THE_FULL_MODEL),
    Kind.COMPACT_IMPORTED: Rule(set(), "is compact, and came from Mahout without counts"),
}
