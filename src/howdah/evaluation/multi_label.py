"""The figures for documents that have several labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from howdah import arrow
from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.wanted import Wanted
from howdah.documents.batch import Batch, Label
from howdah.evaluation.evaluation import Evaluation, Figures

RANKS = (1, 3, 5)


class MultiLabelEvaluation(Evaluation):
    """Precision, recall and F1 count every label of every document.

    Accuracy, confusions and calibration are those of the first answer, which is right if it is any true label.
    """

    def __init__(self, model_labels: Sequence[Label], wanted: Wanted, with_examples: bool) -> None:
        super().__init__(model_labels, wanted, with_examples)
        self.true, self.given, self.right = Counter[Label](), Counter[Label](), Counter[Label]()
        self.right_within = Counter[int]()
        self.on_new_texts = Counter[str]()  # the labels that were right, given and true
        self.bare = Counter[bool]()  # the documents to which no label applies, by whether they got one

    def are_right(self, batch: Batch, winners: Array) -> Array:
        rows = zip(batch.labels.to_pylist(), winners.tolist(), strict=True)
        return np.array([winner in map(self._index_of, own) if winner >= 0 else not own for own, winner in rows], bool)

    def add_answers(self, batch: Batch, answers: Predictions, learned: Array) -> None:
        self._rank(batch, answers)
        compared, threshold = [], self.wanted.threshold
        winners = answers.winners(threshold)
        rankings = answers.names[answers.ranking(max(RANKS))].tolist()
        rows = zip(batch.labels.to_pylist(), answers.label_lists(threshold), rankings, learned.tolist(), strict=True)
        for own, given, ranking, is_learned in rows:
            truths = [self.as_the_models(label) for label in own]
            self.true.update(truths)
            self.given.update(given)
            self.right.update(label for label in given if label in truths)
            self.right_within.update({k: sum(label in truths for label in ranking[:k]) for k in RANKS if given})
            if not is_learned:
                self.on_new_texts.update(right=len(set(given) & set(truths)), predicted=len(given), true=len(truths))
            if truths:
                compared.append(given[0] if given and given[0] in truths else truths[0])
            else:
                self.bare[bool(given)] += 1
        if len(set(map(type, compared))) > 1:  # a file's label that a model of numbers lacks
            compared = list(map(str, compared))
        has_labels = arrow.to_numpy(batch.labels.value_lengths()) > 0
        self.already_learned += int(learned[~has_labels].sum())
        self._learned_correct += int((learned & (winners < 0))[~has_labels].sum())
        if compared:
            batch = replace(batch.filter(arrow.array(has_labels)), labels=arrow.array(compared))
            self.add(batch, *(values[has_labels] for values in (winners, answers.confidences, learned)))

    def merge(self, other: Evaluation) -> None:
        super().merge(other)
        for name in ("true", "given", "right", "right_within", "on_new_texts", "bare"):
            getattr(self, name).update(getattr(other, name))

    @property
    def _figure_on_new_texts(self) -> tuple[str, float]:
        return "micro F1", Figures.of(**self.on_new_texts).f1

    @property
    def documents(self) -> int:
        return super().documents + self.bare.total()

    @property
    def correct(self) -> int:
        return super().correct + self.bare[False]

    @property
    def labels(self) -> list[Label]:
        return self.model_labels + sorted(self.true.keys() - set(self.model_labels), key=str)

    @property
    def per_label(self) -> dict[Label, Figures]:
        met = (label for label in self.labels if self.true[label] or self.given[label])
        return {label: Figures.of(self.right[label], self.given[label], self.true[label]) for label in met}

    @property
    def micro(self) -> Figures:
        return Figures.of(self.right.total(), self.given.total(), self.true.total())

    @property
    def precision_at(self) -> dict[int, float]:
        """The share of each document's k most probable labels that are right."""
        return {k: self.right_within[k] / k / self.documents for k in RANKS}

    def summary(self) -> dict[str, Any]:
        return {**super().summary(), "precision_at": self.precision_at}
