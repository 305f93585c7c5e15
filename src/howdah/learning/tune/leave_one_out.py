"""Scores a training text as if the model had never seen it, by taking its sums out of the table.

All copies of the text are taken out together. Its words lose document frequency, and one that only it holds
becomes unknown and leaves the vocabulary. The totals and the prior follow. Held fixed are the numbers of documents
inside an idf (D and N), what pruning kept, the theta normalisers, and under `twcnb` the other documents' values.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from howdah.arrays import Array, take_runs
from howdah.kernels.sparse import group_sums, row_of_cells
from howdah.kernels.tokenize import Bag, Texts
from howdah.learning.count.counts import Counts, orders
from howdah.learning.count.sample import Sample
from howdah.learning.tune.recipe import Recipe
from howdah.learning.weigh.algorithms import ALGORITHMS
from howdah.learning.weigh.rows import Rows
from howdah.learning.weigh.weighted import Block, WeightedTable
from howdah.learning.weigh.weightings import Weighting
from howdah.settings import Settings


@dataclass(frozen=True)
class _Own:
    """What each word of each text has added to the table."""

    features: Array
    text_of_row: Array
    sums: Array
    weighting: Weighting

    def taken_from(
        self, counts: Counts, copies: Array, weights: Array, total: tuple[Rows, Rows] | None = None
    ) -> tuple[tuple[Rows, Rows], Array]:
        """The words' rows before and after, and the weight that each text takes from each label."""
        starts, cells = take_runs(counts.row_starts, self.features)
        labels, sums, unit = counts.cell_labels.take(cells), counts.cell_sums.take(cells), self.weighting.unit
        documents = counts.cell_documents.take(cells).astype(np.float64)
        before = Rows(
            starts, labels, sums / unit, documents, counts.label_documents, counts.documents, total and total[0]
        )
        places = before.spread(self.text_of_row * len(counts.labels)) + labels
        documents = documents - copies.take(places)
        sums = np.maximum(sums - weights.take(places) * before.spread(self.sums), 0) * (documents > 0)
        after = replace(before, sums=sums / unit, documents=documents, total=total and total[1])
        lost = group_sums(places, self.weighting.weights(before) - self.weighting.weights(after), copies.size)
        return (before, after), lost.reshape(copies.shape)


class LeftOut:
    """Some texts, each facing the table without it. The table has a row for each word of each text."""

    def __init__(
        self, sample: Sample, table: WeightedTable, settings: Settings, rows_from: WeightedTable | None = None
    ) -> None:
        """`rows_from` may be a part of the table that has all the sample's features."""
        near = rows_from or table
        counts, weighting = near.counts, table.weighting
        self.table, self.shape = table, (len(sample), settings.ngrams, len(counts.labels))
        texts, words = Texts.from_arrow(sample.texts), (settings.tokenizer, settings.ngrams)
        starts, features, values = Bag(*words, *weighting.document, near.document_vocabulary).vectors(texts)
        _, _, query = Bag(*words, weighting.query.damped, "none", near.vocabulary).vectors(texts)
        text_of_row = row_of_cells(starts)

        self.copies, weights = (
            sample.by_label(values, len(counts.labels)) for values in (sample.copies, sample.weights)
        )
        own = _Own(features, text_of_row, (values * weighting.unit + 0.5).astype(np.int64), weighting)
        once = sample.documents[:, None]
        total, lost_in_all = own.taken_from(counts.total, once, once) if counts.total else (None, None)
        (_, rows), lost = own.taken_from(counts, self.copies, weights, total)
        self.block = Block(rows, weighting)
        self.label_totals = np.maximum(table.label_totals - lost, 0)
        self.total = table.total - (lost if lost_in_all is None else lost_in_all).sum(axis=1, keepdims=True)
        known = rows.feature_documents > 0
        self.features = np.maximum(table.features - group_sums(text_of_row, 1.0 - known, len(sample)), 1)

        idf = weighting.query_idf(rows)
        query = query * known if idf is None else query * known * idf
        sum_, squares = (group_sums(text_of_row, part, len(sample)) for part in (query, query**2))
        length = np.sqrt(squares)
        if weighting.query.length == "values":
            divisor = np.where(length > 0, length, 1)
            query, sum_, length = query / divisor[text_of_row], sum_ / divisor, length / divisor
        self.evidence = np.column_stack([group_sums(text_of_row, known * 1.0, len(sample)), sum_, length])
        self.query = query
        self.order_of_row = text_of_row * settings.ngrams + orders(counts.hashes.take(features))
        self.masses = group_sums(self.order_of_row, query, len(sample) * settings.ngrams).reshape(len(sample), -1)
        if weighting.scores_unknown_words:  # such a weighting's query is its raw counts
            self.masses = np.maximum(sample.tokens[:, None] - np.arange(settings.ngrams), 0).astype(np.float64)

    @cached_property
    def _cells(self) -> tuple[Array, Array]:
        rows = self.block.rows
        return rows.spread(self.order_of_row * self.shape[2]) + rows.labels, rows.spread(self.query)

    def sums(self, algorithm: str, alpha: float) -> Array:
        """The sum of query times weight, by text, by the number of tokens in the feature, and by label."""
        formula, (texts, ngrams, labels) = ALGORITHMS[algorithm], self.shape
        places, query = self._cells
        cells = group_sums(places, query * formula.cell_terms(self.block, alpha), texts * ngrams * labels)
        shared = group_sums(self.order_of_row, self.query * formula.feature_terms(self.block, alpha), texts * ngrams)
        mass = self.table.weighting.smoothing_mass(alpha, self.features[:, None])
        label_terms = formula.label_terms(self.label_totals, self.total, alpha, mass)
        sums: Array = cells.reshape(self.shape) + shared.reshape(texts, ngrams, 1)
        sums += self.masses[:, :, None] * label_terms[:, None, :]
        return sums

    @property
    def can_be_judged(self) -> Array:
        """Whether a text has a known word, and labels that other texts have too."""
        judged: Array = (self.evidence[:, 0] > 0) & (self.copies < self.table.counts.label_documents).all(axis=1)
        return judged

    def scores(self, settings: Settings, recipe: Recipe, label_scales: Array) -> Array:
        sums = np.einsum("tn,nl->tl", self.masses, recipe.offsets[1:])
        for part in recipe.parts:
            sums += np.einsum("tnl,n->tl", self.sums(part.algorithm, part.alpha), part.shares)
        documents = np.maximum(self.table.counts.label_documents - self.copies, 1)
        scores: Array = (
            sums * label_scales + self.table.weighting.biases(settings.formula, documents) + recipe.offsets[0]
        )
        return scores
