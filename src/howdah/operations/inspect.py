"""What a model has learned, for people to read."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.learning.weigh.rows import Block
from howdah.learning.weigh.weighted import WeightedTable

DumpRow = tuple[str, Label | None, str | None, float]


def strongest_terms(state: State, count: int = 10) -> dict[Label, list[str]]:
    """For each label, the terms that carry most of its weight beyond what the other labels give them."""
    if state.kind.is_compact:
        return {label: [] for label in state.labels}
    table = _table(state)
    totals = table.label_totals + 1
    everything = table.total + len(totals)
    others = everything - totals

    def candidates(features: slice, block: Block) -> tuple[Array, Array, Array]:
        labels = block.rows.labels
        smoothing = block.rows.spread(block.feature_totals / np.maximum(block.rows.frequencies.documents, 1)) + 1e-9
        own = (block.weights + smoothing * totals[labels] / everything) / totals[labels]
        elsewhere = (block.complements + smoothing * others[labels] / everything) / others[labels]
        return _best(labels, block.rows.row_of_cell + features.start, own * np.log(own / elsewhere), count)

    labels, features, strengths = map(np.concatenate, zip(*table.map_blocks(candidates), strict=True))
    labels, features, _ = _best(labels, features, strengths, count)
    terms: dict[Label, list[str]] = {label: [] for label in state.labels}
    for label, feature in zip(labels, features, strict=True):
        terms[state.counts.labels[label]].append(state.counts.term(feature))
    return terms


def _best(labels: Array, features: Array, strengths: Array, count: int) -> tuple[Array, Array, Array]:
    order = np.lexsort((-strengths, labels))
    rank = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    kept = order[(rank < count) & (strengths[order] >= 0)]
    return labels[kept], features[kept], strengths[kept]


def dump(state: State) -> Iterator[DumpRow]:
    """Every value of the model as (kind, label, term, value), by label and then by term."""
    table = _table(state)
    counts = state.counts
    blocks = table.map_blocks(
        lambda rows, block: (block.rows.row_of_cell + rows.start, block.weights, block.feature_totals)
    )
    features, weights, feature_totals = map(np.concatenate, zip(*blocks, strict=True))
    alphabetical = arrow.to_numpy(pc.sort_indices(counts.terms))
    for cell in np.lexsort((np.argsort(alphabetical)[features], counts.cell_labels)):
        yield ("weight", counts.labels[counts.cell_labels[cell]], counts.term(features[cell]), float(weights[cell]))
    for feature in alphabetical.tolist():
        yield "sigma_j", None, counts.term(feature), float(feature_totals[feature])
    for label, total in zip(counts.labels, table.label_totals.tolist(), strict=True):
        yield "sigma_k", label, None, total
    yield "total", None, None, table.total
    theta = table.weighting.theta(state.settings.formula, state.settings.alpha or 0, table)
    if theta is not None:
        for label, value in zip(counts.labels, theta.tolist(), strict=True):
            yield "theta", label, None, value


def _table(state: State) -> WeightedTable:
    state.require("inspect --dump")
    state.counts.check()
    return state.table()
