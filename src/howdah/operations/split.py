"""`howdah.split`: a corpus written out again as a training set and a test set."""

import os
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of
from howdah.corpus.read import read
from howdah.corpus.writers.tables import CORPUS_SUFFIXES, Writing, checked_suffix, table_writer
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request
from howdah.documents.labels import label_hashes
from howdah.documents.spool import rereadable
from howdah.errors import HowdahError
from howdah.learning.count.listing import label_sets_of
from howdah.learning.features import Features
from howdah.learning.holdout.families import Kinship
from howdah.operations.convert import corpus_table
from howdah.output import PathLike
from howdah.parallel import thread_count


def split(
    corpus: Corpus | PathLike,
    train: PathLike,
    test: PathLike,
    *,
    test_share: float = 0.2,
    seed: int = 0,
    keep_columns: bool = False,
    exact_cells: bool = False,
    multi_label: bool = False,
) -> tuple[int, int]:
    """Splits each label at random, with copies and near-copies on one side. Returns the size of each part.

    Args:
        corpus: A path, or what `howdah.read` gave.
        train, test: The files to write, as for `convert`.
        test_share: The share of each label that is for testing.
        seed: Another seed gives another split.
        keep_columns, exact_cells, multi_label: As for `convert`.
    """
    if not 0 < test_share < 1:
        raise HowdahError(f"--test-share must lie between 0 and 1, not {test_share:g}.")
    if os.path.realpath(train) == os.path.realpath(test):
        raise HowdahError("--train and --test name the same file.")
    corpus = corpus if isinstance(corpus, Corpus) else read(corpus)
    for path in (train, test):
        corpus.check_output(path)
        checked_suffix(path, CORPUS_SUFFIXES)
    request = Request(other_columns=keep_columns, row_ids=False, multi_label=multi_label)
    with rereadable(corpus) as again, ExitStack() as stack:
        labels = []

        def texts() -> Iterator[pa.Array]:
            for batch in again.batches(request):
                labels.append(_label_hashes(batch))
                yield batch.texts

        _, families, text_of = Kinship.of(Features(), texts(), thread_count(None))
        if not labels:
            raise corpus.no_documents()
        in_test = _draw(families[text_of], np.concatenate(labels), test_share, seed)
        if not in_test.any():
            raise HowdahError("No label has enough different texts to give one to the test set. Raise --test-share.")
        writers = [
            stack.enter_context(table_writer(path, Writing(keep_columns, exact_cells), CORPUS_SUFFIXES))
            for path in (train, test)
        ]
        for batch in again.batches(request):
            chosen, in_test = in_test[: len(batch)], in_test[len(batch) :]
            writers[0].write(corpus_table(batch).filter(~chosen))
            writers[1].write(corpus_table(batch).filter(chosen))
        for writer in writers:  # a full disk must show before either file takes its place
            writer.finish()
    corpus.tally += writers[0].tally + writers[1].tally
    return writers[0].rows, writers[1].rows


def _label_hashes(batch: Batch) -> Array:
    """A document with several labels is split by its first."""
    label_sets, places = label_sets_of(batch.labels)
    hashes: Array = label_hashes([labels[0] if labels else None for labels in label_sets])[places]
    return hashes


def _draw(families: Array, labels: Array, share: float, seed: int) -> Array:
    """Whether each document is for testing. All three arrays are (documents,).

    Families of near-copies are lined up by label, and at random within a label. A family is for
    testing if its middle lies in the first `share` of its label's documents.
    """
    _, family_of, sizes = np.unique(families, return_inverse=True, return_counts=True)
    strata = np.full(len(sizes), np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(strata, family_of, labels)  # a family with several labels goes by one of them
    order = np.lexsort((np.random.PCG64(seed % 2**64).random_raw(len(sizes)), strata))
    strata, sizes = strata[order], sizes[order]

    # These are positions in that line, counted in documents.
    edges = starts_of(sizes)
    starts = edges[:-1]
    ends = edges[1:]
    label_starts = edges[np.searchsorted(strata, strata, "left")]
    label_ends = edges[np.searchsorted(strata, strata, "right")]

    is_early = starts - label_starts + sizes / 2 <= share * (label_ends - label_starts)
    is_last = ends == label_ends  # which always stays for training
    in_test: Array = (is_early & ~is_last)[np.argsort(order)][family_of]
    return in_test
