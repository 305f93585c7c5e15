import os

import pytest

import howdah
from howdah.learning.count import spilling
from howdah.model.model import state_of
from tests.samples import WEIGHTINGS, multi_label_corpus, random_corpus


@pytest.fixture(autouse=True)
def small_steps(monkeypatch, tmp_path):
    monkeypatch.setattr("howdah.documents.memory.BATCH_BYTES", 30_000)
    monkeypatch.setattr("howdah.learning.count.spilling.ADDING_BYTES", 2000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


@pytest.mark.parametrize(
    "settings",
    [
        *({"weighting": name} for name in WEIGHTINGS),
        {"min_df": 2, "min_count": 4},
        {"multi_label": True},
        {"refine": True},
    ],
)
def test_a_table_on_disk_gives_the_same_model(settings):
    texts, labels = multi_label_corpus(3000) if "multi_label" in settings else random_corpus(3000)
    texts, labels = zip(*sorted(zip(texts, labels, strict=True), key=lambda row: row[1], reverse=True), strict=True)
    spilled = howdah.train(texts, labels, memory="1MB", **settings)
    assert state_of(spilled).counts.on_disk
    assert spilled.to_bytes() == howdah.train(texts, labels, **settings).to_bytes()


def test_a_failure_leaves_no_temporary_file(tmp_path):
    texts, labels = random_corpus(3000)
    with pytest.raises(howdah.HowdahError, match="more texts"):
        howdah.train(texts, labels[:-1], memory="1MB")
    assert os.listdir(tmp_path) == []


def test_the_default_is_half_of_a_containers_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(spilling, "available_memory", lambda: 8_000_000)
    assert spilling.memory_bound(None) == 4_000_000
    assert spilling.memory_bound("1.5 GiB") == (3 << 29) - spilling.OVERHEAD
    with pytest.raises(howdah.HowdahError, match="too little"):
        spilling.memory_bound("512")
