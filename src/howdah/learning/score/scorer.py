"""The one linear scorer, whatever the algorithm and the weighting.

For a query with values q[j]:

    score[k] = biases[k] + label_scales[k] * sum over j of q[j] * weight[k,j]
    weight[k,j] = label_terms[group of j, k] + feature_terms[j] + cell_terms[k,j]

A cell term exists only where training saw the feature under the label, so nothing is labels x vocabulary.

The query of letters has a term for each run in each distinct word: ln(1 + the word's count) times the run's idf, at L2
length 1. A word of which no run of four is known is left out.
"""

from dataclasses import dataclass, replace

import numpy as np

from howdah.arrays import Array, take_runs
from howdah.errors import HowdahError
from howdah.kernels.sparse import group_sums, row_of_cells
from howdah.kernels.tokenize import Vocabulary
from howdah.learning.score.recipe import Recipe
from howdah.learning.sums import disk
from howdah.learning.weigh.algorithms import ALGORITHMS
from howdah.learning.weigh.gaussian import Linear
from howdah.learning.weigh.rows import Block
from howdah.learning.weigh.weighted import WeightedTable
from howdah.limits import MAX_NGRAMS
from howdah.settings import Settings

NO_VALUES = np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Scorer:
    hashes: Array
    hash_bits: Array  # one number: how many of the top bits are kept
    directory: Array
    query_idf: Array  # empty where the weighting has none
    row_starts: Array
    cell_labels: Array
    cell_terms: Array
    feature_terms: Array  # empty where all are 0
    label_terms: Array
    label_scales: Array
    biases: Array
    letters: "Scorer | None" = None  # its scores are added, for a query of its own
    meaning: Linear | None = None  # and so are these, for the text's vector

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.hashes, self.directory, self.query_idf, hash_mask(self.hash_bits[0]))

    def find(self, hashes: Array) -> Array:
        """The place of each feature, or -1."""
        hashes = hashes & np.uint64(hash_mask(self.hash_bits[0]))
        places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        return np.where(self.hashes[places] == hashes, places, -1)

    def weights(self, features: Array, groups: Array, label: int) -> Array:
        """A label's weights for some features, with its scale. An unknown feature has only the label term."""
        weights, known = self.label_terms[groups, label], np.flatnonzero(features >= 0)
        firsts, ends = self.row_starts[features[known]], self.row_starts[features[known] + 1]
        if not (
            (firsts >= 0) & (firsts <= ends) & (ends <= len(self.cell_terms)) & (ends - firsts <= len(self.biases))
        ).all():
            raise HowdahError("The model is damaged: its weights do not fit together. Restore it, or train again.")
        starts, cells = take_runs(self.row_starts, features[known])
        own = self.cell_terms[cells].astype(np.float64) * (self.cell_labels[cells] == label)
        weights[known] += group_sums(row_of_cells(starts), own, len(known))
        if len(self.feature_terms):
            weights[known] += self.feature_terms[features[known]]
        scaled: Array = weights * self.label_scales[label]
        return scaled


def hash_mask(bits: int) -> int:
    """The top `bits`, and the low ones that hold the number of tokens."""
    return (1 << 64) - (1 << 64 - min(max(int(bits), 1), 64)) | MAX_NGRAMS - 1


def build_scorer(table: WeightedTable, settings: Settings, recipe: Recipe) -> Scorer:
    def of_groups(own: WeightedTable, groups: slice) -> Scorer:
        parts = tuple(replace(part, shares=part.shares[groups]) for part in recipe.parts)
        offsets = np.vstack([recipe.offsets[0] * (own is table), recipe.offsets[1:][groups]])
        return _build(own, settings, replace(recipe, parts=parts, offsets=offsets))

    words = of_groups(table, slice(table.features.groups))
    if recipe.meaning and table.gaussian:
        words = replace(words, meaning=table.gaussian.blended(recipe.meaning))
    if not (recipe.has_letters and table.letters):
        return words
    return replace(words, letters=of_groups(table.letters, slice(table.features.groups, None)))


def _build(table: WeightedTable, settings: Settings, recipe: Recipe) -> Scorer:
    counts, weighting, parts = table.counts, table.weighting, recipe.parts
    algorithm, alpha = parts[0].algorithm, parts[0].alpha
    # A feature term moves all labels alike, so it matters only against the rest, or to show a formula's own sums.
    formula_name = recipe.formula(settings)
    has_feature_terms = formula_name in ("cbayes", "one-vs-rest")

    def weigh(features: slice, block: Block) -> list[Array]:
        idf, groups = weighting.query_idf(block.rows), counts.features.groups_of(counts.hashes[features])
        cell_terms, feature_terms = np.zeros(len(block.weights)), np.zeros(len(groups))
        for part in parts:
            formula, shares = ALGORITHMS[part.algorithm], np.take(part.shares, groups, mode="clip")
            cell_terms += block.rows.spread(shares) * formula.cell_terms(block, part.alpha)
            if has_feature_terms:
                feature_terms += shares * formula.feature_terms(block, part.alpha)
        arrays = NO_VALUES if idf is None else idf, cell_terms, feature_terms if has_feature_terms else NO_VALUES
        return [array.astype(np.float32) for array in arrays]

    query_idf, cell_terms, feature_terms = disk.joined(table.map_blocks(weigh), counts.on_disk)
    label_terms = recipe.offsets[1:].copy()
    for part in parts:
        mass = weighting.smoothing_mass(part.alpha, table.size)
        label_terms += np.outer(
            part.shares, ALGORITHMS[part.algorithm].label_terms(table.label_totals, table.total, part.alpha, mass)
        )
    return Scorer(
        hashes=counts.hashes,
        hash_bits=np.array([64], np.int64),
        directory=table.directory,
        query_idf=query_idf,
        row_starts=counts.row_starts,
        cell_labels=counts.cell_labels,
        cell_terms=cell_terms,
        feature_terms=feature_terms,
        label_terms=label_terms,
        label_scales=weighting.label_scales(algorithm, alpha, table),
        biases=weighting.biases(formula_name, counts.label_documents) + recipe.offsets[0],
    )
