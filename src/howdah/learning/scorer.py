"""The one linear scorer, whatever the algorithm and the weighting.

For a query with values q[j]:

    score[k] = biases[k] + label_scales[k] * sum over j of q[j] * weight[k,j]
    weight[k,j] = label_terms[tokens in j, k] + feature_terms[j] + cell_terms[k,j]

A cell term exists only where training saw the feature under the label, so nothing is labels x vocabulary.
"""

from dataclasses import dataclass

import numpy as np

from howdah.arrays import Array, take_runs
from howdah.kernels.sparse import group_sums, row_of_cells
from howdah.kernels.tokenize import Vocabulary
from howdah.learning.algorithms import ALGORITHMS
from howdah.learning.counts import orders
from howdah.learning.recipe import Recipe
from howdah.learning.weighted import Block, WeightedTable
from howdah.settings import Settings

NO_VALUES = np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Scorer:
    hashes: Array
    directory: Array
    query_idf: Array  # empty where the weighting has none
    row_starts: Array
    cell_labels: Array
    cell_terms: Array
    feature_terms: Array  # empty where all are 0
    label_terms: Array
    label_scales: Array
    biases: Array

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.hashes, self.directory, self.query_idf)

    def find(self, hashes: Array) -> Array:
        """The place of each feature, or -1."""
        places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        return np.where(self.hashes[places] == hashes, places, -1)

    def weights(self, features: Array, orders: Array, label: int) -> Array:
        """A label's weights for some features, with its scale. An unknown feature has only the label term."""
        weights, known = self.label_terms[orders, label], np.flatnonzero(features >= 0)
        starts, cells = take_runs(self.row_starts, features[known])
        own = self.cell_terms[cells].astype(np.float64) * (self.cell_labels[cells] == label)
        weights[known] += group_sums(row_of_cells(starts), own, len(known))
        if len(self.feature_terms):
            weights[known] += self.feature_terms[features[known]]
        scaled: Array = weights * self.label_scales[label]
        return scaled


def build_scorer(table: WeightedTable, settings: Settings, recipe: Recipe) -> Scorer:
    counts, weighting, parts = table.counts, table.weighting, recipe.parts
    algorithm, alpha = parts[0].algorithm, parts[0].alpha
    # A feature term moves all labels alike. It is kept only so that a named formula shows its own sums.
    has_feature_terms = settings.algorithm == "cbayes"

    def weigh(features: slice, block: Block) -> list[Array]:
        idf = weighting.query_idf(block.rows)
        order = block.rows.spread(orders(counts.hashes[features]))
        cell_terms = sum(
            np.take(part.shares, order, mode="clip") * ALGORITHMS[part.algorithm].cell_terms(block, part.alpha)
            for part in parts
        )
        feature_terms = ALGORITHMS[algorithm].feature_terms(block, alpha) if has_feature_terms else NO_VALUES
        return [
            np.asarray(terms, np.float32) for terms in (NO_VALUES if idf is None else idf, cell_terms, feature_terms)
        ]

    query_idf, cell_terms, feature_terms = map(np.concatenate, zip(*table.map_blocks(weigh), strict=True))
    label_terms = recipe.offsets[1:].copy()
    for part in parts:
        mass = weighting.smoothing_mass(part.alpha, table.features)
        label_terms += np.outer(
            part.shares, ALGORITHMS[part.algorithm].label_terms(table.label_totals, part.alpha, mass)
        )
    return Scorer(
        hashes=counts.hashes,
        directory=table.directory,
        query_idf=query_idf,
        row_starts=counts.row_starts,
        cell_labels=counts.cell_labels,
        cell_terms=cell_terms,
        feature_terms=feature_terms,
        label_terms=label_terms,
        label_scales=weighting.label_scales(algorithm, alpha, table),
        biases=weighting.biases(settings.algorithm, counts.label_documents) + recipe.offsets[0],
    )
