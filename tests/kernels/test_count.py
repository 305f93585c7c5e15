import random
from collections import Counter

import numpy as np
import pytest

import howdah
from howdah.kernels.bag import Bag
from howdah.kernels.count import Table
from howdah.kernels.texts import Texts
from howdah.model.model import state_of
from tests import reference
from tests.samples import WEIGHTINGS, file_bytes, random_corpus


def test_a_table_that_grows_many_times_holds_every_count():
    texts, labels = random_corpus(3000, labels=60, words=50_000)
    expected = Counter()
    for text, label in zip(texts, labels, strict=True):
        expected.update({(term, label): count for term, count in reference.bag(text, 3).items()})
    counts = state_of(
        howdah.train([text.replace(" ", " ,  ") for text in texts], labels, weighting="counts", ngrams=3)
    ).counts
    features = np.repeat(np.arange(len(counts.hashes)), np.diff(counts.row_starts))
    cells = zip(features, counts.cell_labels, counts.cell_sums, strict=True)
    assert {(counts.term(j), counts.labels[k]): total / 2**16 for j, k, total in cells} == expected


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_the_file_is_the_same_for_any_row_order_and_threads(weighting, monkeypatch):
    monkeypatch.setattr("howdah.documents.memory.BATCH_BYTES", 9700)
    rows = list(zip(*random_corpus(4000), strict=True))
    files = set()
    for threads in (1, 2, 9):
        random.Random(threads).shuffle(rows)
        files.add(file_bytes(howdah.train(*zip(*rows, strict=True), weighting=weighting, threads=threads)))
    assert len(files) == 1


def test_overflow_is_an_error():
    with pytest.raises(OverflowError):
        Table(2.0**62, 1).add(
            Bag(2, 1), Texts.from_strings(["a", "a"]), np.arange(3), np.zeros(2, np.uint32), np.ones(2)
        )


def test_a_small_table_counts_as_small_on_many_threads():
    table, texts = Table(2.0**30, 64), Texts.from_strings([" ".join(map(str, range(5000)))])
    table.add(Bag(2, 1), texts, np.arange(2), np.zeros(1, np.uint32), np.ones(1))
    assert 5000 * 32 < table.bytes < 2_000_000
