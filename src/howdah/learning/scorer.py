"""The one linear scorer, whatever the algorithm and the weighting.

For a query with values q[j]:

    score[k] = biases[k] + label_scales[k] * sum over j of q[j] * weight[k,j]
    weight[k,j] = label_terms[tokens in j, k] + feature_terms[j] + cell_terms[k,j]

A cell term exists only where training saw the feature under the label, so nothing is labels x vocabulary.
"""

from dataclasses import dataclass

import numpy as np

from howdah.arrays import Array
from howdah.kernels.tokenize import Vocabulary, directory_of
from howdah.learning.algorithms import ALGORITHMS
from howdah.learning.weighted import Block, WeightedTable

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


def build_scorer(table: WeightedTable, algorithm: str, alpha: float, ngrams: int) -> Scorer:
    counts, weighting, formula = table.counts, table.weighting, ALGORITHMS[algorithm]

    def weigh(_: slice, block: Block) -> list[Array]:
        idf = weighting.query_idf(block.rows)
        feature_terms = formula.feature_terms(block, alpha) if algorithm == "cbayes" else NO_VALUES
        parts = [NO_VALUES if idf is None else idf, formula.cell_terms(block, alpha), feature_terms]
        return [part.astype(np.float32) for part in parts]

    query_idf, cell_terms, feature_terms = map(np.concatenate, zip(*table.map_blocks(weigh), strict=True))
    label_terms = formula.label_terms(table.label_totals, alpha, weighting.smoothing_mass(alpha, table.features))
    return Scorer(
        hashes=counts.hashes,
        directory=directory_of(counts.hashes),
        query_idf=query_idf,
        row_starts=counts.row_starts,
        cell_labels=counts.cell_labels,
        cell_terms=cell_terms,
        feature_terms=feature_terms,
        label_terms=np.tile(label_terms, (ngrams, 1)),
        label_scales=weighting.label_scales(algorithm, alpha, table),
        biases=weighting.biases(algorithm, counts.label_documents),
    )
