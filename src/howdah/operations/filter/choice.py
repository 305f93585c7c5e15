"""Which documents a filter keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from howdah.arrays import Array
from howdah.core.predictions import Predictions, Promise, Threshold
from howdah.core.state import State
from howdah.core.wanted import check_rate, place_of, threshold_for
from howdah.documents.batch import Label
from howdah.documents.labels import plain_label
from howdah.errors import HowdahError

MOST_DRAWN = 500_000  # documents from which the threshold of a share is found
DRAWN = np.dtype([("probability", np.float64), ("key", np.uint64)])


@dataclass(frozen=True)
class Choice:
    labels: tuple[int, ...]
    threshold: float | None = None
    share: float | None = None
    score_column: str | None = None
    key: int = 0  # of documents that are just at the threshold, those with a lower one are not chosen
    must_win: bool = False  # whether the threshold is for the model's answers, as that of a precision is
    drops: bool = False  # whether the chosen documents are the ones to leave out
    precision: float | None = None  # the one that the threshold is for

    @property
    def _to_win(self) -> Threshold:
        if self.threshold is None or self.precision is None:
            return self.threshold
        return Promise(self.threshold, max(self.threshold, self.precision))

    @classmethod
    def of(
        cls,
        state: State,
        keep: Label | Sequence[Label] | None,
        drop: Label | Sequence[Label] | None,
        threshold: float | None,
        share: float | None,
        precision: float | None,
        score_column: str | None,
    ) -> "Choice":
        to_keep, to_drop = _places(state, keep), _places(state, drop)
        if bool(to_keep) == bool(to_drop):
            raise HowdahError("Give a label either to --keep or to --drop.")
        if [threshold, share, precision].count(None) < 2:
            raise HowdahError("Give at most one of --threshold, --precision and --share.")
        choice = cls(to_keep or to_drop, threshold, share, score_column, drops=bool(to_drop))
        if precision is not None:
            return replace(
                choice, threshold=threshold_for(state, precision, choice.labels), must_win=True, precision=precision
            )
        check_rate("--threshold", threshold or 0)
        check_rate("--share", share or 0)
        if threshold:
            state.require("--threshold")
        return choice

    def probabilities(self, answers: Predictions) -> Array:
        """That of any of the labels; or 0 for an unknown text."""
        each = answers.probabilities_of(np.tile(self.labels, (len(answers.scores), 1)))
        chances: Array = (each.max(axis=1) if answers.is_multi_label else each.sum(axis=1)) * answers.known
        return chances

    def keeps(self, answers: Predictions, probabilities: Array, keys: Array) -> Array:
        is_chosen = self._chooses(answers, probabilities, keys)
        return ~is_chosen if self.drops else is_chosen

    def _chooses(self, answers: Predictions, probabilities: Array, keys: Array) -> Array:
        if self.threshold is not None and not self.must_win:
            wins_a_tie = (probabilities == self.threshold) & (_tiebreak(keys) >= self.key)
            is_chosen: Array = (probabilities > self.threshold) | wins_a_tie
            return is_chosen
        if not answers.is_multi_label:
            return np.isin(answers.winners(self._to_win), self.labels)
        starts, places = answers.label_places(self._to_win)
        return np.diff(np.flatnonzero(np.isin(places, self.labels)).searchsorted(starts)) > 0

    def cut_at_share(self, drawn: Array) -> "Choice":
        ranked = drawn[np.lexsort((_tiebreak(drawn["key"]), drawn["probability"]))]
        if not (size := round(len(drawn) * (self.share or 0))):
            return replace(self, threshold=1.0, key=2**64 - 1)
        if self.share == 1:
            return replace(self, threshold=0.0)
        last = ranked[-size:][:1]
        return replace(self, threshold=last["probability"].item(), key=_tiebreak(last["key"]).item())


def _places(state: State, labels: Label | Sequence[Label] | None) -> tuple[int, ...]:
    if labels is None:
        return ()
    labels = plain_label(labels)
    return tuple(sorted({place_of(state, label) for label in ([labels] if isinstance(labels, Label) else labels)}))


def _tiebreak(keys: Array) -> Array:
    return keys.byteswap()  # the drawing goes by the high bytes


def random_keys(shard: int, first_row: int, rows: int) -> Array:
    """A number for each row that looks random, and differs for copies too. It is SplitMix64's last step."""
    keys = np.arange(first_row, first_row + rows, dtype=np.uint64) + np.uint64(shard << 40)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    return keys


def drawn_from(parts: Iterable[Array]) -> Array:
    """Those with the highest keys, in bounded memory."""
    held = [np.empty(0, DRAWN)]
    size = 0

    def highest() -> Array:
        joined = np.concatenate(held)
        return joined[np.argpartition(joined["key"], -MOST_DRAWN)[-MOST_DRAWN:]] if len(joined) > MOST_DRAWN else joined

    for part in parts:
        held.append(part)
        if (size := size + len(part)) > 2 * MOST_DRAWN:
            held = [highest()]
            size = MOST_DRAWN
    return highest()
