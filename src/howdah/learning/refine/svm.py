"""A linear SVM that starts from the Bayes weights, on the cells that training saw.

As in Wang and Manning's NBSVM, a cell learns as fast as its Bayes log-count ratio is large.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, cut_runs, starts_of
from howdah.documents.batch import Batch
from howdah.kernels.descend import Descent
from howdah.kernels.texts import Texts
from howdah.learning.channels.sparse.weights import NO_VALUES
from howdah.learning.channels.words.scoring import WordWeights
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.features import token_counts
from howdah.learning.weigh.rows import Block
from howdah.learning.weigh.weighted import WeightedTable
from howdah.parallel import stop_if_unwanted
from howdah.settings import Settings


class Schedule(NamedTuple):
    passes: int
    rate: float
    phrase_rate: float  # beside that of words


class Loaded(NamedTuple):
    """The documents whose vectors the descent holds."""

    starts: Array
    label_starts: Array
    labels: Array


ONE_LABEL = Schedule(passes=5, rate=0.5, phrase_rate=1.0)
MULTI_LABEL = Schedule(passes=8, rate=0.2, phrase_rate=0.2)  # phrases would learn a rare label's few examples by heart
BIAS_RATE, FEATURE_RATE = 0.02, 30
HEAD_START = 0.1  # the share of the calibrated Bayes weights that the SVM starts from
FEWEST_PASSES, AMPLE_STEPS = 2, 1_000_000  # a large corpus needs fewer passes
FEATURES_AT_ONCE = 1 << 19  # so that Ctrl-C need not wait long
BYTES_AT_ONCE = 1 << 18  # of text, whose vectors then stay in cache


def train_svm(
    ranges: Callable[[], Iterable[Batch]],
    table: WeightedTable,
    settings: Settings,
    bayes: WordWeights,
    sharpness: float,
) -> WordWeights:
    """`ranges` gives the shuffled documents anew for each pass."""
    labels = len(table.counts.labels)
    start = HEAD_START * sharpness * bayes.label_scales.mean()
    svm = replace(
        bayes,
        cell_terms=bayes.cell_terms * np.float32(0 if settings.multi_label else start),
        # With several labels, a word must be able to speak against those that never had it.
        feature_terms=np.zeros(table.size, np.float32) if settings.multi_label else NO_VALUES,
        label_terms=np.zeros_like(bayes.label_terms),
        label_scales=np.ones(labels),
        biases=np.full(labels, -1.0),
    )
    most_passes, rate, phrase_rate = MULTI_LABEL if settings.multi_label else ONE_LABEL
    cells = svm.row_starts, svm.cell_labels, svm.cell_terms, _rates(table, bayes, phrase_rate)
    descent = Descent(*cells, svm.feature_terms, min(FEATURE_RATE / labels, 0.3), svm.biases, BIAS_RATE)
    bag = table.features.bag(table.weighting.query, bayes.vocabulary())
    codes = LabelCodes(table.counts.labels)
    passes = min(max(AMPLE_STEPS // table.counts.documents, FEWEST_PASSES), most_passes)
    steps = passes * table.counts.documents
    done = 0

    def load(batch: Batch) -> Loaded:
        descent.unload()
        sizes = []
        for some in cut_runs(starts_of(batch.sizes + 1), BYTES_AT_ONCE):
            stop_if_unwanted()
            starts, features, values, _, _ = bag.vectors(Texts.from_arrow(batch.texts[some]))
            descent.load(features, values)
            sizes.append(np.diff(starts))
        return Loaded(starts_of(np.concatenate(sizes)), *codes.encode(batch.labels))

    whole: list[Loaded] = []  # a corpus of one range need not be read again
    for _ in range(passes):
        for loaded in whole or map(load, ranges()):
            size = len(loaded.starts) - 1
            whole = [loaded] if size == table.counts.documents else []
            order = np.argsort(np.random.PCG64(done).random_raw(size))
            for some in cut_runs(starts_of(np.diff(loaded.starts)[order] + labels), FEATURES_AT_ONCE):
                stop_if_unwanted()
                rates = (rate * (1 - (done + edge) / steps) for edge in (some.start, some.stop))
                descent.run(*loaded, order[some], *rates)
            done += size
    return replace(svm, cell_terms=descent.cells())


def _rates(table: WeightedTable, bayes: WordWeights, phrase_rate: float) -> Array:
    totals = table.add_up(lambda block: block.rows.by_label(block.rows.documents))
    everything = totals.sum() if table.counts.total is None else table.counts.total.cell_documents.sum()

    def ratios(features: slice, block: Block) -> tuple[Array, float, float]:
        rows = block.rows
        own_totals = totals[block.rows.labels]
        own = (rows.documents + 1) / (own_totals + table.size)
        others = (rows.spread(rows.frequencies.documents) - rows.documents + 1) / (everything - own_totals + table.size)
        sizes = np.abs(np.log(own / others)) + 0.25
        sizes *= rows.spread(np.where(token_counts(bayes.hashes[features]) > 1, phrase_rate, 1))
        uses = rows.documents * (rows.spread(bayes.query_idf[features]) ** 2 if len(bayes.query_idf) else 1)
        return sizes.astype(np.float32), (sizes * uses).sum(), uses.sum()

    sizes, weighted, uses = zip(*table.map_blocks(ratios), strict=True)
    rates: Array = np.concatenate(sizes) * np.float32(sum(uses) / sum(weighted))  # 1 for the average word of a text
    return rates


def corrected(bayes: WordWeights, svm: WordWeights, share: float, offsets: Array) -> WordWeights:
    """Weights whose scores are Bayes', plus `share` of the SVM's, plus the offsets."""
    factors = (share / bayes.label_scales).astype(np.float32)
    return replace(
        bayes,
        cell_terms=bayes.cell_terms + factors[bayes.cell_labels] * svm.cell_terms,
        feature_terms=bayes.feature_terms + factors[0] * svm.feature_terms
        if len(svm.feature_terms)
        else bayes.feature_terms,
        biases=bayes.biases + share * svm.biases + offsets,
    )
