"""Scores a training text as if the model had never seen it, by taking its sums out of the table.

A score needs only the rows of the text's own features, and a few totals. So for a text t:

    1. Copy the row of each of its features.
    2. From each cell of those copies, subtract what t added there: its value to the sum, and 1 to the documents.
    3. Weigh the copies again. What their weights lost is also lost from the totals Sk and S.
    4. A feature whose row is now empty was t's alone. It becomes unknown, and the vocabulary V shrinks by one.
    5. Score t against the copies and the new totals, with the same formulas as any other text.

Many texts are done at once. A *row* below is one feature of one text, so a feature has as many rows as texts.

All copies and near-copies of a text are taken out together. Held fixed, because they would change every row of the
table, are the numbers of documents inside an idf (D and N), what pruning kept, the theta normalisers, and under `twcnb`
the values of the other documents.
"""

from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import group_sums, row_of_cells, rows_without
from howdah.kernels.tokenize import Texts
from howdah.learning.count.sample import Sample
from howdah.learning.features import Scaling, token_counts
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.recipe import Recipe
from howdah.learning.sums.counts import Counts
from howdah.learning.tune.kin import ALONE, Cells, Kin
from howdah.learning.weigh.algorithms import ALGORITHMS
from howdah.learning.weigh.rows import Block, Rows
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings.base import Weighting
from howdah.settings import Settings

COPIED_FEATURES = 4


class _Vectors(NamedTuple):
    """The features of some texts. Each field is (rows,)."""

    texts: Array  # whose feature it is
    features: Array  # its place in the table
    added: Array  # what one copy of the text added to its sums, in the weighting's unit
    query: Array  # its value when the text is scored, before any idf and length
    hashes: Array
    unknown_words: Array  # (texts,) the like of `query`, added up for the words that pruning took from the table


class LeftOut:
    """Some texts, each facing the table without it."""

    def __init__(
        self,
        sample: Sample,
        table: WeightedTable,
        rows_from: WeightedTable | None = None,
        relatives: tuple[Kin, Array] | None = None,
    ) -> None:
        """`rows_from` is a part of the table with all the sample's features. `relatives` has each text's family."""
        near = rows_from or table
        self.table, self.size = table, len(sample)
        self.copies = sample.by_label(sample.copies, len(table.counts.labels))  # (texts, labels)
        vectors = _read(sample, near)
        self._take_out(sample, vectors, near.counts, relatives)
        self._weigh_queries(sample, vectors)

    def _take_out(self, sample: Sample, vectors: _Vectors, counts: Counts, relatives: tuple[Kin, Array] | None) -> None:
        """Steps 1 to 4. A text without relatives takes out what it added itself, and any other what its family did."""
        weighting, labels = self.table.weighting, len(counts.labels)
        is_alone, cells, total_cells, total = np.ones((self.size, 1), bool), None, None, None
        if relatives is not None and (relatives[1] != ALONE).any():
            kin, families = relatives
            is_alone, found = (families == ALONE)[:, None], kin.cells(vectors.hashes, families[vectors.texts])
            cells = Cells(*(values[found.labels < labels] for values in found))
            total_cells = Cells(
                *(values[found.labels == labels] for values in found._replace(labels=found.labels - labels))
            )
            self.copies = np.where(is_alone, self.copies, kin.copies(families))
        if counts.total:  # a text with several labels is in the total only once
            once = sample.documents[:, None] * is_alone
            total = _Change.of(counts.total, weighting, vectors, once, once, total_cells)
        multiples = sample.by_label(sample.weights, labels) * is_alone
        change = _Change.of(counts, weighting, vectors, self.copies * is_alone, multiples, cells, total)

        self.block = Block(change.after, weighting.weights)
        self.label_totals = np.maximum(self.table.label_totals - change.lost, 0)  # Sk: (texts, labels)
        self.total = self.table.total - (total or change).lost.sum(axis=1, keepdims=True)  # S: (texts, 1)
        self.is_known = change.after.feature_documents > 0  # (rows,)
        gone = group_sums(vectors.texts, 1.0 - self.is_known, self.size)
        self.vocabulary_sizes = np.maximum(self.table.size - gone, 1)  # V: (texts,)

    def _weigh_queries(self, sample: Sample, vectors: _Vectors) -> None:
        """Gives each row the value that the kernel would, but with the idf of the table without the text."""
        weighting, groups = self.table.weighting, self.table.features.groups

        def by_text(values: Array) -> Array:
            return group_sums(vectors.texts, values, self.size)

        idf = weighting.query_idf(self.block.rows)
        query = vectors.query * self.is_known * (1 if idf is None else idf)
        is_word = token_counts(vectors.hashes) == 1
        known_words = by_text(query * is_word)
        unknown_words = by_text(vectors.query * (is_word & ~self.is_known)) + vectors.unknown_words
        all_words = known_words + unknown_words * weighting.unknown_idf(self.table.counts.documents)
        if weighting.query.length == "values":
            lengths = np.sqrt(by_text(query**2))
            query /= np.where(lengths > 0, lengths, 1)[vectors.texts]
        self.query = query  # (rows,)
        familiarity = known_words / np.maximum(all_words, 1e-300)
        self.evidence = Evidence(by_text(self.is_known * 1.0), by_text(query), np.sqrt(by_text(query**2)), familiarity)
        # A new text has more features that no other document has than features that just one has. Far fewer show a
        # copy that was not taken out, because it is outside the sample or was learned earlier.
        others = self.block.rows.feature_documents
        self.seems_copied = by_text((others == 1) - 2.0 * (others == 0)) > COPIED_FEATURES

        # Rows are added up for each text and group of features, which `slots` numbers as one.
        self.slots = vectors.texts * groups + self.table.features.groups_of(vectors.hashes)
        self.masses = group_sums(self.slots, query, self.size * groups).reshape(self.size, groups)
        if weighting.scores_unknown_words:  # such a query is raw counts, and t tokens hold t - n + 1 n-grams
            self.masses = np.maximum(sample.tokens[:, None] - np.arange(groups), 0).astype(np.float64)

    def sums(self, algorithm: str, alpha: float) -> Array:
        """Step 5: query times weight, as (texts, groups, labels). A weight has three terms: see algorithms.py."""
        formula, (texts, groups) = ALGORITHMS[algorithm], self.masses.shape
        cell_terms = formula.cell_terms(self.block, alpha)
        from_cells = self.block.rows.by_group(cell_terms, self.query, self.slots, texts * groups)

        feature_terms = formula.feature_terms(self.block, alpha)
        from_features = group_sums(self.slots, self.query * feature_terms, texts * groups)

        mass = self.table.weighting.smoothing_mass(alpha, self.vocabulary_sizes[:, None])
        label_terms = formula.label_terms(self.label_totals, self.total, alpha, mass)  # (texts, labels)

        sums: Array = from_cells.reshape(texts, groups, -1) + from_features.reshape(texts, groups, 1)
        sums += self.masses[:, :, None] * label_terms[:, None, :]
        return sums

    @property
    def can_be_judged(self) -> Array:
        """(texts,) whether a text has a known word, and labels that other texts have too."""
        judged: Array = self.evidence.known & ~self.is_lonely
        return judged

    @property
    def is_lonely(self) -> Array:
        return np.asarray((self.copies >= self.table.counts.label_documents).any(axis=1))

    def scores(self, settings: Settings, recipe: Recipe, label_scales: Array) -> Array:
        """(texts, labels): what the scorer of `recipe` would give."""
        bias_offsets, weight_offsets = recipe.offsets[0], recipe.offsets[1:]
        sums = np.einsum("tg,gl->tl", self.masses, weight_offsets)
        for part in recipe.parts:
            sums += np.einsum("tgl,g->tl", self.sums(part.algorithm, part.alpha), part.shares)
        documents = np.maximum(self.table.counts.label_documents - self.copies, 1)
        biases = self.table.weighting.biases(recipe.formula(settings), documents) + bias_offsets
        scores: Array = sums * label_scales + biases
        return scores


