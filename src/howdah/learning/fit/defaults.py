"""The coefficients where there is no evidence. They are also what a fit to few texts stays near."""

from collections.abc import Sequence
from math import log, prod, sqrt

from howdah.learning.channels.channel import Channel, Term
from howdah.settings import Settings


def terms_of(channels: Sequence[Channel]) -> list[Term]:
    """All their terms."""
    shares = [
        prod(x.share_left for x in channels[place + 1 :]) for place, own in enumerate(channels) for _ in own.terms
    ]
    return [
        _scaled(term, share)._replace(deviation=term.deviation * share)
        for term, share in zip(_side_by_side(channels), shares, strict=True)
    ]


def _side_by_side(channels: Sequence[Channel]) -> list[Term]:
    """The channels count equally, except where better coefficients have been measured."""
    equals = sum(channel.has_equal_share for channel in channels)
    terms = [
        _scaled(term, 1 / equals if channel.has_equal_share else 1) for channel in channels for term in channel.terms
    ]
    if not _is_as_measured(channels[0].settings):
        return terms
    measured = [channel for channel in channels if channel.measured_coefficients]
    names = {term.name for channel in measured for term in channel.terms}
    coefficients = measured[-1].measured_coefficients
    factor = label_factor(len(channels[0].table.counts.labels))
    return [
        term._replace(default=max(factor * coefficients.get(term.name, 0), term.lowest)) if term.name in names else term
        for term in terms
    ]


def label_factor(labels: int) -> float:
    """It takes larger scores to stand out among more labels."""
    return sqrt(log(labels))


def _is_as_measured(settings: Settings) -> bool:
    measured = Settings()
    names = "algorithm", "weighting", "alpha", "ngrams", "multi_label", "balance"
    return all(getattr(settings, name) == getattr(measured, name) for name in names)


def _scaled(term: Term, factor: float) -> Term:
    return term._replace(default=term.default * factor, lowest=term.lowest * factor)
