"""Counts of (true, predicted) pairs, and the figures that follow from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np

from howdah import arrow
from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.wanted import Wanted
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus
from howdah.documents.labels import as_text
from howdah.errors import HowdahError
from howdah.evaluation.comparison import Comparison
from howdah.evaluation.confidence import THRESHOLDS, Confidence
from howdah.evaluation.mistakes import Mistake, Mistakes, excerpt
from howdah.evaluation.ranking import Ranking
from howdah.learning.sums.ledger import Lookups

MOST_LABELS_IN_MATRIX = 1_000


@dataclass(frozen=True)
class Figures:
    precision: float
    recall: float
    f1: float
    documents: int

    @classmethod
    def of(cls, right: int, predicted: int, true: int) -> "Figures":
        return cls(right / max(predicted, 1), right / max(true, 1), 2 * right / max(predicted + true, 1), true)


class Evaluation:
    """The result of `Model.evaluate`. An unknown answer, and a label that the model lacks, count as wrong."""

    def __init__(
        self, model_labels: Sequence[Label], wanted: Wanted | None = None, with_examples: bool = False
    ) -> None:
        self.model_labels = list(model_labels)
        self.wanted = wanted or Wanted()
        self.ranking = None if self.wanted.label is None else Ranking(model_labels[self.wanted.label])
        self.pairs: Counter[tuple[Label, Label | None]] = Counter()
        self.confidence = Confidence()
        self.mistakes = Mistakes() if with_examples else None
        self.skipped: Counter[str] = Counter()
        self.already_learned = self._learned_correct = 0
        self.lookups = Lookups()
        self.against: Comparison | None = None
        self.has_picked_rows = False  # whether people picked some among Howdah's answers
        # Labels from files are text, and a model's may be numbers.
        self._by_text = {as_text(label): index for index, label in enumerate(model_labels)}
        self._by_value = {label: index for index, label in enumerate(model_labels)}  # in which 1 is True

    def _index_of(self, label: Label) -> int:
        """The place of a true label among the model's, or -1. All figures go by this, so that they agree."""
        return self._by_value.get(label, self._by_text.get(as_text(label), -1))

    def as_the_models(self, label: Label) -> Label:
        index = self._index_of(label)
        return label if index < 0 else self.model_labels[index]

    def are_right(self, batch: Batch, winners: Array) -> Array:
        encoded = batch.labels.dictionary_encode()
        indices = np.array(list(map(self._index_of, encoded.dictionary.to_pylist())), np.int64)
        return np.asarray((winners >= 0) & (indices[arrow.to_numpy(encoded.indices)] == winners))

    def add_answers(self, batch: Batch, answers: Predictions, learned: Array) -> None:
        """`learned` says which of the texts the model was trained on."""
        self.add(batch, answers.winners(self.wanted.threshold), answers.confidences, learned)
        self._rank(batch, answers)

    def _rank(self, batch: Batch, answers: Predictions) -> None:
        if self.ranking is None or self.wanted.label is None:
            return
        each = batch.each_label.dictionary_encode()
        is_it = np.array([self._index_of(label) == self.wanted.label for label in each.dictionary.to_pylist()], bool)
        truths = is_it[arrow.to_numpy(each.indices)]
        if answers.is_multi_label:
            truths = np.isin(
                np.arange(len(batch)), np.repeat(np.arange(len(batch)), batch.labels.value_lengths())[truths]
            )
        self.ranking.parts.append((answers.probability_of(self.wanted.label), truths))

    def add(self, batch: Batch, winners: Array, confidences: Array, learned: Array) -> None:
        encoded = batch.labels.dictionary_encode()
        given = encoded.dictionary.to_pylist()
        rows = arrow.to_numpy(encoded.indices).astype(np.int64)
        truths = list(map(self.as_the_models, given))
        answered = winners >= 0
        right = Evaluation.are_right(self, batch, winners)
        self.already_learned += int(learned.sum())
        self._learned_correct += int((learned & right).sum())
        self.confidence.add(confidences[answered], right[answered])
        if self.mistakes is not None:
            for row in np.flatnonzero(~right).tolist():
                answer = self.model_labels[winners[row]] if answered[row] else None
                mistake = Mistake(confidences[row], excerpt(batch.texts[row].as_py()), str(batch.ids[row].as_py()))
                self.mistakes.offer((truths[rows[row]], answer), [mistake])
        width = len(self.model_labels) + 1
        pairs, counts = np.unique(rows * width + winners + 1, return_counts=True)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            row, column = divmod(pair, width)
            self.pairs[truths[row], self.model_labels[column - 1] if column else None] += count

    def merge(self, other: "Evaluation") -> None:
        self.pairs.update(other.pairs)
        if self.ranking and other.ranking:
            self.ranking.parts += other.ranking.parts
        self.already_learned += other.already_learned
        self._learned_correct += other._learned_correct
        self.lookups += other.lookups
        if self.against and other.against:
            self.against.merge(other.against)
        self.confidence.steps += other.confidence.steps
        if self.mistakes is not None and other.mistakes is not None:
            for confusion, examples in other.mistakes.items():
                self.mistakes.offer(confusion, examples)

    def finished(self, corpus: Corpus) -> "Evaluation":
        if not self.documents:
            raise corpus.no_documents()
        self.skipped = corpus.tally.skipped.copy()
        self.has_picked_rows = corpus.tally.review.is_partial(corpus.tally.documents)
        return self

    def require(self, rate: float) -> None:
        """Goes by the texts that the model has not learned, since the others say nothing about new ones."""
        if not rate:
            return
        if self.already_learned == self.documents or self.lookups.seem_learned:
            share = "all" if self.already_learned == self.documents else "most"
            raise HowdahError(
                f"The model has learned {share} of these texts, so --fail-under cannot judge it. "
                "Give texts that are new to it, such as those that `howdah split` sets aside."
            )
        name, found = self._figure_on_new_texts
        if found < rate:
            new = f" on the {self.documents - self.already_learned:,} new texts" if self.already_learned else ""
            raise HowdahError(f"The {name}{new} is {found:.2%}, which is under {rate:.2%}.")

    @property
    def _figure_on_new_texts(self) -> tuple[str, float]:
        return "accuracy", self.new_accuracy or 0

    @property
    def threshold(self) -> float | None:
        """The one that was given, or that a precision came to."""
        return self.wanted.chosen_threshold

    @property
    def precision(self) -> float:
        """The share of the answers that are right: of all, or of the one label that a precision was asked for."""
        if self.wanted.label is None or not self.wanted.is_for_one_label:
            return self.micro.precision
        figures = self.per_label.get(self.model_labels[self.wanted.label])
        return figures.precision if figures else 0.0

    @property
    def average_precision(self) -> float | None:
        return self.ranking.average_precision if self.ranking else None

    @property
    def roc_auc(self) -> float | None:
        return self.ranking.roc_auc if self.ranking else None

    @property
    def thresholds(self) -> list[dict[str, Any]]:
        return self.ranking.thresholds if self.ranking else []

    @property
    def documents(self) -> int:
        return self.pairs.total()

    @property
    def correct(self) -> int:
        return sum(count for (truth, answer), count in self.pairs.items() if truth == answer)

    @property
    def unknown(self) -> int:
        return self._margins()[1][None]

    @property
    def accuracy(self) -> float:
        return self.correct / self.documents

    @property
    def baseline_accuracy(self) -> float:
        """That of always answering the commonest label."""
        return max((figures.documents for figures in self.per_label.values()), default=0) / self.documents

    @property
    def new_accuracy(self) -> float | None:
        """On the documents that the model has not learned. None if there are none."""
        new = self.documents - self.already_learned
        return (self.correct - self._learned_correct) / new if new else None

    @property
    def kappa(self) -> float:
        """Cohen's: how far the accuracy has come from chance toward 1."""
        true, predicted = self._margins()
        chance = sum(count * predicted[label] for label, count in true.items()) / self.documents**2
        return (self.accuracy - chance) / (1 - chance) if chance < 1 else 0.0

    @property
    def labels(self) -> list[Label]:
        """The model's labels, and then those that only the test documents have."""
        return self.model_labels + sorted(self._margins()[0].keys() - set(self.model_labels), key=str)

    @property
    def confusion(self) -> list[list[int]]:
        """A row for each true label, and a column for each label and then for unknown."""
        labels = self.labels
        return [[self.pairs[truth, answer] for answer in [*labels, None]] for truth in labels]

    @property
    def confusions(self) -> list[dict[str, Any]]:
        """Each pair of a true label and a wrong answer that occurred, the commonest first."""
        worst = self.worst_confusions(len(self.pairs))
        return [{"label": truth, "predicted": answer, "documents": size} for truth, answer, size in worst]

    @property
    def per_label(self) -> dict[Label, Figures]:
        """For each label that was true or predicted at least once."""
        true, predicted = self._margins()
        return {
            label: Figures.of(self.pairs[label, label], predicted[label], true[label])
            for label in self.labels
            if true[label] or predicted[label]
        }

    @property
    def macro(self) -> Figures:
        each = self.per_label.values() or [Figures(0, 0, 0, 0)]
        precision, recall, f1 = (
            fmean(getattr(figures, name) for figures in each) for name in ("precision", "recall", "f1")
        )
        return Figures(precision, recall, f1, self.documents)

    @property
    def micro(self) -> Figures:
        return Figures.of(self.correct, self.documents - self.unknown, self.documents)

    @property
    def macro_f1(self) -> float:
        return self.macro.f1

    @property
    def micro_f1(self) -> float:
        return self.micro.f1

    @property
    def calibration_error(self) -> float:
        return self.confidence.calibration_error

    @property
    def coverage(self) -> list[dict[str, float]]:
        """For some thresholds, the share of the documents that get an answer, and the share of those that are right."""
        return [
            {"threshold": band.lowest, "coverage": band.documents / self.documents, "accuracy": band.accuracy}
            for band in map(self.confidence.between, THRESHOLDS)
            if band.documents and band.lowest >= (0 if self.wanted.is_for_one_label else self.threshold or 0)
        ]

    def worst_confusions(self, count: int) -> list[tuple[Label, Label | None, int]]:
        mistakes = [(truth, answer, size) for (truth, answer), size in self.pairs.items() if truth != answer]
        return sorted(mistakes, key=lambda mistake: (-mistake[2], str(mistake[0]), str(mistake[1])))[:count]

    def summary(self) -> dict[str, Any]:
        """The object that `howdah test --json` prints."""
        names = ["documents", "correct", "unknown", "accuracy", "baseline_accuracy", "macro_f1", "micro_f1", "kappa"]
        names += ["already_learned", "new_accuracy", "threshold", "precision"]
        names += ["calibration_error", "coverage", "labels", "confusions"]
        names += ["average_precision", "roc_auc", "thresholds"] if self.ranking else []
        return {
            **{name: getattr(self, name) for name in names},
            "confusion": self.confusion if len(self.labels) <= MOST_LABELS_IN_MATRIX else None,
            "per_label": {label: asdict(figures) for label, figures in self.per_label.items()},
            "skipped": dict(sorted(self.skipped.items())),
            **({"against": self.against.summary()} if self.against else {}),
        }

    def __repr__(self) -> str:
        learned = f", {self.already_learned:,} of them learned" if self.already_learned else ""
        documents = f"{self.documents:,} documents{learned}"
        return f"<Evaluation: accuracy {self.accuracy:.1%}, macro F1 {self.macro_f1:.1%}, {documents}>"

    def _margins(self) -> tuple[Counter[Label], Counter[Label | None]]:
        true: Counter[Label] = Counter()
        predicted: Counter[Label | None] = Counter()
        for (truth, answer), count in self.pairs.items():
            true[truth] += count
            predicted[answer] += count
        return true, predicted
