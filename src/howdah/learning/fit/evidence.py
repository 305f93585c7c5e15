"""What trials have shown, in sums over all of them. So it adds up and fades, and holds no text of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from howdah.arrays import Array, regrouped
from howdah.learning.fit.answers import Answers
from howdah.learning.fit.label_mix import excess_share
from howdah.learning.fit.quadratic import Quadratic

BREADTH_EDGES = 2 ** (np.arange(65) / 8)  # up to a text of some 65,000 different words
FAMILIARITY_EDGES = np.arange(101) / 100
OUTCOMES = ("new_texts", "new_right", "label_texts", "label_found", "answers")
CAUTION = 0.5  # standard errors. Chosen rows are typical ones, so a weak model's probabilities run high on the rest.
FEWEST_TEXTS = 20  # among fewer, anything can happen: the defaults stand, and there is no estimate


@dataclass(frozen=True, eq=False)
class Evidence:
    """A field whose name starts with `label_` has the labels as its first axis. Texts are counted by their weights."""

    # What the fits need, to weigh texts that are gone.
    label_offsets: Array  # (labels, 2) the curvature and the pull of a quadratic in each label's offset
    label_thresholds: Array  # (labels, 2) in a multi-label model: see thresholds.py
    # What the estimates are made of.
    label_texts: Array  # the new texts that had each label
    label_found: Array  # those that got it
    label_model_sizes: Array  # each label's size in the models that were tried: a mean, times `documents`
    label_recent: Array  # the last documents that updates brought, which tell whether they come sorted by label

    loss: Quadratic = field(default_factory=Quadratic)  # in all other numbers that are fitted
    blend_texts: float = 0.0  # the new texts that the blend rests on
    breadths: Array = field(default_factory=lambda: np.zeros(len(BREADTH_EDGES) - 1))  # a histogram of scored texts
    familiarities: Array = field(default_factory=lambda: np.zeros(len(FAMILIARITY_EDGES) - 1))  # one of new texts

    new_texts: float = 0.0
    new_right: float = 0.0
    lonely: float = 0.0  # new texts whose label no other text has
    repeats: float = 0.0
    repeats_right: float = 0.0
    answers: Answers = field(default_factory=Answers)

    # Which documents all this was measured on.
    documents: float = 0.0  # how many the trials stand for
    searched_documents: float = 0.0  # those that were searched for copies and near-copies
    repeated_documents: float = 0.0  # those that had one
    withdrawn_documents: float = 0.0  # those that have since been corrected or forgotten
    chosen_documents: float = 0.0  # those that were picked for labelling, whose trials say nothing of usual texts
    pool_documents: float = 0.0  # those in whose place unlabelled rows were scored

    @classmethod
    def none(cls, labels: int) -> "Evidence":
        return cls(*np.zeros((2, labels, 2)), *np.zeros((4, labels)))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    def __mul__(self, factor: float) -> "Evidence":
        return Evidence(**{name: value * factor for name, value in vars(self).items()})

    def relabelled(self, places: Array, labels: int) -> "Evidence":
        """`places` says which of the new labels each old one becomes, or -1 for none."""
        moved = {name: regrouped(x, places, labels) for name, x in vars(self).items() if name.startswith("label_")}
        return replace(self, **moved, answers=self.answers.relabelled(places))  # type: ignore[arg-type]

    def dropped(self) -> "Evidence":
        """Only what texts look like, and which labels came last. That holds for any model.

        A blend with fields stays too, since no default can know which of them matter.
        """
        none = Evidence.none(len(self.label_offsets))
        if any(name.startswith("fields/") for name in self.loss.names):
            none = replace(none, loss=self.loss.on([x for x in self.loss.names if not x.startswith("calibration/")]))
        return replace(none, breadths=self.breadths, familiarities=self.familiarities, label_recent=self.label_recent)

    def on_blend(self, terms: Sequence[str]) -> "Evidence":
        """Only what it says of which labels to give, and nothing of how sure to be."""
        return replace(
            Evidence.none(len(self.label_offsets)),
            loss=self.loss.on(terms),
            blend_texts=self.blend_texts,
            label_offsets=self.label_offsets,
            label_thresholds=self.label_thresholds,
        )

    def with_pool(self, expected: "Evidence", share: float) -> "Evidence":
        """Where this `share` of all rows has no label, and has the `expected` outcomes. Together they are fair."""
        mixed = self * (1 - share) + expected * (share * self.new_texts / (expected.new_texts or 1))
        mixed = replace(mixed, new_right=max(mixed.new_right - share * CAUTION * mixed.error * mixed.new_texts, 0))
        return replace(self.with_outcomes_of(mixed), pool_documents=share * self.documents, chosen_documents=0.0)

    def with_outcomes_of(self, other: "Evidence") -> "Evidence":
        return replace(self, **{name: getattr(other, name) for name in OUTCOMES})

    @property
    def error(self) -> float:
        """The standard error of the accuracy on new texts, with two more right and two wrong (Agresti and Coull)."""
        accuracy = (self.new_right + 2) / (self.new_texts + 4)
        return float(np.sqrt(accuracy * (1 - accuracy) / (self.new_texts + 4)))

    @property
    def chosen_share(self) -> float:
        return self.chosen_documents / (self.documents or 1)

    @property
    def pool_share(self) -> float:
        return self.pool_documents / (self.documents or 1)

    def stale_share(self, label_documents: Array) -> float:
        """The share of it that does not fit a model with these documents: withdrawn, or under another mix of labels."""
        if not self.documents:
            return 1.0
        return max(self.withdrawn_documents / self.documents, excess_share(label_documents, self.label_model_sizes))