def _read(sample: Sample, table: WeightedTable) -> _Vectors:
    weighting, texts = table.weighting, Texts.from_arrow(sample.strings)
    starts, features, values, _ = table.features.bag(weighting.document, table.document_vocabulary).vectors(texts)
    _, _, query, unknown_words = table.features.bag(Scaling(weighting.query.damped), table.vocabulary).vectors(texts)
    added = (values * weighting.unit + 0.5).astype(np.int64)  # rounded as the counting kernel rounds
    return _Vectors(row_of_cells(starts), features, added, query, table.counts.hashes.take(features), unknown_words)


class _Change(NamedTuple):
    """The rows before and after their texts are taken out."""

    before: Rows
    after: Rows
    lost: Array  # (texts, labels) the weight that goes with each text

    @classmethod
    def of(
        cls,
        counts: Counts,
        weighting: Weighting,
        vectors: _Vectors,
        copies: Array,
        multiples: Array,
        cells: Cells | None,
        total: "_Change | None" = None,
    ) -> "_Change":
        """`copies` and `multiples` are (texts, labels): how often a text counts as a document, and in the sums.

        `cells` are taken out as well.
        """
        starts, labels, sums, documents = rows_without(
            counts, weighting.unit, vectors.features, vectors.texts, vectors.added, copies, multiples.astype(np.float64)
        )
        if cells is not None:
            keys = row_of_cells(starts) * len(counts.labels) + labels
            places = keys.searchsorted(cells.rows * len(counts.labels) + cells.labels)
            documents[1, places] -= cells.documents
            sums[1, places] = np.maximum(sums[1, places] - cells.sums / weighting.unit, 0) * (documents[1, places] > 0)
        sizes = counts.label_documents, counts.documents
        before = Rows(starts, labels, sums[0], documents[0], *sizes, total.before if total else None)
        after = Rows(starts, labels, sums[1], documents[1], *sizes, total.after if total else None)
        lost = weighting.weights(before) - weighting.weights(after)  # (cells,)
        return cls(before, after, after.by_group(lost, np.ones(len(after)), vectors.texts, len(copies)))
