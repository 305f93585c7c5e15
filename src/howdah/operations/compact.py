"""`compact`: the most useful parts of a model's weights, rounded, in a file of a given size."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from howdah.arrays import starts_of
from howdah.core.kinds import Kind
from howdah.core.state import State
from howdah.errors import HowdahError
from howdah.learning.fit.answers import SOME_LABEL
from howdah.learning.fit.evidence import Evidence
from howdah.learning.fit.tuning import Tuning
from howdah.learning.probabilities import Calibration
from howdah.learning.scorer import Scorer
from howdah.operations.store import encode
from howdah.sizes import parse_size

# The accuracy that is lost: by rounding; for all of the weights' worth; and for all that a model knows of a text.
# These follow what was lost on held-back parts of fourteen training sets, and err on the high side.
ROUNDING_LOSS = 0.002
WORTH_LOSS = 0.3
KNOWLEDGE_LOSS = 0.012
MOST_LOSS = 0.02  # a larger one cannot be foreseen
BYTES_FOR_AN_ANSWER = 400  # of the file, for each row of the record of answers. With fewer, its labels are dropped.


def compact(state: State, size: int | str) -> State:
    limit = parse_size(size, "--size")
    state.require("compact")
    state.counts.check()
    shrinker = _Shrinker(state, limit)
    best = shrinker.keeping(0)
    if (smallest := _size_of(best)) > limit:
        raise HowdahError(f"The labels and settings alone take {smallest:,} bytes. Give a larger --size.")
    low, high = 0, min(len(shrinker.ranking), 2 * limit)  # no item packs into half a byte
    items = min(high, limit // 3)  # about right
    while high - low > low // 100:
        small = shrinker.keeping(items)
        found = _size_of(small)
        if found <= limit:
            best, low = small, items
        else:
            high = items - 1
        # The size is nearly proportional to the items. Each try also moves an end by a tenth of what is left.
        guess = int(items * (limit - smallest) / max(found - smallest, 1))
        margin = (high - low) // 10
        items = (
            high
            if guess >= high and high == len(shrinker.ranking)
            else min(max(guess, low + margin + 1), high - margin)
        )
    return best


def _size_of(state: State) -> int:
    return sum(map(len, encode(state)))


class _Shrinker:
    """Ranks the items of all channels together, by their worth for each byte."""

    def __init__(self, state: State, limit: int) -> None:
        self.state = state
        self.limit = limit
        self.channels = {own.name: own.shrinking(state.scorer.channels[own.name]) for own in state.channels()}
        self.starts = starts_of(np.array([len(own.worths) for own in self.channels.values()]))
        self.worth = sum(own.worths.sum() for own in self.channels.values())
        bargains = np.concatenate([own.worths_per_byte for own in self.channels.values()])
        for own in np.split(bargains, self.starts[1:-1]):
            own[own.argmax()] = np.inf  # so that no channel is left empty
        self.ranking = np.argsort(-bargains, kind="stable")
        self.ledger = state.ledger.excerpt()

    def keeping(self, items: int) -> State:
        """With that many items, besides the best of each channel."""
        state = self.state
        kept = np.sort(self.ranking[: len(self.channels) + items])
        by_channel = np.split(kept, kept.searchsorted(self.starts[1:-1]))
        shrunk = {
            name: channel.keeping(own - start)
            for (name, channel), own, start in zip(self.channels.items(), by_channel, self.starts, strict=False)
        }
        known_share = min(own.known_share for own in shrunk.values())
        worth_share = sum(own.worth for own in shrunk.values()) / self.worth if self.worth else 1
        loss = round(float(ROUNDING_LOSS + WORTH_LOSS * (1 - worth_share) + KNOWLEDGE_LOSS * (1 - known_share)), 3)
        estimated_loss = loss if loss <= MOST_LOSS and not state.estimates.why_none else None
        tuning = Tuning(
            coefficients={name: float(f"{value:.3g}") for name, value in state.tuning.coefficients.items()},
            offsets=np.zeros(len(state.labels)),  # the weights hold them
            calibration=_calibration(state.tuning.calibration, fmean(own.known_share for own in shrunk.values())),
            thresholds=state.tuning.thresholds,
            evidence=self._evidence(estimated_loss),
        )
        return State(
            kind=Kind.COMPACT_IMPORTED if state.kind.is_imported else Kind.COMPACT,
            given=state.given,
            counts=replace(
                state.counts[0:0], dense={}, fields=None, features=replace(state.features, word_vectors=None)
            ),
            tuning=tuning,
            scorer=Scorer({name: own.weights for name, own in shrunk.items()}),
            ledger=self.ledger,
            remembered=state.remembered,
            estimated_loss=estimated_loss,
        )

    def _evidence(self, loss: float | None) -> Evidence:
        """Only what the estimates need, with fewer right answers."""
        full = self.state.tuning.evidence
        labels = len(self.state.labels)
        if loss is None:  # then all that was measured on the full model is stale
            return replace(Evidence.none(labels), documents=full.documents, withdrawn_documents=full.documents)
        answers = full.answers
        if len(answers.keys) * BYTES_FOR_AN_ANSWER > self.limit:
            answers = answers.relabelled(np.full(labels, SOME_LABEL))
        return replace(
            Evidence.none(labels),
            documents=float(self.state.counts.documents),
            label_model_sizes=float(self.state.counts.documents) * self.state.counts.label_documents,
            pool_documents=full.pool_share * self.state.counts.documents,
            new_texts=full.new_texts,
            new_right=max(full.new_right - loss * full.new_texts, 0),
            answers=replace(answers, totals=(answers.totals * [1, 1 - loss]).round(2)),
        )


def _calibration(full: Calibration, known_share: float) -> Calibration:
    """For a model that knows only this share of what the full one knows of a text."""
    # Known phrases now say less about what is a repeat. And the features that stay weigh more in a query of length 1.
    steps = np.multiply(full.steps, known_share)
    still_climbed = known_share * full.climbed(0.5 * known_share**2)  # by a usual text, since phrases go first
    slope = full.slope + full.climbed(0.5) - still_climbed
    factor = known_share**0.2
    return replace(
        full,
        slope=float(slope * factor),
        base=full.base * factor,
        steps=tuple((steps * factor).tolist()),
        unfamiliar=tuple(round(known_share**2 * value, 4) for value in full.unfamiliar),
    )
