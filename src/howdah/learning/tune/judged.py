"""Texts that a model has not learned, as every fit takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.learning.score.evidence import Evidence
from howdah.learning.sums.counts import Counts

MOST_WEIGHT = 10  # times that of a usual text of its label, so that one much copied text does not decide a fit


@dataclass(frozen=True, eq=False)
class Judged:
    """A text can be judged if it has a known word, and a label that other texts have too. The rest count as wrong."""

    evidence: Evidence  # of those that can be judged
    all_targets: Array  # (all texts, labels) the share of a text's copies that have each label
    all_weights: Array  # (all texts,)
    can_be_judged: Array  # (all texts,)
    is_lonely: Array  # (all texts,) whether no other text has its label
    counts: Counts  # of the model that judges
    is_fair: bool = True  # False if the texts came sorted by label, so that they say nothing of the labels' sizes

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def label_shares(self) -> Array:
        shares: Array = self.counts.label_documents / max(self.counts.label_documents.sum(), 1)
        return shares

    @property
    def independent(self) -> bool:
        """Whether a text may have several labels."""
        return self.counts.total is not None

    @property
    def may_be_none(self) -> bool:
        return self.counts.bare_documents > 0

    @cached_property
    def targets(self) -> Array:
        targets: Array = self.all_targets[self.can_be_judged]
        return targets

    @cached_property
    def weights(self) -> Array:
        weights: Array = self.all_weights[self.can_be_judged]
        return weights

    @classmethod
    def of_none(cls, counts: Counts) -> "Judged":
        return cls(
            Evidence.of_none(),
            np.empty((0, len(counts.labels)), np.float32),
            np.empty(0),
            np.empty(0, bool),
            np.empty(0, bool),
            counts,
        )

    @classmethod
    def joined(cls, parts: Sequence["Judged"]) -> "Judged":
        names = "all_targets", "all_weights", "can_be_judged", "is_lonely"
        arrays: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(parts[0], evidence=Evidence.joined(part.evidence for part in parts), **arrays)

    def right(self, scores: Array, has_answer: Array | None = None) -> float:
        """How many of the texts these (texts, labels) scores get right. No answer is right where no label applies."""
        rights = self.targets[np.arange(len(scores)), scores.argmax(axis=1)]
        if has_answer is not None:
            rights = np.where(has_answer, rights, ~self.targets.any(axis=1))
        return float((rights * self.weights).sum())

    def weighed(self, weights: Array, is_balanced: bool) -> "Judged":
        """With the documents' own `weights`, scaled to add up to as many texts as they are worth in evidence."""
        if not len(weights):
            return self
        labels = self.all_targets.argmax(axis=1)
        usual = np.exp(np.bincount(labels, np.log(weights)) / np.maximum(np.bincount(labels), 1))
        weights = np.minimum(weights, MOST_WEIGHT * usual[labels])
        if is_balanced:
            weights = weights / np.bincount(labels, weights)[labels]
        return replace(self, all_weights=weights * (weights.sum() / (weights**2).sum()))

    def by_label(self, chosen: Array | None = None) -> Array:
        """(labels,) the texts that have each label: all, or those for which it is `chosen` (texts, labels)."""
        targets, weights = (
            (self.all_targets, self.all_weights) if chosen is None else (self.targets * chosen, self.weights)
        )
        totals: Array = np.einsum("tl,t->l", targets, weights)
        return totals
