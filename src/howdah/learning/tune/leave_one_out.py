"""Scores a training text as if the model had never seen it, by taking its sums out of the table.

All copies of the text are taken out together. Its words lose document frequency, and one that only it holds
becomes unknown and leaves the vocabulary. The totals and the prior follow. Held fixed are the numbers of documents
inside an idf (D and N), what pruning kept, the theta normalisers, and under `twcnb` the other documents' values.
"""

from dataclasses import dataclass

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import group_sums, row_of_cells, rows_without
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
        own = self.features, self.text_of_row, self.sums, copies, weights.astype(np.float64)
        starts, labels, sums, documents = rows_without(counts, self.weighting.unit, *own)
        before, after = (
            Rows(starts, labels, sums[i], documents[i], counts.label_documents, counts.documents, total and total[i])
            for i in (0, 1)
        )
        lost = self.weighting.weights(before) - self.weighting.weights(after)
        return (before, after), after.by_group(lost, np.ones(len(after)), self.text_of_row, len(copies))


class LeftOut:
    """Some texts, each facing the table without it. The table has a row for each word of each text."""

    def __init__(
        self, sample: Sample, table: WeightedTable, settings: Settings, rows_from: WeightedTable | None = None
    ) -> None:
        """`rows_from` may be a part of the table that has all the sample's features."""
        near = rows_from or table
        counts, weighting = near.counts, table.weighting
        self.table, self.shape = table, (len(sample), settings.ngrams, len(counts.labels))
        texts, words = Texts.from_arrow(sample.strings), (settings.tokenizer, settings.ngrams)
        starts, features, values = Bag(*words, *weighting.document, near.document_vocabulary).vectors(texts)
        _, _, query = Bag(*words, weighting.query.damped, "none", near.vocabulary).vectors(texts)
        text_of_row = row_of_cells(starts)

        self.copies, weights = (
            sample.by_label(values, len(counts.labels)) for values in (sample.copies, sample.weights)
        )
        own = _Own(features, text_of_row, (values * weighting.unit + 0.5).astype(np.int64), weighting)
        once = sample.documents.reshape(-1, 1)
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

    def sums(self, algorithm: str, alpha: float) -> Array:
        """The sum of query times weight, by text, by the number of tokens in the feature, and by label."""
        formula, (texts, ngrams, _) = ALGORITHMS[algorithm], self.shape
        cell_terms = formula.cell_terms(self.block, alpha)
        cells = self.block.rows.by_group(cell_terms, self.query, self.order_of_row, texts * ngrams)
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
