import pickle
import random

import pytest
from pytest import approx

import howdah
from howdah import HowdahError
from tests.samples import LABELS, TEXTS, WEIGHTINGS


def echoing_corpus(documents, seed=0):
    """A weak clue comes as twenty words at once, which Bayes counts twenty times."""
    chance, rows = random.Random(seed), []
    for number in range(documents):
        label = chance.randrange(3)
        strong, weak = (label if chance.random() < odds else chance.randrange(3) for odds in (0.9, 0.6))
        rows.append((f"key{strong} " + " ".join(f"echo{weak}x{i}" for i in range(20)) + f" n{seed}x{number}", label))
    return tuple(map(list, zip(*rows, strict=True)))


@pytest.fixture(scope="module")
def refined():
    return howdah.train(*echoing_corpus(1000), refine=True)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_it_corrects_what_bayes_gets_wrong_and_stays_calibrated(weighting):
    test, model = echoing_corpus(1000, seed=1), howdah.train(*echoing_corpus(1000), weighting=weighting, refine=True)
    result = model.evaluate(*test)
    assert result.accuracy > model.without_refinement().evaluate(*test).accuracy + 0.1
    assert result.calibration_error < 0.05
    assert model.estimated_accuracy == approx(result.accuracy, abs=0.04)
    explanation = model.explain(test[0][0])
    assert explanation.constant + sum(weight for _, weight in explanation.words) == approx(explanation.margin)


def test_the_file_is_the_same_in_any_order_and_from_disk(monkeypatch):
    monkeypatch.setattr("howdah.learning.refine.shuffling.RUN_BYTES", 9000)
    monkeypatch.setattr("howdah.documents.memory.BATCH_BYTES", 3000)
    texts, labels = echoing_corpus(1000)
    model = howdah.train(iter(texts), iter(labels), refine=True, threads=1)
    assert model.settings.refine
    assert model.to_bytes() == howdah.train(texts[::-1], labels[::-1], refine=True, threads=3).to_bytes()


def test_the_file_is_the_same_however_many_vectors_are_made_at_once(monkeypatch, refined):
    monkeypatch.setattr("howdah.learning.refine.svm.BYTES_AT_ONCE", 500)
    assert howdah.train(*echoing_corpus(1000), refine=True).to_bytes() == refined.to_bytes()


def test_most_ranges_may_be_empty(monkeypatch):
    monkeypatch.setattr("howdah.learning.refine.shuffling.RUN_BYTES", 2000)
    texts, labels = echoing_corpus(6)
    assert howdah.train(texts * 20, labels * 20, refine=True).predict(texts) == labels


def test_most_words_may_be_in_documents_without_a_label():
    texts, labels = echoing_corpus(300)
    bare = [" ".join(f"other{row}x{word}" for word in range(300)) for row in range(100)]
    label_sets = [[label, 3] for label in labels] + [[]] * len(bare)
    model = howdah.train(texts + bare, label_sets, multi_label=True, refine=True)
    assert [3 in found for found in model.predict([texts[0], bare[0]])] == [True, False]


def test_it_is_left_out_where_it_shows_no_gain(base_model):
    assert howdah.train(TEXTS, LABELS, refine=True).to_bytes() == base_model.to_bytes()
    easy = [f"word{i % 2} n{i}" for i in range(500)], [0, 1] * 250
    assert not howdah.train(*easy, refine=True).settings.refine


def test_a_correction_never_goes_stale(refined):
    for step in (lambda m: m.update(["a"], [0]), lambda m: m.forget(["a"], [0]), lambda m: howdah.merge(m, m)):
        with pytest.raises(HowdahError, match="--drop-refinement"):
            step(refined)
    plain = pickle.loads(pickle.dumps(refined)).without_refinement()
    assert plain.to_bytes() == howdah.train(*echoing_corpus(1000)).to_bytes()


def test_the_commands(cli, refined):
    refined.save(cli.folder / "refined")
    (merged,) = cli.json("merge", "refined", "refined", "-o", "m", "--drop-refinement")
    assert (merged["documents"], merged["settings"]["refine"]) == (2000, False)
    assert "did not show" in cli.run("train", "base.jsonl", "-o", "m", "--refine").stderr
    assert "does not run on Spark" in cli.error("train", "base.jsonl", "-o", "m", "--refine", "--spark", "local")


def test_an_error_while_refining_is_not_taken_for_no_gain(monkeypatch):
    def full_disk(*_):
        raise HowdahError("Cannot write a temporary file")

    monkeypatch.setattr("howdah.operations.folds.count", full_disk)
    with pytest.raises(HowdahError, match="temporary file"):
        howdah.train(*echoing_corpus(200), refine=True)
