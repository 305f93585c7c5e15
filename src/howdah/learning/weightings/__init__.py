"""The ways to weigh words, one in each file."""

from howdah.learning.weightings.base import Weighting
from howdah.learning.weightings.classic import Classic
from howdah.learning.weightings.log_tfidf import LogTfidf
from howdah.learning.weightings.mahout import Mahout
from howdah.learning.weightings.raw_counts import RawCounts
from howdah.learning.weightings.twcnb import Twcnb

__all__ = ["WEIGHTINGS", "Weighting"]

WEIGHTINGS: dict[str, Weighting] = {
    "log-tfidf": LogTfidf(),
    "classic": Classic(),
    "mahout": Mahout(),
    "twcnb": Twcnb(),
    "counts": RawCounts(),
}
