"""Takes a text out of the table of sums, so that it can be scored as if the model had never seen it.

A score needs only the rows of the text's own features, and a few totals. So for a text t:

    1. Find the row of each of its features.
    2. From each cell of those rows, subtract what t added there: its value to the sum, and 1 to the documents.
    3. Weigh the rows again. What their weights lost is also lost from the totals Sk and S.
    4. A feature whose row is now empty was t's alone. It becomes unknown, and the vocabulary V shrinks by one.
    5. Score t against those rows and the new totals, with the same formulas as any other text.

Many texts are done at once. A *row* below is one feature of one text, so a feature has as many rows as texts.

Held fixed, because they would change every row of the table, are the numbers of documents inside an idf (D and N), what
pruning kept, the theta normalisers, and under `twcnb` the values of the other documents.
"""

from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, ratios, take_runs
from howdah.kernels.sparse import row_of_cells, row_sums
from howdah.kernels.texts import Texts
from howdah.learning.features import Scaling, token_counts
from howdah.learning.holdout.family_sums import ALONE, FamilySums
from howdah.learning.holdout.removal import Cells, Remainder, Removal
from howdah.learning.holdout.sample import Sample
from howdah.learning.overlap import Overlap
from howdah.learning.weigh.weighted import WeightedTable

COPIED_FEATURES = 4  # see `LeftOut.seems_copied`


class Relatives(NamedTuple):
    sums: FamilySums
    families: Array  # (texts,) the family that goes out in a text's place, or `ALONE`


