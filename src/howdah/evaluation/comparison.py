"""Two models on the same documents."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from howdah.documents.batch import Label

SIGNIFICANCE = 0.05


class Outcome(NamedTuple):
    """Which of the two models got a document right."""

    new: bool
    old: bool


class WorseLabel(NamedTuple):
    label: Label
    documents: int
    recall: float
    old_recall: float


@dataclass
class Comparison:
    """Of the best answers, whatever their probability, on the documents that neither model has learned."""

    old_name: str | None = None
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    by_label: Counter[tuple[Label, Outcome]] = field(default_factory=Counter)
    left_out: int = 0  # the documents that one of them has learned
    may_be_learned: bool = False  # whether a model cannot tell that of every text

    def merge(self, other: "Comparison") -> None:
        self.outcomes += other.outcomes
        self.by_label += other.by_label
        self.left_out += other.left_out
        self.may_be_learned |= other.may_be_learned

    @property
    def documents(self) -> int:
        return self.outcomes.total()

    @property
    def only_new_right(self) -> int:
        return self.outcomes[Outcome(new=True, old=False)]

    @property
    def only_old_right(self) -> int:
        return self.outcomes[Outcome(new=False, old=True)]

    @property
    def accuracy(self) -> float | None:
        return self._with_both_right(self.only_new_right)

    @property
    def old_accuracy(self) -> float | None:
        return self._with_both_right(self.only_old_right)

    def _with_both_right(self, alone: int) -> float | None:
        return (self.outcomes[Outcome(new=True, old=True)] + alone) / self.documents if self.documents else None

    @property
    def p_value(self) -> float:
        """McNemar's exact test: how often fair coins would split the disagreements this unevenly, either way."""
        tosses = self.only_new_right + self.only_old_right
        heads = np.arange(1, min(self.only_new_right, self.only_old_right) + 1)
        log_ways = np.concatenate([[0], np.cumsum(np.log((tosses - heads + 1) / heads))])
        return min(2 * float(np.exp(log_ways - tosses * np.log(2)).sum()), 1.0)

    @property
    def is_beyond_chance(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def worse_labels(self) -> list[WorseLabel]:
        """Those with fewer documents right than before, the greatest loss first."""
        documents, right, old_right = Counter[Label](), Counter[Label](), Counter[Label]()
        for (label, outcome), count in self.by_label.items():
            documents[label] += count
            right[label] += count * outcome.new
            old_right[label] += count * outcome.old
        losses = old_right - right
        return [
            WorseLabel(label, documents[label], right[label] / documents[label], old_right[label] / documents[label])
            for label in sorted(losses, key=lambda label: (-losses[label], str(label)))
        ]

    def summary(self) -> dict[str, Any]:
        names = "documents", "left_out", "accuracy", "old_accuracy", "only_new_right", "only_old_right", "p_value"
        return {
            **{name: getattr(self, name) for name in (*names, "is_beyond_chance")},
            "worse_labels": [own._asdict() for own in self.worse_labels],
        }
