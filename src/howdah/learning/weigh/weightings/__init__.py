"""The ways to weigh words, one in each file."""

from howdah.learning.weigh.weightings.base import Weighting
from howdah.learning.weigh.weightings.classic import Classic
from howdah.learning.weigh.weightings.log_tfidf import LogTfidf
from howdah.learning.weigh.weightings.mahout import Mahout
from howdah.learning.weigh.weightings.raw_counts import RawCounts
from howdah.learning.weigh.weightings.twcnb import Twcnb
from howdah.settings import Settings

__all__ = ["WEIGHTINGS", "Weighting", "weighting_of"]

WEIGHTINGS: dict[str, Weighting] = {
    "log-tfidf": LogTfidf(),
    "classic": Classic(),
    "mahout": Mahout(),
    "twcnb": Twcnb(),
    "counts": RawCounts(),
}


def weighting_of(settings: Settings) -> Weighting:
    return type(WEIGHTINGS[settings.weighting])(settings.balance)