class LeftOut:
    """Some texts, each facing the table without it. Every channel starts from this."""

    def __init__(
        self, taken: Sample, table: WeightedTable, relatives: Relatives | None = None, near: WeightedTable | None = None
    ) -> None:
        """`taken` has the texts, each with the copies to take out: all that the model has, or one, or none.

        `near` is a part of the table that has all the texts' features, for where the whole is on disk.
        """
        near = near or table
        weighting = table.weighting
        self.table = table
        self.texts = Texts.from_arrow(taken.strings)
        self.copies = taken.by_label(taken.copies, len(table.counts.labels))  # (texts, labels) the documents taken out
        self.documents = taken.documents  # (texts,) the same, where one with several labels counts once
        self.query_bag = near.features.bag(Scaling(weighting.query.damped), near.vocabulary)

        document_bag = near.features.bag(weighting.document, near.document_vocabulary)
        starts, features, values, query_values, unknown = document_bag.vectors(self.texts, weighting.query.damped)
        added = np.floor(values * weighting.unit + 0.5)  # rounded as the counting kernel rounds
        self.hashes = near.counts.hashes.take(features)  # (rows,)
        self.is_word = token_counts(self.hashes) == 1
        self._taken, self._relatives = taken, relatives
        self._is_alone = np.full(len(taken), True) if relatives is None else relatives.families == ALONE
        self.words = self._take_out(row_of_cells(starts), features, added, near)

        self._unknown_word_values, self._unknown_phrase_values, self._unknown_features = unknown.T
        self.overlap = self._ask(query_values)
        if weighting.scores_unknown_words:  # such a query is raw counts, and t tokens hold t - n + 1 n-grams
            self.words.masses = np.maximum(taken.tokens[:, None] - np.arange(table.features.groups), 0.0)

    def _take_out(self, texts: Array, features: Array, added: Array, near: WeightedTable) -> Remainder:
        """Steps 1 to 4. The arrays are (rows,). `added` is what one copy of the text added to the feature's sums."""
        cells, total_cells = self._cells(texts, self.hashes, added)
        if self._relatives is not None and not self._is_alone.all():
            documents = self._relatives.sums.documents(self._relatives.families)
            self.copies = self.copies * self._is_alone[:, None] + documents[:, :-1]
            once = self.documents * self._is_alone + documents[:, -1]
            self.documents = once if near.counts.total else self.copies.sum(axis=1)
        self.total = Removal(near.of_total, texts, features, total_cells) if total_cells else None
        return Remainder(self.table, self.texts.size, Removal(near, texts, features, cells, self.total))

    def of_fields(self, texts: Array, hashes: Array) -> tuple[Cells, Array]:
        """For rows that are each a token of a text's fields: what goes from its cells, and from the whole row."""
        cells, total_cells = self._cells(texts, hashes, np.ones(len(texts)), of_fields=True)
        once = total_cells or cells
        return cells, np.bincount(once.rows, once.documents, len(texts))

    def _cells(self, texts: Array, hashes: Array, added: Array, of_fields: bool = False) -> tuple[Cells, Cells | None]:
        """What each row's text, or its family, has added under the labels, and to the total of a multi-label model."""
        taken, relatives = self._taken, self._relatives
        alone = np.flatnonzero(self._is_alone[texts])
        starts, pairs = take_runs(taken.starts, texts[alone])
        rows = alone[row_of_cells(starts)]
        cells = Cells(rows, taken.labels[pairs], taken.weights[pairs] * added[rows], taken.copies[pairs])
        total_cells = None
        if self.table.counts.total:
            once = taken.documents[texts[alone]]
            total_cells = Cells(alone, np.zeros(len(alone), np.int64), once * added[alone], once)
        if relatives is None or self._is_alone.all():
            return cells, total_cells
        of_families, total_of_families = relatives.sums.cells(hashes, texts, relatives.families, of_fields)
        return cells.joined(of_families), total_cells and total_cells.joined(total_of_families)

    def _ask(self, values: Array) -> Overlap:
        """Gives each row the value that the scoring kernel would, but with the idf of the table without the text."""
        words, weighting = self.words, self.table.weighting
        idf = weighting.query_idf(words.removal.after)
        query = values * words.is_known * (1 if idf is None else idf)
        unknown_idf = weighting.unknown_idf(self.table.counts.documents)

        def known_and_all(rows: Array, never_learned: Array) -> tuple[Array, Array]:
            known = words.by_text(query * rows)
            unknown = words.by_text(values * (rows & ~words.is_known)) + never_learned
            return known, known + unknown * unknown_idf

        familiarity = ratios(*known_and_all(self.is_word, self._unknown_word_values))
        known_phrases, all_phrases = known_and_all(~self.is_word, self._unknown_phrase_values)
        if weighting.query.length == "values":
            query = ratios(query, np.sqrt(words.by_text(query**2))[words.texts])
        words.ask(query, self.hashes)
        return Overlap(
            features=words.by_text(words.is_known * 1.0),
            total=words.by_text(query),
            length=np.sqrt(words.by_text(query**2)),
            familiarity=familiarity,
            known_phrases=np.where(all_phrases > 0, ratios(known_phrases, all_phrases), familiarity),
        )

    @property
    def seems_copied(self) -> Array:
        """(texts,) whether the model still has a near-copy, which was outside the sample or was learned earlier.

        A new text has more features that no other document has than features that just one has. A copy has far fewer.
        """
        others = self.words.removal.after.documents
        in_none = self.words.by_text((others == 0) * 1.0) + self._unknown_features
        seems_copied: Array = self.words.by_text((others == 1) * 1.0) - 2 * in_none > COPIED_FEATURES
        return seems_copied

    @property
    def is_lonely(self) -> Array:
        """(texts,) whether it took all documents of a label with it, so that it cannot come out right."""
        return np.asarray((self.copies >= np.maximum(self.table.counts.label_documents, 1)).any(axis=1))

    @property
    def fits_the_table(self) -> Array:
        """(texts,) whether the table had all that was taken out of it, as it has for a text that it learned."""
        removal = self.words.removal
        cells_met = self.words.by_text(row_sums(removal.change_starts, (removal.taken.documents != 0) * 1.0))
        cells_wanted = self.words.by_text(np.ones(len(removal.features))) * (self.copies > 0).sum(axis=1)
        overdrawn = self.words.by_text(row_sums(removal.change_starts, (removal.documents_left < 0) * 1.0))
        return np.asarray((cells_met == cells_wanted) & (overdrawn == 0))

    @property
    def has_new_features(self) -> Array:
        """(texts,) whether it has features that the table lacked even before it was taken out."""
        return np.asarray(self._unknown_features > 0)
