"""The weights of the fields' tokens, and scoring with them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from howdah.arrays import Array, take_runs
from howdah.documents.with_fields import MARK
from howdah.kernels.field_tokens import add_rows, text_sizes
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.texts import Texts
from howdah.kernels.vocabulary import Vocabulary, directory_of
from howdah.learning.channels.channel import Reading, Scoring, Signs, Weights
from howdah.learning.features import Features
from howdah.learning.field_tokens import FIELD_TOKENS, tokens_of_fields
from howdah.learning.overlap import Overlap

VIEWS_A_FIELD = 4  # at most. A token's *group* is its field's number times this, plus its view's place in the kind.


class Query(NamedTuple):
    """The known tokens of some documents. Each field is (tokens,)."""

    texts: Array
    rows: Array  # of the table

    @classmethod
    def of(cls, features: Features, documents: Texts, vocabulary: Vocabulary) -> "Query":
        starts, rows, *_ = FIELD_TOKENS.bag(vocabulary=vocabulary).vectors(tokens_of_fields(documents, features))
        return cls(row_of_cells(starts), rows)

    def values(self, groups: Array) -> Array:
        """A document's tokens in one group say much the same, so they have L2 length 1 together."""
        keys = self.texts * (groups.max(initial=0) + 1) + groups
        return np.asarray(1 / np.sqrt(np.bincount(keys)[keys]))


@dataclass(frozen=True, eq=False)
class FieldWeights(Weights):
    """A token adds its feature term to every label's score, and a cell term to that of each label that had it."""

    feature_hashes: Array  # rising
    groups: Array
    feature_terms: Array
    row_starts: Array
    cell_labels: Array
    cell_terms: Array

    def scoring(self, reading: Reading, earlier: Scoring | None) -> "FieldScoring":
        assert earlier
        return FieldScoring(self, reading.features, earlier)

    def relabelled(self, places: Array) -> Self:
        return replace(self, cell_labels=places[self.cell_labels].astype(np.uint32))

    def take(self, rows: Array) -> Self:
        row_starts, cells = take_runs(self.row_starts, rows)
        by_row = {name: getattr(self, name)[rows] for name in ("feature_hashes", "groups", "feature_terms")}
        return replace(
            self,
            **by_row,
            row_starts=row_starts,
            cell_labels=self.cell_labels[cells],
            cell_terms=self.cell_terms[cells],
        )

    def arrays(self) -> dict[str, Array]:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        own = cls(**arrays)
        starts = arrays["row_starts"]
        if not (
            len(own.feature_hashes) == len(own.groups) == len(own.feature_terms) == len(starts) - 1
            and starts[0] == 0
            and (starts[1:] >= starts[:-1]).all()
            and starts[-1] == len(own.cell_labels) == len(own.cell_terms)
        ):
            raise ValueError("the weights of its fields do not fit together")
        return own


@dataclass(frozen=True, eq=False)
class FieldScoring(Scoring):
    weights: FieldWeights
    features: Features
    earlier: Scoring

    def score(self, texts: Texts) -> tuple[Array, Overlap]:
        scores, overlap = self.earlier.score(texts)
        if self._labels > scores.shape[1]:
            raise ValueError("its fields have a label that it lacks")
        query = Query.of(self.features, texts, self._vocabulary)
        self._add(scores, query.texts, query)
        return scores, with_fields(overlap, texts, query.texts)

    def explain(self, text: Texts, signs: Signs) -> dict[str, float]:
        """A field is named by the mark and its number."""
        query = Query.of(self.features, text, self._vocabulary)
        fields = len(self.features.fields)
        scores = np.zeros((fields, max(self._labels, max(signs) + 1)))
        self._add(scores, np.minimum(self.weights.groups[query.rows] // VIEWS_A_FIELD, fields - 1), query)
        added = (scores[:, list(signs)] @ list(signs.values())).tolist()
        return self.earlier.explain(text, signs) | {f"{MARK}{field}": weight for field, weight in enumerate(added)}

    def _add(self, scores: Array, owners: Array, query: Query) -> None:
        own = self.weights
        owners = owners.astype(np.int64)
        values = query.values(own.groups[query.rows].astype(np.int64))
        add_rows(scores, owners, query.rows, values, own.row_starts, own.cell_labels, own.cell_terms)
        scores += np.bincount(owners, values * own.feature_terms[query.rows], len(scores))[:, None]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.weights.feature_hashes)

    @cached_property
    def _labels(self) -> int:
        return int(self.weights.cell_labels.max(initial=0)) + 1


def vocabulary_of(hashes: Array) -> Vocabulary:
    return Vocabulary(hashes, directory_of(hashes), np.empty(0, np.float32))


def with_fields(overlap: Overlap, documents: Texts, owners: Array) -> Overlap:
    """A document with a known token gets an answer. One that has no text is no less familiar for that."""
    is_known = np.bincount(owners, minlength=documents.size) > 0
    return overlap._replace(
        features=overlap.features + is_known,
        total=np.maximum(overlap.total, is_known),
        length=np.where(is_known & ~overlap.known, 1.0, overlap.length),
        familiarity=np.where(is_known & (text_sizes(documents)[0] == 0), 1.0, overlap.familiarity),
    )
