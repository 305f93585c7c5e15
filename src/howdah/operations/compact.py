"""`compact`: the most useful features of a model, with coarse weights, in a file of a given size."""

from dataclasses import replace

import numpy as np

from howdah.arrays import Array, starts_of, take_runs
from howdah.core.kinds import Kind, Operation
from howdah.core.state import State
from howdah.errors import HowdahError
from howdah.kernels.sparse import group_sums, row_of_cells, row_sums
from howdah.kernels.tokenize import directory_of
from howdah.learning.features import token_counts
from howdah.learning.score.experience import Experience
from howdah.learning.score.scorer import Scorer, hash_mask
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import Ledger
from howdah.operations.store import encode
from howdah.sizes import parse_size

LEVELS = 24  # on each side of zero
SPARE_HASH_BITS = 14  # so one unknown n-gram in 16,000 is taken for a known one
SMALLEST_CELL = 0.05  # as a share of the largest in its row
BYTES_PER_FEATURE = 3  # no fewer


def compact(state: State, size: int | str) -> State:
    limit = parse_size(size, "--size")
    state.kind.require(Operation.COMPACT)
    if state.features.encoder:
        raise HowdahError("A model with an encoder cannot be made compact. Train one without --encoder.")
    kind = Kind.COMPACT_IMPORTED if state.kind.is_imported else Kind.COMPACT
    state.counts.check()
    words, letters = state.scorer, state.scorer.letters
    usefulness = _usefulness(words, state.counts)
    if letters and (spelt := state.table().letters):
        usefulness = np.append(usefulness, _usefulness(letters, spelt.counts))
    # The most useful of each come first, so that neither scorer is left empty.
    for some in filter(len, np.split(usefulness, [len(words.hashes)])):
        some[some.argmax()] = np.inf
    ranking, fewest = np.argsort(-usefulness, kind="stable"), 2 if letters else 1
    counts, recipe = state.counts[0:0], replace(state.recipe, estimated_accuracy=None, experience=Experience())
    # What a left-out text meets of each word.
    word_masses = (_documents(state.counts) - 1) * (token_counts(state.scorer.hashes) == 1)
    word_masses *= state.scorer.query_idf if len(state.scorer.query_idf) else 1

    def attempt(features: int) -> tuple[State, int]:
        kept = np.sort(ranking[: max(features, fewest)])
        kept, runs = np.split(kept, [kept.searchsorted(len(words.hashes))])
        scorer = replace(_coarse(words, kept), letters=letters and _coarse(letters, runs - len(words.hashes)))
        share = word_masses[kept].sum() / (word_masses.sum() or 1)
        # With fewer words, every text is less familiar.
        unfamiliar = tuple(round(float(share) ** 2 * value, 4) for value in recipe.calibration.unfamiliar)
        own = replace(recipe, calibration=replace(recipe.calibration, unfamiliar=unfamiliar))
        small = State(kind, state.given, counts, own, scorer, Ledger(is_whole=False), columns=state.columns)
        return small, sum(map(len, encode(small)))

    best, smallest = attempt(1)
    if smallest > limit:
        raise HowdahError(f"The labels and settings alone take {smallest:,} bytes. Give a larger --size.")
    low, high = 1, min(len(ranking), limit // BYTES_PER_FEATURE)
    features = high
    while True:
        small, found = attempt(features)
        best, low, high = (small, features, high) if found <= limit else (best, low, features - 1)
        if high - low <= low // 100:
            return best
        features = (low + high + 1) // 2


def _usefulness(scorer: Scorer, counts: Counts) -> Array:
    """How much a feature should part the labels of a new text: how often it comes, times its weights' spread."""
    labels = len(counts.labels)
    rows, terms = row_of_cells(scorer.row_starts), scorer.cell_terms.astype(np.float64)
    sums, squares = (group_sums(rows, values, len(scorer.hashes)) for values in (terms, terms**2))
    spreads = np.sqrt(np.maximum(squares - sums**2 / labels, 0))
    if counts.bare_documents:  # then it also counts that a feature speaks against all labels
        spreads += np.abs(scorer.feature_terms + sums / labels)
    documents = _documents(counts)
    # What occurred once mostly never comes again, as Good and Turing found.
    usefulness: Array = (documents - 0.8) * spreads * (scorer.query_idf if len(scorer.query_idf) else 1)
    return usefulness


def _documents(counts: Counts) -> Array:
    once = counts.total or counts
    return row_sums(once.row_starts, np.maximum(once.cell_documents, 1.0))


def _coarse(scorer: Scorer, features: Array) -> Scorer:
    bits = min(len(features).bit_length() + SPARE_HASH_BITS, 56)
    hashes, firsts = np.unique(scorer.hashes[features] & np.uint64(hash_mask(bits)), return_index=True)
    features = features[firsts]
    starts, cells = take_runs(scorer.row_starts, features)
    rows, terms = row_of_cells(starts), _quantised(scorer.cell_terms[cells])
    kept = np.abs(terms) > SMALLEST_CELL * np.maximum.reduceat(np.append(np.abs(terms), 0), starts[:-1])[rows]
    return replace(
        scorer,
        hashes=hashes,
        hash_bits=np.array([bits], np.int64),
        directory=directory_of(hashes),
        row_starts=starts_of(np.bincount(rows[kept], minlength=len(features))),
        cell_labels=scorer.cell_labels[cells[kept]],
        cell_terms=terms[kept],
        query_idf=_quantised(scorer.query_idf[features]) if len(scorer.query_idf) else scorer.query_idf,
        feature_terms=_quantised(scorer.feature_terms[features]) if len(scorer.feature_terms) else scorer.feature_terms,
    )


def _quantised(values: Array) -> Array:
    """Steps are even in the square root, so they are finer among the many small values."""
    step = np.sqrt(np.abs(values).max(initial=0)) / LEVELS or 1
    coarse: Array = (np.sign(values) * (np.rint(np.sqrt(np.abs(values)) / step) * step) ** 2 + 0.0).astype(np.float32)
    return coarse
