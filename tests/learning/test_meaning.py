import shutil

import numpy as np
import pytest
from pytest import approx

import howdah
from howdah.encoder.running import UNIT
from howdah.learning.sums.moments import Moments
from howdah.learning.weigh.gaussian import SHRINKAGES, Gaussian
from howdah.model.model import state_of
from howdah.sklearn import TextClassifier
from tests.samples import LABELS, TEXTS, TICKETS, rows_of

NAME = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def tickets():
    labels, texts = zip(*rows_of(TICKETS / "train.jsonl")[::5], strict=True)
    return list(texts), list(labels)


@pytest.fixture(scope="module")
def model(encoder, tickets):
    return howdah.train(*tickets, encoder=NAME)


def test_leaving_out_equals_retraining_with_the_size_and_the_variance_held_fixed():
    chance, labels, copies = np.random.default_rng(0), np.arange(12) % 3, 1 + np.arange(12) % 2
    vectors = chance.normal(size=(12, 5))
    vectors = np.rint(UNIT * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.int16)
    gaussian, x = Gaussian(Moments.of(vectors, labels, copies, 3)), vectors / UNIT
    scores, cosines = gaussian.left_out(vectors, np.eye(3)[labels] * copies[:, None])
    variance = x.repeat(copies, axis=0).var(axis=0).mean()
    for text in range(12):
        rest, own = (values.repeat(copies * (np.arange(12) != text), axis=0) for values in (x, labels))
        means = np.array([rest[own == label].mean(axis=0) for label in range(3)])
        scatter, away = (rest - means[own]).T @ (rest - means[own]), x[text] - means
        for place, shrinkage in enumerate(SHRINKAGES):
            inverse = np.linalg.inv((1 - shrinkage) * scatter / copies.sum() + shrinkage * variance * np.eye(5))
            assert scores[place, text] == approx(-np.diag(away @ inverse @ away.T) / 2)
        assert cosines[text] == approx((means @ x[text] / np.linalg.norm(means, axis=1)).max(), abs=1e-3)


def test_meaning_helps_with_few_examples(model, tickets):
    test = howdah.read(TICKETS / "test.jsonl")
    assert model.evaluate(test).accuracy > howdah.train(*tickets).evaluate(test).accuracy + 0.05
    assert model.predict(["", "?"]) == [None, None]
    assert model.predict_proba(["Who painted the ceiling of the Sistine Chapel"]).max() < 0.7


def test_a_text_with_no_known_word_gets_an_answer_that_explain_adds_up(encoder):
    told = howdah.train(TEXTS, LABELS, encoder=NAME).explain("delivery truck")
    assert (told.label, [term for term, _ in told.words]) == ("shipping", ["(meaning)"])
    assert told.constant + told.words[0][1] == approx(told.margin)


def moments(model):
    return [array.tolist() for array in vars(state_of(model).counts.meaning).values()]


def test_the_sums_are_exact(model, tickets):
    texts, labels = tickets
    assert howdah.train(texts[::-1], labels[::-1], encoder=NAME, threads=1).to_bytes() == model.to_bytes()
    assert moments(model.update(["Lost box!"], ["new"]).forget(["lost box"], ["new"])) == moments(model)
    halves = (howdah.train(texts[part], labels[part], encoder=NAME) for part in (slice(40), slice(40, None)))
    assert moments(howdah.merge(*halves)) == moments(model)
    joined = [labels[1] if label == labels[0] else label for label in labels]
    assert moments(model.relabel({labels[0]: labels[1]})) == moments(howdah.train(texts, joined, encoder=NAME))
    assert (model.predict_proba(texts[:1]) == model.predict_proba(texts)[:1]).all()


def test_it_is_dropped_where_it_does_not_help(encoder):
    chance = np.random.default_rng(0)
    labels = chance.integers(0, 4, 400).tolist()
    texts = [
        " ".join(chr(0x1A20 + x) + chr(0x1A20 + y) for x, y in [(label, 9), *chance.integers(10, 40, (3, 2))])
        for label in labels
    ]
    model = howdah.train(texts, labels, encoder=NAME)
    assert state_of(model).scorer.meaning is None
    assert model.update(texts[:1], labels[:1], repeats=True).predict(texts[:5]) == labels[:5]


def test_a_folder_is_not_recorded_and_other_weights_are_refused(encoder, cli):
    shutil.copytree(encoder, cli.folder / "mine", ignore=shutil.ignore_patterns("model.onnx"))
    cli("train", "base.jsonl", "-o", "m.howdah", "--encoder", cli.folder / "mine")
    assert str(cli.folder).encode() not in (cli.folder / "m.howdah").read_bytes()
    assert "--encoder FOLDER" in cli.error("predict", "m.howdah", "--text", "truck")
    assert "shipping" in cli("predict", "m.howdah", "--text", "delivery truck", "--encoder", "mine")
    (cli.folder / "mine/sentence_bert_config.json").write_text('{"max_seq_length": 9}')
    assert "other weights" in cli.error("predict", "m.howdah", "--text", "truck", "--encoder", "mine")


def test_what_it_goes_with(model, tickets):
    texts, labels = tickets
    assert TextClassifier(encoder=NAME).fit(texts, labels).predict(texts[:3]).tolist() == model.predict(texts[:3])
    assert howdah.audit([*texts, "my invoice is wrong, refund me"], [*labels, max(labels)], encoder=NAME).suspects
    for refused in (lambda: model.compact("9MB"), lambda: howdah.train(texts, labels, encoder=NAME, refine=True)):
        with pytest.raises(howdah.HowdahError, match="encoder"):
            refused()
