"""Howdah as a scikit-learn classifier of raw text."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from howdah.arrays import Array
from howdah.core.scoring import answer_batches
from howdah.documents.corpus import Request
from howdah.documents.memory import Column, Columns, Documents
from howdah.errors import HowdahError
from howdah.extras import require
from howdah.fields import fields_named
from howdah.model.making import train
from howdah.model.model import Model, state_of
from howdah.parallel import thread_count
from howdah.settings import AlgorithmName, LettersName, TokenizerName, WeightingName

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, column_or_1d  # noqa: E402

__all__ = ["TextClassifier"]


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes the settings of `howdah.train`. X is a column of texts, or with `fields` a DataFrame or a list of dicts.

    The fitted `howdah.Model` is `model_`.

    scikit-learn has no "unknown", so a text with no known word gets the classes' frequencies, and the commonest.
    """

    def __init__(
        self,
        *,
        algorithm: AlgorithmName = "auto",
        weighting: WeightingName = "log-tfidf",
        alpha: float | None = None,
        ngrams: int = 2,
        tokenizer: TokenizerName = "unicode",
        min_df: int = 1,
        min_count: int = 1,
        refine: bool = False,
        balance: bool = False,
        letters: LettersName = "auto",
        encoder: str | None = None,
        fields: Sequence[str] = (),
        text_column: str | Sequence[str] | None = None,
        threads: int | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.weighting = weighting
        self.alpha = alpha
        self.ngrams = ngrams
        self.tokenizer = tokenizer
        self.min_df = min_df
        self.min_count = min_count
        self.refine = refine
        self.balance = balance
        self.letters = letters
        self.encoder = encoder
        self.fields = fields
        self.text_column = text_column
        self.threads = threads

    def fit(self, X: Column, y: Any, sample_weight: Any = None) -> Self:
        labels = _labels(y)
        self.model_ = self._trained(self._corpus(X, labels, sample_weight))
        self.classes_: Array = np.unique(labels)
        self._waiting: list[tuple[str, Any, float]] = []
        return self

    def partial_fit(self, X: Column, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learns more. New classes may come at any time; `classes` only adds columns ahead of their texts."""
        labels = _labels(y)
        model = getattr(self, "model_", None)
        corpus = self._corpus(X, labels, sample_weight)
        if model is not None:
            self.model_ = model.update(corpus, repeats=True, threads=self.threads)
        else:  # a model needs two classes, so the texts wait for a second
            rows = getattr(self, "_waiting", []).copy()
            for batch in corpus.batches(Request(fields=fields_named(self.fields))):
                weights = [1.0] * len(batch) if batch.weights is None else batch.weights.to_pylist()
                rows.extend(zip(batch.texts.to_pylist(), batch.labels.to_pylist(), weights, strict=True))
            if len({label for _, label, _ in rows}) > 1:
                texts, own, weights = map(list, zip(*rows, strict=True))
                weighted = Documents(texts, own, weights if set(weights) != {1} else None, self.text_column)
                self.model_ = self._trained(weighted)
                rows = []
            self._waiting = rows
        known = [labels, getattr(self, "classes_", labels), labels if classes is None else np.asarray(classes)]
        self.classes_ = np.unique(np.concatenate(known))
        return self

    def predict(self, X: Column) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[best]
        return labels

    def predict_proba(self, X: Column) -> Array:
        check_is_fitted(self, "classes_")
        batches = self._corpus(X).batches(Request(labelled=False, row_ids=False, fields=fields_named(self.fields)))
        if not hasattr(self, "model_"):
            seen = np.isin(self.classes_, [label for _, label, _ in self._waiting[:1]] or self.classes_)
            return np.tile(seen / seen.sum(), (sum(map(len, batches)), 1))
        model = self.model_
        parts = [np.empty((0, len(self.model_.labels)))]
        frequencies = state_of(model).counts.label_documents / model.documents
        for _, answers in answer_batches(state_of(model), batches, thread_count(self.threads)):
            parts.append(np.where(answers.known[:, None], answers.probabilities, frequencies))
        probabilities = np.zeros((sum(map(len, parts)), len(self.classes_)))
        probabilities[:, np.searchsorted(self.classes_, model.labels)] = np.concatenate(parts)
        return probabilities

    def predict_log_proba(self, X: Column) -> Array:
        with np.errstate(divide="ignore"):
            logarithms: Array = np.log(self.predict_proba(X))
        return logarithms

    def _corpus(self, X: Any, labels: Array | None = None, weights: Any = None) -> Columns:
        """Without fields, a table of one column, as a ColumnTransformer gives, is that column."""
        is_one_column = getattr(X, "shape", ())[1:] == (1,) and not self.fields
        return Columns(np.asarray(X, object)[:, 0] if is_one_column else X, labels, weights, self.text_column)

    def _trained(self, corpus: Columns) -> Model:
        return train(corpus, **self.get_params() | {"text_column": None})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _labels(y: Any) -> Array:
    if y is None:
        raise HowdahError("TextClassifier requires y to be passed, but the target y is None.")
    labels: Array = column_or_1d(y, warn=True)
    try:
        check_classification_targets(labels)
    except TypeError:
        raise HowdahError("y has missing labels, or labels of mixed types. Drop or mend those rows.") from None
    return labels
