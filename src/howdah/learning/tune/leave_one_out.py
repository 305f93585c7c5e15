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

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.tokenize import Texts
from howdah.learning.count.sample import Sample
from howdah.learning.features import Scaling, token_counts
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.recipe import Recipe
from howdah.learning.sums.counts import Counts
from howdah.learning.tune.kin import ALONE, Kin
from howdah.learning.tune.letters_left_out import letters_left_out
from howdah.learning.tune.taking_out import Cells, Remainder, Removal, Vectors
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

COPIED_FEATURES = 4


class LeftOut:
    """Some texts, each facing the table without it."""

    def __init__(
        self,
        sample: Sample,
        table: WeightedTable,
        rows_from: WeightedTable | None = None,
        relatives: tuple[Kin, Array] | None = None,
        has_letters: bool = False,
    ) -> None:
        """`rows_from` is a part of the table with all the sample's features. `relatives` has each text's family."""
        near, weighting, texts = rows_from or table, table.weighting, Texts.from_arrow(sample.strings)
        self.table = table
        self.evidence: Evidence
        self.copies = sample.by_label(sample.copies, len(table.counts.labels))  # (texts, labels)
        starts, features, values, _ = near.features.bag(weighting.document, near.document_vocabulary).vectors(texts)
        added = (values * weighting.unit + 0.5).astype(np.int64)  # rounded as the counting kernel rounds
        hashes, bag = (
            near.counts.hashes.take(features),
            near.features.bag(Scaling(weighting.query.damped), near.vocabulary),
        )
        words = self._take_out(sample, Vectors(row_of_cells(starts), features, added), hashes, near.counts, relatives)
        self._weigh_queries(words, hashes, *bag.vectors(texts)[2:])
        if weighting.scores_unknown_words:  # such a query is raw counts, and t tokens hold t - n + 1 n-grams
            words.masses = np.maximum(sample.tokens[:, None] - np.arange(table.features.groups), 0.0)
        self._sides = [words]
        if has_letters and table.letters:
            is_word = token_counts(hashes) == 1
            letters, self.evidence = letters_left_out(table.letters, bag, texts, words, is_word, self.evidence)
            self._sides.append(letters)
        self.meanings = np.empty((0, *self.copies.shape))  # (shrinkages, texts, labels)
        if table.gaussian:
            vectors = table.features.vectors(texts)
            self.meanings, cosines = table.gaussian.left_out(vectors, self.copies)
            self.evidence = self.evidence.with_meaning(np.asarray(vectors.any(axis=1)), cosines)
        self.masses = np.hstack([side.masses for side in self._sides])  # (texts, groups) the query, added up
        self.cells = sum(len(side.block.weights) for side in self._sides)  # how many were read

    def _take_out(
        self, sample: Sample, vectors: Vectors, hashes: Array, counts: Counts, relatives: tuple[Kin, Array] | None
    ) -> Remainder:
        """Steps 1 to 4. A text without relatives takes out what it added itself, and any other what its family did."""
        weighting, labels = self.table.weighting, len(counts.labels)
        is_alone, cells, total_cells, total = np.ones((len(sample), 1), bool), None, None, None
        if relatives is not None and (relatives[1] != ALONE).any():
            kin, families = relatives
            is_alone, found = (families == ALONE)[:, None], kin.cells(hashes, families[vectors.texts])
            cells = Cells(*(values[found.labels < labels] for values in found))
            of_total = found._replace(labels=found.labels - labels)
            total_cells = Cells(*(values[of_total.labels == 0] for values in of_total))
            self.copies = np.where(is_alone, self.copies, kin.copies(families))
        if counts.total:  # a text with several labels is in the total only once
            once = sample.documents[:, None] * is_alone
            total = Removal.of(counts.total, weighting, vectors, once, once, total_cells)
        multiples = sample.by_label(sample.weights, labels) * is_alone
        change = Removal.of(counts, weighting, vectors, self.copies * is_alone, multiples, cells, total)
        return Remainder(self.table, vectors.texts, change, total)

    def _weigh_queries(self, words: Remainder, hashes: Array, values: Array, pruned_words: Array) -> None:
        """Gives each row the value that the kernel would, but with the idf of the table without the text."""
        weighting, by_text, is_known = self.table.weighting, words.by_text, words.is_known
        idf = weighting.query_idf(words.block.rows)
        query = values * is_known * (1 if idf is None else idf)
        is_word = token_counts(hashes) == 1
        known_words, unknown_words = by_text(query * is_word), by_text(values * (is_word & ~is_known)) + pruned_words
        all_words = known_words + unknown_words * weighting.unknown_idf(self.table.counts.documents)
        if weighting.query.length == "values":
            lengths = np.sqrt(by_text(query**2))
            query /= np.where(lengths > 0, lengths, 1)[words.texts]
        words.ask(query, hashes)
        familiarity = known_words / np.maximum(all_words, 1e-300)
        self.evidence = Evidence(by_text(is_known * 1.0), by_text(query), np.sqrt(by_text(query**2)), familiarity)
        # A new text has more features that no other document has than features that just one has. Far fewer show a
        # copy that was not taken out, because it is outside the sample or was learned earlier.
        others = words.block.rows.feature_documents
        self.seems_copied = by_text((others == 1) - 2.0 * (others == 0)) > COPIED_FEATURES

    def sums(self, algorithm: str, alpha: float) -> Array:
        """Step 5, as (texts, groups, labels)."""
        return np.concatenate([side.sums(algorithm, alpha) for side in self._sides], axis=1)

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
        sums += np.einsum("stl,s->tl", self.meanings, recipe.meaning)
        documents = np.maximum(self.table.counts.label_documents - self.copies, 1)
        biases = self.table.weighting.biases(recipe.formula(settings), documents) + bias_offsets
        scores: Array = sums * label_scales + biases
        return scores
