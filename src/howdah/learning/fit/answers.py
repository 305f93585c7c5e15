"""How often the trials' answers were right at each probability, and so which threshold gives a wanted precision."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from howdah.arrays import Array, regrouped

# The thresholds that can be chosen. Below the first lie the texts that got no answer.
EDGES = 1 / (1 + np.exp(-np.arange(-3, 8, 0.25)))
BINS = len(EDGES) + 1
SOME_LABEL = -1


@dataclass(frozen=True, eq=False)
class Answers:
    """A sparse table. Its rows are in order of their keys."""

    keys: Array = field(default_factory=lambda: np.empty((0, 3), np.int64))  # the label, 1 for a repeat, and the bin
    totals: Array = field(default_factory=lambda: np.empty((0, 2)))  # the answers, and the right ones

    @classmethod
    def of(cls, labels: Array, is_repeat: Array, probabilities: Array, weights: Array, rights: Array) -> "Answers":
        keys = np.column_stack([labels, is_repeat, EDGES.searchsorted(probabilities, "right")])
        return cls._summed(keys, np.column_stack([weights, weights * rights]))

    @classmethod
    def _summed(cls, keys: Array, totals: Array) -> "Answers":
        _, firsts, row_of = np.unique((keys * [2 * BINS, BINS, 1]).sum(axis=1), return_index=True, return_inverse=True)
        return cls(keys[firsts], regrouped(totals, row_of, len(firsts)))

    def __add__(self, other: "Answers") -> "Answers":
        return self._summed(np.concatenate([self.keys, other.keys]), np.concatenate([self.totals, other.totals]))

    def __mul__(self, factor: float | Array) -> "Answers":
        return Answers(self.keys, self.totals * factor)

    def relabelled(self, places: Array) -> "Answers":
        """`places` says what each label becomes, which may be `SOME_LABEL`."""
        labels = np.append(places, SOME_LABEL)[self.keys[:, 0]]
        return self._summed(np.column_stack([labels, self.keys[:, 1:]]), self.totals)

    def lowest_threshold(self, precision: float, labels: Collection[int] | None = None) -> float | None:
        """The one that gives most answers at this precision: of all answers, or of those that are one of `labels`.

        It goes by new texts. Where none will do for those, repeats may decide, unless new texts speak against it.
        """
        new, repeats = (self._by_bin(is_repeat, labels) for is_repeat in (False, True))
        answers, right = _from_each_edge(new)
        is_unopposed = right >= precision * answers
        for is_enough in (_shows(new, precision), _shows(repeats, precision) & is_unopposed):
            if is_enough.any():
                return float(EDGES[is_enough.argmax()])
        return None

    def coverage(self, threshold: float) -> float:
        """The share of new texts that reach a threshold."""
        new = self.new_by_bin
        return float(new[1:][threshold <= EDGES].sum() / (new.sum() or 1))

    @property
    def new_by_bin(self) -> Array:
        return self._by_bin(False, None)[:, 0]

    def _by_bin(self, is_repeat: bool, labels: Collection[int] | None) -> Array:
        """(bins, 2)"""
        rows = (self.keys[:, 1] == is_repeat) & (labels is None or np.isin(self.keys[:, 0], list(labels)))
        return regrouped(self.totals[rows], self.keys[rows, 2], BINS)


def _from_each_edge(by_bin: Array) -> Array:
    """(2, edges) the answers that reach each, and the right ones."""
    return np.cumsum(by_bin[:0:-1], axis=0)[::-1].T


def _shows(by_bin: Array, precision: float) -> Array:
    """(edges,) whether the answers from each on are precise enough. Nothing is known of an edge that none lay near."""
    answers, right = _from_each_edge(by_bin)
    # The lower end of Wilson's interval at one standard deviation, so that a few lucky answers prove nothing.
    spread = np.sqrt(right * np.maximum(answers - right, 0) / np.maximum(answers, 1e-9) + 1 / 4)
    return np.asarray(((right + 1 / 2 - spread) / (answers + 1) >= precision) & (by_bin[1:, 0] > 0))
