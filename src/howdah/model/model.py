"""A trained classifier."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.corpus.batch import Batch, Corpus, Label, Request
from howdah.corpus.memory import Column, as_corpus
from howdah.corpus.writing import table_writer
from howdah.errors import HowdahError
from howdah.evaluation.evaluation import Evaluation
from howdah.kernels.score import Weights
from howdah.kernels.tokenize import Bag, Texts, Vocabulary
from howdah.learning.counts import Counts
from howdah.learning.recipe import Recipe
from howdah.learning.scorer import Scorer
from howdah.learning.weightings import WEIGHTINGS
from howdah.model import container
from howdah.model.answers import write_answers
from howdah.model.predictions import Predictions, Wanted
from howdah.output import PathLike, replacing
from howdah.parallel import map_in_threads, thread_count
from howdah.settings import Settings

SCORES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `howdah.train` or `howdah.load`. It never changes, so threads can share it."""

    settings: Settings
    counts: Counts
    recipe: Recipe
    scorer: Scorer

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
    def estimated_accuracy(self) -> float | None:
        """On new text like the training text, by leave-one-out."""
        return self.recipe.estimated_accuracy

    def predict(
        self, texts: Corpus | Column, *, threshold: float = 0.0, threads: int | None = None
    ) -> list[Label | None]:
        """The label of each text, or None where no word is known or the probability is below `threshold`."""
        wanted = self.wanted(threshold)
        return [label for answers in self._answers(texts, threads) for label in answers.labels(wanted.threshold)]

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
        wanted, request = self.wanted(threshold, top, scores), Request(False, thread_count(threads))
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
        corpus, request = as_corpus(texts), Request(False, thread_count(threads), other_columns=keep_columns)
        corpus.check_output(path)
        with table_writer(path) as writer:
            write_answers(self, corpus.batches(request), writer, self.wanted(threshold, top, scores), request.threads)
        return writer.rows

    def evaluate(
        self, texts: Corpus | Column, labels: Column | None = None, *, threads: int | None = None
    ) -> Evaluation:
        """Compares the model's answers with the true labels."""
        corpus, request = as_corpus(texts, labels), self.test_request(thread_count(threads))
        return self.evaluate_batches(corpus.batches(request), request.threads).finished(corpus)

    def wanted(self, threshold: float, top: int | None = None, scores: bool = False) -> Wanted:
        if threshold and self.is_imported:
            raise HowdahError("This model came from Mahout, and is not calibrated. To use a threshold, train again.")
        return Wanted(threshold, top, scores)

    def test_request(self, threads: int) -> Request:
        return Request(threads=threads, known_labels=self.counts.labels, row_ids=False)

    def evaluate_batches(self, batches: Iterable[Batch], threads: int) -> Evaluation:
        evaluation = Evaluation(self.labels)
        for batch, answers in self.stream(batches, threads):
            evaluation.add(batch.labels, answers.winners(), answers.confidences)
        return evaluation

    def stream(self, batches: Iterable[Batch], threads: int) -> Iterator[tuple[Batch, Predictions]]:
        """Each batch with its answers, in order, in bounded memory."""
        rows = max(SCORES_AT_ONCE // len(self.counts.labels), 1)
        pieces = (piece for batch in batches for piece in batch.pieces(rows))
        return map_in_threads(lambda batch: (batch, self.answer(Texts.from_arrow(batch.texts))), pieces, threads)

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
        with replacing(path) as file:
            file.writelines(self._encode())

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return b"".join(self._encode())

    def __repr__(self) -> str:
        return f"<howdah.Model: {len(self.labels):,} labels, {self.features:,} features, {self.documents:,} documents>"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (self.to_bytes(), "in the pickle")

    def answer(self, texts: Texts) -> Predictions:
        vocabulary, weights = self._kernel
        query = WEIGHTINGS[self.settings.weighting].query
        bag = Bag(self.settings.tokenizer, self.settings.ngrams, *query, vocabulary)
        scores, evidence = weights.score(bag, texts)
        return Predictions(self._names, scores, evidence, self.recipe.calibration)

    def _answers(self, texts: Corpus | Column, threads: int | None) -> Iterator[Predictions]:
        request = Request(False, thread_count(threads), row_ids=False)
        return (answers for _, answers in self.stream(as_corpus(texts).batches(request), request.threads))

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

    def _encode(self) -> Iterator[bytes | memoryview]:
        arrays = {**vars(self.counts), **vars(self.scorer)}
        description = {
            "settings": asdict(self.settings),
            "labels": arrays.pop("labels"),
            "recipe": self.recipe.describe(),
        }
        return container.encode(description, arrays)


def load(path: PathLike, *, verify: bool = True) -> Model:
    """Maps a model file into memory. `verify=False` skips the checksum, which reads the whole file once."""
    return from_bytes(container.map_file(path), str(path), verify)


def from_bytes(content: container.Content, name: str, verify: bool = True) -> Model:
    try:
        description, arrays = container.decode(content, name, verify)
        parts: dict[str, Any] = {**arrays, "labels": tuple(description["labels"])}
        counts = Counts(**{field.name: parts[field.name] for field in fields(Counts)})
        scorer = Scorer(**{field.name: parts[field.name] for field in fields(Scorer)})
        model = Model(
            Settings(**description["settings"]), counts, Recipe.from_description(**description["recipe"]), scorer
        )
        model.answer(Texts.from_strings([""]))
    except HowdahError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise HowdahError(f"The model {name} is damaged: {error}. Restore it from a copy, or train again.") from error
    return model
