"""A *trial* is a labelled text that is scored by a model without it. There are two kinds:

new      The text's copies and near-copies are left out with it, as if nothing like it had been learned.
repeat   Only one document is left out, and the rest of its family stays.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from howdah.arrays import Array
from howdah.learning.overlap import Overlap
from howdah.learning.sums.counts import Counts


@dataclass(frozen=True, eq=False)
class Trials:
    counts: Counts  # of the model that is tried
    terms: Array  # (trials, terms, labels) in single precision: all its channels', or else its finished scores
    overlap: Overlap
    targets: Array  # (trials, labels) in single precision: the share of the text's copies that have each label
    is_repeat: Array
    is_lonely: Array  # whether the model has no other document of its label, so that it cannot come out right
    weights: Array  # how much each counts in a fit, in texts. With --balance, every label has about the same total.
    frequencies: Array  # the same, for the labels and the repeats as often as they really come
    repeat_share: float | None  # of the documents that the trials stand for, where that can be told

    def __len__(self) -> int:
        return len(self.weights)

    @classmethod
    def none(cls, counts: Counts, terms: int) -> "Trials":
        """With no text to go by, a fit gives its defaults."""
        labels = len(counts.labels)
        return cls(
            counts=counts,
            terms=np.empty((0, terms, labels), np.float32),
            overlap=Overlap.none(),
            targets=np.empty((0, labels), np.float32),
            is_repeat=np.empty(0, bool),
            is_lonely=np.empty(0, bool),
            weights=np.empty(0),
            frequencies=np.empty(0),
            repeat_share=None,
        )

    @property
    def multi_label(self) -> bool:
        """Whether a text may have several labels."""
        return self.counts.total is not None

    @cached_property
    def is_scored(self) -> Array:
        """Whether its scores mean anything. The others teach a fit nothing, and count as wrong."""
        is_scored: Array = self.overlap.known & ~self.is_lonely
        return is_scored

    @cached_property
    def fit_weights(self) -> Array:
        weights: Array = self.weights * self.is_scored
        return weights

    @property
    def new_texts(self) -> float:
        """How many they are worth, whatever their labels."""
        return float(self.frequencies[~self.is_repeat].sum())

    def rights(self, scores: Array) -> Array:
        """(trials,) how far the best label is right, by these (trials, labels) scores."""
        rights: Array = self.targets[np.arange(len(self)), scores.argmax(axis=1)] * self.is_scored
        return rights

    def worth_at_most(self, texts: float) -> "Trials":
        factor = min(texts / (self.new_texts or 1), 1)
        return replace(self, weights=self.weights * factor, frequencies=self.frequencies * factor)
