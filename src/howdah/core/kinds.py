"""The kinds of model. refusals.py says what each cannot do."""

from enum import StrEnum

from howdah import refusals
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

    @property
    def can_leave_out(self) -> bool:
        """Whether its weights follow from its sums, so that a text can be taken out of them."""
        return self in (Kind.FULL, Kind.PRUNED, Kind.TWO_PASS)

    @property
    def facts(self) -> tuple[str, ...]:
        """In the words of refusals.py."""
        return {
            Kind.FULL: (),
            Kind.PRUNED: (refusals.PRUNED,),
            Kind.TWO_PASS: (refusals.TWO_PASS,),
            Kind.REFINED: (refusals.REFINED,),
            Kind.IMPORTED: (refusals.IMPORTED,),
            Kind.COMPACT: (refusals.COMPACT,),
            Kind.COMPACT_IMPORTED: (refusals.COMPACT,),
        }[self]
