"""The weights of a sparse channel, whatever the algorithm and the weighting.

For a query with values q[j]:

    score[k] = biases[k] + label_scales[k] * sum over j of q[j] * weight[k,j]
    weight[k,j] = label_terms[group of j, k] + feature_terms[j] + cell_terms[k,j]

A cell term exists only where training saw the feature under the label, so nothing is labels x vocabulary.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from howdah.arrays import Array, find_sorted, take_runs
from howdah.errors import HowdahError
from howdah.kernels.sparse import group_sums, row_of_cells
from howdah.kernels.vocabulary import Vocabulary, directory_of
from howdah.learning.channels.channel import Weights
from howdah.learning.sums import disk
from howdah.learning.weigh import algorithms
from howdah.learning.weigh.algorithms import Formula
from howdah.learning.weigh.rows import Block
from howdah.learning.weigh.weighted import WeightedTable
from howdah.limits import MAX_NGRAMS

NO_VALUES = np.empty(0, np.float32)
WHOLE_HASHES = np.array([64], np.int64)


@dataclass(frozen=True, eq=False)
class SparseWeights(Weights):
    hashes: Array  # (features,) rising
    hash_bits: Array  # one number: how many of the top bits are kept
    directory: Array
    query_idf: Array  # (features,), or empty where the weighting has none
    row_starts: Array  # (features + 1,)
    cell_labels: Array  # (cells,)
    cell_terms: Array  # (cells,)
    feature_terms: Array  # (features,), or empty where all are 0
    label_terms: Array  # (groups, labels)
    label_scales: Array  # (labels,)
    biases: Array  # (labels,)

    def arrays(self) -> dict[str, Array]:
        return vars(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        if "directory" in arrays:
            return cls(**{"hash_bits": WHOLE_HASHES, **arrays})
        return cls(**arrays, directory=directory_of(arrays["hashes"]))

    def relabelled(self, places: Array) -> Self:
        self.check_all_rows()
        cell_labels = places.take(self.cell_labels, mode="clip")
        cells = np.argsort(row_of_cells(self.row_starts) * len(places) + cell_labels, kind="stable")
        labels = np.argsort(places)
        return replace(
            self,
            cell_labels=cell_labels[cells].astype(np.uint32),
            cell_terms=self.cell_terms[cells],
            label_terms=np.ascontiguousarray(self.label_terms[:, labels]),
            label_scales=self.label_scales[labels],
            biases=self.biases[labels],
        )

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.hashes, self.directory, self.query_idf, hash_mask(self.hash_bits[0]))

    def find(self, hashes: Array) -> Array:
        """The place of each feature, or -1."""
        places, is_found = find_sorted(self.hashes, hashes & np.uint64(hash_mask(self.hash_bits[0])))
        return np.where(is_found, places, -1)

    def of_label(self, features: Array, groups: Array, label: int) -> Array:
        """A label's weights for some features, with its scale. An unknown feature has only the label term."""
        weights = self.label_terms[groups, label]
        known = np.flatnonzero(features >= 0)
        self.check_rows(features[known])
        starts, cells = take_runs(self.row_starts, features[known])
        own = self.cell_terms[cells].astype(np.float64) * (self.cell_labels[cells] == label)
        weights[known] += group_sums(row_of_cells(starts), own, len(known))
        if len(self.feature_terms):
            weights[known] += self.feature_terms[features[known]]
        scaled: Array = weights * self.label_scales[label]
        return scaled

    def check_all_rows(self) -> None:
        self.check_rows(np.arange(len(self.hashes)))

    def check_rows(self, features: Array) -> None:
        """The scoring kernel trusts no index from a file. NumPy's code calls this first."""
        firsts = self.row_starts[features]
        ends = self.row_starts[features + 1]
        are_inside = (firsts >= 0) & (firsts <= ends) & (ends <= len(self.cell_terms))
        if not (are_inside & (ends - firsts <= len(self.biases))).all():
            raise HowdahError("The model is damaged: its weights do not fit together. Restore it, or train again.")


def hash_mask(bits: int) -> int:
    """The top `bits`, and the low ones that hold the number of tokens."""
    return (1 << 64) - (1 << 64 - min(max(int(bits), 1), 64)) | MAX_NGRAMS - 1


def weigh(
    table: WeightedTable, coefficients: Mapping[Formula, Sequence[float]], has_feature_terms: bool
) -> dict[str, Array]:
    """The arrays for a sum of formulas, each with a coefficient for each group. The scales are 1, and the biases 0.

    A feature term moves all labels alike, so it matters only against the rest, or to show a formula's own sums.
    """
    counts, weighting = table.counts, table.weighting

    def weigh_block(features: slice, block: Block) -> list[Array]:
        groups = counts.features.groups_of(counts.hashes[features])
        feature_terms = np.zeros(len(groups) * has_feature_terms)
        for formula, by_group in coefficients.items() if has_feature_terms else ():
            feature_terms += np.take(by_group, groups, mode="clip") * formula.feature_terms(block)
        idf = weighting.query_idf(block.rows.frequencies)
        arrays = NO_VALUES if idf is None else idf, algorithms.cell_terms(block, coefficients, groups), feature_terms
        return [array.astype(np.float32) for array in arrays]

    query_idf, cell_terms, feature_terms = disk.joined(table.map_blocks(weigh_block), counts.on_disk)
    label_terms = np.zeros((counts.features.groups, len(counts.labels)))
    for formula, by_group in coefficients.items():
        mass = weighting.smoothing_mass(formula.alpha, table.size)
        by_label = formula.label_terms(table.label_totals, table.total, mass)
        label_terms += np.outer(by_group, by_label)
    return {
        "hashes": counts.hashes,
        "hash_bits": WHOLE_HASHES,
        "directory": table.directory,
        "query_idf": query_idf,
        "row_starts": counts.row_starts,
        "cell_labels": counts.cell_labels,
        "cell_terms": cell_terms,
        "feature_terms": feature_terms,
        "label_terms": label_terms,
        "label_scales": np.ones(len(counts.labels)),
        "biases": np.zeros(len(counts.labels)),
    }
