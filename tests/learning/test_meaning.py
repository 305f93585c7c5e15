import shutil

import numpy as np
import pytest
from pytest import approx

import howdah
from howdah.encoder.running import UNIT
from howdah.learning.channels.embedding.gaussian import SHRINKAGES, Gaussian, moments_of
from howdah.model.file import from_bytes
from howdah.model.model import state_of
from howdah.sklearn import TextClassifier
from tests import samples
from tests.operations.test_refine import echoing_corpus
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
    gaussian, x = Gaussian(moments_of(vectors, np.arange(13), labels, copies), multi_label=False), vectors / UNIT
    scores, cosines = gaussian.left_out(vectors, np.eye(3)[labels] * copies[:, None], copies)
    variance = x.repeat(copies, axis=0).var(axis=0).mean()
    for text in range(12):
        rest, own = (values.repeat(copies * (np.arange(12) != text), axis=0) for values in (x, labels))
        means = np.array([rest[own == label].mean(axis=0) for label in range(3)])
        scatter, away = (rest - means[own]).T @ (rest - means[own]), x[text] - means
        for place, shrinkage in enumerate(SHRINKAGES):
            inverse = np.linalg.inv((1 - shrinkage) * scatter / copies.sum() + shrinkage * variance * np.eye(5))
            assert scores[text, place] == approx(-np.diag(away @ inverse @ away.T) / 2)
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
    return {key: array.tolist() for key, array in state_of(model).counts.dense.items()}


def test_the_sums_are_exact(model, tickets):
    texts, labels = tickets
    assert howdah.train(texts[::-1], labels[::-1], encoder=NAME, threads=1).to_bytes() == model.to_bytes()
    assert moments(model.update(["Lost box!"], ["new"]).forget([" Lost  box!"], ["new"])) == moments(model)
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
    assert state_of(model).encoder is None
    assert model.update(texts[:1], labels[:1], repeats=True).predict(texts[:5]) == labels[:5]


def test_a_folder_is_not_recorded_and_other_weights_are_refused(encoder, cli):
    shutil.copytree(encoder, cli.folder / "mine", ignore=shutil.ignore_patterns("model.onnx"))
    cli("train", "base.jsonl", "-o", "m.howdah", "--encoder", cli.folder / "mine")
    assert str(cli.folder).encode() not in (cli.folder / "m.howdah").read_bytes()
    assert "--encoder FOLDER" in cli.error("predict", "m.howdah", "--text", "truck")
    assert "shipping" in cli("predict", "m.howdah", "--text", "delivery truck", "--encoder", "mine")
    tokenizer = cli.folder / "mine/tokenizer.json"
    tokenizer.write_text(tokenizer.read_text().replace('"truck"', '"lorry truck"'))
    assert "other weights" in cli.error("predict", "m.howdah", "--text", "truck", "--encoder", "mine")


def test_what_it_goes_with(model, tickets):
    texts, labels = tickets
    assert TextClassifier(encoder=NAME).fit(texts, labels).predict(texts[:3]).tolist() == model.predict(texts[:3])
    assert howdah.audit([*texts, "my invoice is wrong, refund me"], [*labels, max(labels)], encoder=NAME).suspects


def test_the_encoder_reads_the_text_as_it_was_written(model):
    plain, asked, spaced = model.scores(["you refund me", "You refund me?", " you  refund\nme"])
    assert np.array_equal(plain, spaced)
    assert not np.allclose(plain, asked)


def test_leaving_out_of_several_labels_equals_retraining():
    chance, copies = np.random.default_rng(0), 1 + np.arange(12) % 2
    has_label = chance.random((12, 3)) < 0.5
    vectors = np.rint(UNIT * chance.dirichlet(np.ones(5), 12) ** 0.5).astype(np.int16)
    starts = np.append(0, has_label.sum(axis=1).cumsum())
    gaussian, x = Gaussian(moments_of(vectors, starts, np.nonzero(has_label)[1], copies), True), vectors / UNIT
    scores, _ = gaussian.left_out(vectors, has_label * copies[:, None], copies)
    variance = x.repeat(copies, axis=0).var(axis=0).mean()
    for text in range(12):
        rest, own = (values.repeat(copies * (np.arange(12) != text), axis=0) for values in (x, has_label))
        scatter = np.cov(rest.T, bias=True) * len(rest)
        inverse = np.linalg.inv(0.5 * scatter / copies.sum() + 0.5 * variance * np.eye(5))
        for label in range(3):
            near, far = (x[text] - rest[own[:, label] == side].mean(axis=0) for side in (True, False))
            assert scores[text, 1, label] == approx((far @ inverse @ far - near @ inverse @ near) / 2)


def test_it_helps_with_several_labels(encoder, tickets):
    def paired(texts, labels):
        return [f"{texts[i - 1]} {texts[i]}" if i % 3 == 0 else texts[i] for i in range(len(texts))], [
            sorted({labels[i], labels[i - (i % 3 == 0)]}) for i in range(len(texts))
        ]

    train, test = paired(*tickets), paired(*samples.tickets("test"))
    model = howdah.train(*train, multi_label=True, encoder=NAME)
    assert model.evaluate(*test).micro_f1 > howdah.train(*train, multi_label=True).evaluate(*test).micro_f1 + 0.05
    halves = (
        howdah.train(train[0][x], train[1][x], multi_label=True, encoder=NAME) for x in (slice(40), slice(40, 99))
    )
    assert moments(howdah.merge(*halves)) == moments(model)


def test_a_compact_model_keeps_the_meaning(model):
    small, test = from_bytes(model.compact("30KB").to_bytes(), "it"), samples.tickets("test")
    assert small.evaluate(*test).accuracy > model.evaluate(*test).accuracy - 0.03
    renamed = small.relabel({small.labels[0]: "z"})
    assert renamed.scores(test[0]) == approx(np.roll(small.scores(test[0]), -1, axis=1))


def test_it_can_be_refined(encoder):
    """Only the SVM finds the strong clue, in a script that the encoder lacks. Only the encoder reads the new words."""
    texts, labels = echoing_corpus(300)
    texts = [text.replace("key0", "ሀ").replace("key1", "ለ").replace("key2", "ሐ") for text in texts]
    texts[::4] = [f"{('cat', 'money', 'rain')[label]}{number}" for number, label in enumerate(labels[::4])]
    options = {"encoder": NAME, "ngrams": 1, "letters": "off"}
    model, plain = howdah.train(texts, labels, refine=True, **options), howdah.train(texts, labels, **options)
    assert (model.kind, list(state_of(model).scorer.channels)) == ("refined", ["words", "embedding"])
    assert model.estimated_accuracy > plain.estimated_accuracy + 0.05
    assert model.without_refinement().to_bytes() == plain.to_bytes()
