"""`howdah.convert` and `howdah.split`: a corpus written out again, whole or in two parts."""

import os
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import Array, starts_of
from howdah.corpus.batch import IN_USE, Batch, Corpus, Request
from howdah.corpus.labels import label_hashes
from howdah.corpus.reading import read
from howdah.corpus.spool import rereadable
from howdah.corpus.writing import CORPUS_SUFFIXES, checked_suffix, table_writer, with_others
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Bag, Texts
from howdah.output import PathLike


def convert(corpus: Corpus | PathLike, path: PathLike, *, keep_columns: bool = False, multi_label: bool = False) -> int:
    """Writes the labelled documents in the format that the name ends with. Returns their number."""
    corpus = corpus if isinstance(corpus, Corpus) else read(corpus)
    corpus.check_output(path)
    with table_writer(path, CORPUS_SUFFIXES) as writer:
        for batch in corpus.batches(Request(other_columns=keep_columns, row_ids=False, multi_label=multi_label)):
            writer.write(_table(batch))
        if not writer.rows:
            raise corpus.no_documents()
    return writer.rows


def split(
    corpus: Corpus | PathLike,
    train: PathLike,
    test: PathLike,
    *,
    test_share: float = 0.2,
    seed: int = 0,
    keep_columns: bool = False,
    multi_label: bool = False,
) -> tuple[int, int]:
    """Splits each label at random, with all copies of a text on one side. Returns the size of each part."""
    if not 0 < test_share < 1:
        raise HowdahError(f"--test-share must lie between 0 and 1, not {test_share:g}.")
    if os.path.realpath(train) == os.path.realpath(test):
        raise HowdahError("--train and --test name the same file.")
    corpus = corpus if isinstance(corpus, Corpus) else read(corpus)
    for path in (train, test):
        corpus.check_output(path)
        checked_suffix(path, CORPUS_SUFFIXES)
    request = Request(other_columns=keep_columns, row_ids=False, multi_label=multi_label)
    with rereadable(corpus) as corpus, ExitStack() as stack:
        keys = [(_fingerprints(batch), _label_hashes(batch)) for batch in corpus.batches(request)]
        if not keys:
            raise corpus.no_documents()
        fingerprints, labels = map(np.concatenate, zip(*keys, strict=True))
        in_test = _draw(fingerprints, labels, test_share, seed)
        if not in_test.any():
            raise HowdahError("No label has enough different texts to give one to the test set. Raise --test-share.")
        writers = [stack.enter_context(table_writer(path, CORPUS_SUFFIXES)) for path in (train, test)]
        for batch in corpus.batches(request):
            chosen, in_test = in_test[: len(batch)], in_test[len(batch) :]
            writers[0].write(_table(batch).filter(~chosen))
            writers[1].write(_table(batch).filter(chosen))
        for writer in writers:  # a full disk must show before either file takes its place
            writer.close()
            writer.file.flush()
    return writers[0].rows, writers[1].rows


def _table(batch: Batch) -> pa.Table:
    ids = {} if batch.ids is None else {"id": batch.ids}
    table = pa.table({**ids, "label": batch.labels, "text": batch.texts})
    if batch.others is None:
        return table
    wanted = [index for index, field in enumerate(batch.others.schema) if field.metadata != IN_USE]
    return with_others(table, batch.others.select(wanted))


def _fingerprints(batch: Batch) -> Array:
    return Bag("unicode", 1).identify(Texts.from_arrow(batch.texts))[0]


def _label_hashes(batch: Batch) -> Array:
    """A document with several labels is split by its first."""
    labels = pc.list_element(batch.labels, 0) if pa.types.is_list(batch.labels.type) else batch.labels
    return label_hashes(labels.to_pylist())


def _draw(fingerprints: Array, labels: Array, share: float, seed: int) -> Array:
    """Whether each document is for testing. Groups of copies are shuffled, and each label gives up its first few."""
    groups, group_of, sizes = np.unique(fingerprints, return_inverse=True, return_counts=True)
    strata = np.full(len(groups), np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(strata, group_of, labels)
    order = np.lexsort((np.random.PCG64(seed % 2**64).random_raw(len(groups)), strata))
    before, strata, sizes = starts_of(sizes[order]), strata[order], sizes[order]
    firsts, ends = (before[np.searchsorted(strata, strata, side)] for side in ("left", "right"))
    # A label's last group always stays for training.
    chosen = (before[:-1] - firsts + sizes / 2 <= share * (ends - firsts)) & (before[1:] < ends)
    in_test: Array = chosen[np.argsort(order)][group_of]
    return in_test
