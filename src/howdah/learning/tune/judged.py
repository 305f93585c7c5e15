"""Texts that a model has not learned, as every fit takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.learning.score.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Judged:
    """A text can be judged if it has a known word, and a label that other texts have too. The rest count as wrong."""

    evidence: Evidence  # of those that can be judged
    all_targets: Array  # (all texts, labels) the share of a text's copies that have each label
    all_weights: Array  # (all texts,)
    can_be_judged: Array  # (all texts,)
    label_documents: Array  # (labels,) of the model that judges
    independent: bool  # whether a text may have several labels
    is_fair: bool = True  # False if the texts came sorted by label, so that they say nothing of the labels' sizes

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def label_shares(self) -> Array:
        shares: Array = self.label_documents / max(self.label_documents.sum(), 1)
        return shares

    @cached_property
    def targets(self) -> Array:
        targets: Array = self.all_targets[self.can_be_judged]
        return targets

    @cached_property
    def weights(self) -> Array:
        weights: Array = self.all_weights[self.can_be_judged]
        return weights

    @classmethod
    def of_none(cls, label_documents: Array, independent: bool) -> "Judged":
        return cls(
            Evidence.of_none(),
            np.empty((0, len(label_documents))),
            np.empty(0),
            np.empty(0, bool),
            label_documents,
            independent,
        )

    @classmethod
    def joined(cls, parts: Sequence["Judged"]) -> "Judged":
        names = "all_targets", "all_weights", "can_be_judged"
        arrays: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(parts[0], evidence=Evidence.joined(part.evidence for part in parts), **arrays)

    def right(self, scores: Array) -> float:
        """How many of the texts these (texts, labels) scores get right."""
        return float((self.targets[np.arange(len(scores)), scores.argmax(axis=1)] * self.weights).sum())

    def by_label(self, chosen: Array | None = None) -> Array:
        """(labels,) the texts that have each label: all, or those for which it is `chosen` (texts, labels)."""
        targets, weights = (
            (self.all_targets, self.all_weights) if chosen is None else (self.targets * chosen, self.weights)
        )
        totals: Array = np.einsum("tl,t->l", targets, weights)
        return totals
