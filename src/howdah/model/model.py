"""A trained classifier. The work behind most methods is in the modules beside this one, imported as needed."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from howdah.arrays import Array
from howdah.corpus.batch import Batch, ColumnNames, Corpus, Label, Request
from howdah.corpus.memory import Column, as_corpus
from howdah.corpus.writing import table_writer
from howdah.errors import HowdahError
from howdah.evaluation.evaluation import Evaluation
from howdah.evaluation.multi_label import MultiLabelEvaluation
from howdah.kernels.score import Weights
from howdah.kernels.tokenize import Bag, Texts, Vocabulary
from howdah.learning.count.counts import Counts
from howdah.learning.scorer import Scorer, build_scorer
from howdah.learning.tune.recipe import Recipe
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.model.answers import write_answers
from howdah.model.predictions import Predictions, Wanted
from howdah.output import PathLike, replacing
from howdah.parallel import map_in_threads, thread_count
from howdah.settings import Settings

if TYPE_CHECKING:
    from howdah.model.explaining import Explanation

SCORES_AT_ONCE = 1 << 20
FEW_TEXTS, FEW_CHARACTERS = 32, 30_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `howdah.train` or `howdah.load`. It never changes, so threads can share it."""

    settings: Settings
    counts: Counts
    recipe: Recipe
    scorer: Scorer
    unrefined: Recipe | None = None  # the Bayes model's own, where the scorer has been refined
    columns: ColumnNames | None = None

    @classmethod
    def of(
        cls, table: WeightedTable, settings: Settings, recipe: Recipe, columns: ColumnNames | None = None
    ) -> "Model":
        return cls(settings, table.counts, recipe, build_scorer(table, settings, recipe), columns=columns)

    @property
    def labels(self) -> list[Label]:
        """In the order of the columns of `predict_proba` and `scores`."""
        return list(self.counts.labels)

    @property
    def documents(self) -> int:
        return self.counts.documents

    @property
    def features(self) -> int:
        return len(self.scorer.hashes)

    @property
    def is_imported(self) -> bool:
        """From Mahout, which keeps weights and no counts."""
        return not self.counts.label_documents.any()

    @property
    def is_compact(self) -> bool:
        return not len(self.counts.hashes)

    @property
    def estimated_accuracy(self) -> float | None:
        """On new text like the training text, by leave-one-out."""
        return self.recipe.estimated_accuracy

    def predict(self, texts: Corpus | Column, *, threshold: float = 0.0, threads: int | None = None) -> list[Any]:
        """The label of each text, or None where no word is known or the probability is below `threshold`.

        A multi-label model gives a list of labels for each text, the most probable first.
        """
        wanted = self.wanted(threshold)
        return [label for answers in self._answers(texts, threads) for label in answers.results(wanted.threshold)]

    def predict_proba(self, texts: Corpus | Column, *, threads: int | None = None) -> Array:
        """A row for each text and a column for each label. An unknown text has the same value in each."""
        return self._stack([answers.probabilities for answers in self._answers(texts, threads)])

    def scores(self, texts: Corpus | Column, *, threads: int | None = None) -> Array:
        """The linear scores, of which the largest wins."""
        return self._stack([answers.scores for answers in self._answers(texts, threads)])

    def predict_rows(
        self,
        texts: Corpus | Column,
        *,
        top: int | None = None,
        threshold: float = 0.0,
        scores: bool = False,
        threads: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Streams the objects that `howdah predict --json` prints."""
        wanted, request = self.wanted(threshold, top, scores), self.query_request(thread_count(threads))
        if self._are_few(texts):
            (answers,) = self._answers(texts, 1)
            return iter(answers.records(list(range(len(answers.scores))), wanted))
        batches = self.stream(as_corpus(texts).batches(request), request.threads)
        return (row for batch, answers in batches for row in answers.records(batch.ids.to_pylist(), wanted))

    def predict_to(
        self,
        texts: Corpus | Column,
        path: PathLike,
        *,
        top: int | None = None,
        threshold: float = 0.0,
        scores: bool = False,
        keep_columns: bool = False,
        threads: int | None = None,
    ) -> int:
        """Writes a row for each text to a CSV, TSV, JSON Lines or Parquet file. Returns their number."""
        corpus, request = as_corpus(texts), self.query_request(thread_count(threads), other_columns=keep_columns)
        corpus.check_output(path)
        with table_writer(path) as writer:
            write_answers(self, corpus.batches(request), writer, self.wanted(threshold, top, scores), request.threads)
        return writer.rows

    def evaluate(
        self,
        texts: Corpus | Column,
        labels: Column | None = None,
        *,
        report: PathLike | None = None,
        threads: int | None = None,
    ) -> Evaluation:
        """Compares the model's answers with the true labels, and writes an HTML page to `report` if given."""
        corpus, with_examples = as_corpus(texts, labels), report is not None
        request = self.test_request(thread_count(threads), with_examples)
        if report is not None:
            corpus.check_output(report)
        evaluation = self.evaluate_batches(corpus.batches(request), request.threads, with_examples).finished(corpus)
        if report is not None:
            from howdah.evaluation.html import write_report

            write_report(self, evaluation, report)
        return evaluation

    def explain(self, text: str, *, label: Label | None = None, against: Label | None = None) -> "Explanation":
        """The words for and against the answer over the runner-up, or for `label` over `against`."""
        from howdah.model.explaining import explain

        return explain(self, text, label, against)

    def strongest_words(self, count: int = 10) -> dict[Label, list[str]]:
        from howdah.model.inspection import strongest_terms

        return strongest_terms(self, count)

    def update(self, texts: Corpus | Column, labels: Column | None = None, *, threads: int | None = None) -> "Model":
        """A new model that has also learned these documents."""
        from howdah.model.revising import update

        return update(self, as_corpus(texts, labels), thread_count(threads))

    def forget(self, texts: Corpus | Column, labels: Column | None = None, *, threads: int | None = None) -> "Model":
        """A new model without these documents, which must be given as they were learned."""
        from howdah.model.revising import forget

        return forget(self, as_corpus(texts, labels), thread_count(threads))

    def without_refinement(self) -> "Model":
        """The Bayes model that a refined one started from, which can be updated."""
        if self.unrefined is None:
            return self
        self.counts.check()
        settings = replace(self.settings, refine=False)
        return Model.of(self.table(thread_count(None)), settings, self.unrefined, self.columns)

    def compact(self, size: int | str) -> "Model":
        """A copy for deployment whose file takes at most `size`: bytes, or such as "2MB"."""
        from howdah.model.compacting import compact

        return compact(self, size)

    def describe(self) -> list[str]:
        """What the model holds, what tuning chose, and what to expect of it."""
        from howdah.model.describing import describe

        return list(describe(self))

    def _repr_html_(self) -> str:
        from howdah.evaluation.html import notebook

        return notebook("model_summary", self, self.describe(), 30)

    def summary(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "labels": self.labels,
            "features": self.features,
            "settings": asdict(self.settings),
            "estimated_accuracy": self.estimated_accuracy,
            "blend": [asdict(part) for part in self.recipe.parts],
        }

    def save(self, path: PathLike) -> None:
        """Writes the model whole, or leaves `path` as it was."""
        from howdah.model.file import encode

        with replacing(path) as file:
            file.writelines(encode(self))

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        from howdah.model.file import encode

        return b"".join(encode(self))

    def __repr__(self) -> str:
        return f"<howdah.Model: {len(self.labels):,} labels, {self.features:,} features, {self.documents:,} documents>"

    def __reduce__(self) -> tuple[Any, ...]:
        from howdah.model.file import from_bytes

        return from_bytes, (self.to_bytes(), "in the pickle")

    # The rest is for the modules beside this one, and for the adapters.

    def table(self, threads: int = 1) -> WeightedTable:
        return WeightedTable(self.counts, WEIGHTINGS[self.settings.weighting], threads)

    def wanted(self, threshold: float, top: int | None = None, scores: bool = False) -> Wanted:
        if threshold and self.is_imported:
            raise HowdahError("This model came from Mahout, and is not calibrated. To use a threshold, train again.")
        return Wanted(threshold, top, scores)

    def query_request(self, threads: int, row_ids: bool = True, other_columns: bool = False) -> Request:
        return Request(False, threads, known_columns=self.columns, row_ids=row_ids, other_columns=other_columns)

    def test_request(self, threads: int, with_examples: bool = False) -> Request:
        return Request(
            threads=threads,
            known_labels=self.counts.labels,
            known_columns=self.columns,
            row_ids=with_examples,
            multi_label=self.settings.multi_label,
        )

    def evaluate_batches(self, batches: Iterable[Batch], threads: int, with_examples: bool = False) -> Evaluation:
        evaluation = (MultiLabelEvaluation if self.settings.multi_label else Evaluation)(self.labels, with_examples)
        for batch, answers in self.stream(batches, threads):
            evaluation.add_answers(batch, answers)
        return evaluation

    def stream(self, batches: Iterable[Batch], threads: int) -> Iterator[tuple[Batch, Predictions]]:
        """Each batch with its answers, in order, in bounded memory."""
        rows = max(SCORES_AT_ONCE // len(self.counts.labels), 1)
        pieces = (piece for batch in batches for piece in batch.pieces(rows))
        return map_in_threads(lambda batch: (batch, self.answer(Texts.from_arrow(batch.texts))), pieces, threads)

    def bag(self) -> Bag:
        """A reader of queries, for one thread."""
        query = WEIGHTINGS[self.settings.weighting].query
        return Bag(self.settings.tokenizer, self.settings.ngrams, *query, self._kernel[0])

    def answer(self, texts: Texts) -> Predictions:
        return Predictions(self._names, *self._kernel[1].score(self.bag(), texts), self.recipe)

    def _answers(self, texts: Corpus | Column, threads: int | None) -> Iterator[Predictions]:
        if self._are_few(texts):
            return iter([self.answer(Texts.from_strings(texts))])  # type: ignore[arg-type]
        request = self.query_request(thread_count(threads), row_ids=False)
        return (answers for _, answers in self.stream(as_corpus(texts).batches(request), request.threads))

    def _are_few(self, texts: object) -> bool:
        """So few that making Arrow batches of them would take longer than scoring them."""
        is_short = isinstance(texts, list) and len(texts) <= FEW_TEXTS
        return is_short and all(type(text) is str and len(text) < FEW_CHARACTERS for text in texts)  # type: ignore[attr-defined]

    def _stack(self, parts: list[Array]) -> Array:
        return np.concatenate([np.empty((0, len(self.counts.labels))), *parts])

    @cached_property
    def _names(self) -> Array:
        return np.array([*self.counts.labels, None], object)

    @cached_property
    def _kernel(self) -> tuple[Vocabulary, Weights]:
        scorer, vocabulary = self.scorer, self.scorer.vocabulary()
        return vocabulary, Weights(
            vocabulary,
            scorer.row_starts,
            scorer.cell_labels,
            scorer.cell_terms,
            scorer.feature_terms,
            scorer.label_terms,
            scorer.label_scales,
            scorer.biases,
            WEIGHTINGS[self.settings.weighting].scores_unknown_words,
        )
