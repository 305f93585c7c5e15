"""Which documents a filter keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from howdah.arrays import Array
from howdah.core.kinds import Operation
from howdah.core.predictions import Predictions
from howdah.core.state import State
from howdah.core.wanted import check_rate, place_of
from howdah.documents.batch import Label
from howdah.errors import HowdahError

MOST_DRAWN = 500_000  # documents from which the threshold of a share is found
DRAWN = np.dtype([("probability", np.float64), ("lot", np.uint64)])


@dataclass(frozen=True)
class Choice:
    labels: tuple[int, ...]
    threshold: float | None = None
    share: float | None = None
    score_column: str | None = None
    lot: int = 0  # of documents that are just at the threshold, those with a lower one are left out

    @classmethod
    def of(
        cls,
        state: State,
        keep: Label | Sequence[Label],
        threshold: float | None,
        share: float | None,
        score_column: str | None,
    ) -> "Choice":
        labels = {place_of(state, label) for label in ([keep] if isinstance(keep, Label) else keep)}
        if not labels or None not in (threshold, share):
            raise HowdahError("Give a label to --keep, and at most one of --threshold and --share.")
        check_rate("--threshold", threshold or 0)
        check_rate("--share", share or 0)
        if threshold:
            state.kind.require(Operation.THRESHOLD)
        return cls(tuple(sorted(labels)), threshold, share, score_column)

    def probabilities(self, answers: Predictions) -> Array:
        """That of any of the labels; or 0 for an unknown text."""
        each = answers.probabilities_of(np.tile(self.labels, (len(answers.scores), 1)))
        chances: Array = (each.max(axis=1) if answers.is_multi_label else each.sum(axis=1)) * answers.known
        return chances

    def keeps(self, answers: Predictions, probabilities: Array, lots: Array) -> Array:
        if self.threshold is not None:
            kept: Array = (probabilities > self.threshold) | (probabilities == self.threshold) & (
                _tiebreak(lots) >= self.lot
            )
            return kept
        if not answers.is_multi_label:
            return np.isin(answers.winners(), self.labels)
        starts, places = answers.label_places()
        return np.diff(np.flatnonzero(np.isin(places, self.labels)).searchsorted(starts)) > 0

    def cut_at_share(self, drawn: Array) -> "Choice":
        ranked = drawn[np.lexsort((_tiebreak(drawn["lot"]), drawn["probability"]))]
        if not (size := round(len(drawn) * (self.share or 0))):
            return replace(self, threshold=1.0, lot=2**64 - 1)
        if self.share == 1:
            return replace(self, threshold=0.0)
        last = ranked[-size:][:1]
        return replace(self, threshold=last["probability"].item(), lot=_tiebreak(last["lot"]).item())


def _tiebreak(lots: Array) -> Array:
    return lots.byteswap()  # the drawing goes by the high bytes


def lots_of(shard: int, first_row: int, rows: int) -> Array:
    """A number for each row that looks random, and differs for copies too. It is SplitMix64's last step."""
    lots = np.arange(first_row, first_row + rows, dtype=np.uint64) + np.uint64(shard << 40)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        lots = (lots ^ lots >> np.uint64(shift)) * np.uint64(factor)
    lots ^= lots >> np.uint64(31)
    return lots


def drawn_from(parts: Iterable[Array]) -> Array:
    """Those with the highest lots, in bounded memory."""
    held, size = [np.empty(0, DRAWN)], 0

    def highest() -> Array:
        joined = np.concatenate(held)
        return joined[np.argpartition(joined["lot"], -MOST_DRAWN)[-MOST_DRAWN:]] if len(joined) > MOST_DRAWN else joined

    for part in parts:
        held.append(part)
        if (size := size + len(part)) > 2 * MOST_DRAWN:
            held, size = [highest()], MOST_DRAWN
    return highest()
