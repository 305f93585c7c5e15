import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

import howdah
from howdah.documents.memory import as_corpus
from howdah.learning.channels.channel import Term
from howdah.learning.count.counting import count
from howdah.learning.features import Features
from howdah.learning.fit.newton import Prior, Regression, fit_regression
from howdah.model.model import state_of
from howdah.settings import Settings
from tests.samples import EVERY_CHOICE, LABELS, TEXTS, random_corpus


def test_six_documents_give_sane_probabilities(base_model):
    assert base_model.predict(["password reset locked", "parcel"]) == ["login", "shipping"]
    clear, mixed = base_model.predict_proba(["password reset locked", "refund password " * 50]).max(axis=1)
    assert 0.5 <= clear < 0.99
    assert mixed < 0.9


def test_a_rare_label_wins_on_its_own_word():
    model = howdah.train(["meeting notes today"] * 9 + ["prize today"], ["ham"] * 9 + ["spam"])
    assert model.predict(["prize"]) == ["spam"]


def test_copies_do_not_vouch_for_each_other():
    texts = [f"word{i}" for i in range(200)] + [f"WORD{i}!" for i in range(200)]
    assert howdah.train(texts, ["a", "b"] * 200, letters="off").estimated_accuracy <= 0.5


def test_random_labels_promise_nothing():
    texts, labels = random_corpus(300, labels=2)
    random.Random(0).shuffle(labels)
    model = howdah.train(texts, labels)
    assert model.estimated_accuracy < 0.58
    assert model.predict_proba(random_corpus(300, labels=2, seed=1)[0]).max(axis=1).mean() < 0.6


def test_misleading_evidence_does_not_reverse_a_word():
    # Left out, each text looks like the other label.
    model = howdah.train([f"pair{i // 2} own{i}" for i in range(200)], ["a", "b"] * 100)
    assert model.predict(["own0", "own1"]) == ["a", "b"]
    assert model.predict_proba(["own0", "own1"]).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(("weighting", "algorithm"), EVERY_CHOICE)
def test_every_choice_is_calibrated_and_estimates_its_accuracy(weighting, algorithm):
    model = howdah.train(*random_corpus(3000, words=60), weighting=weighting, algorithm=algorithm)
    result = model.evaluate(*random_corpus(3000, words=60, seed=1))
    assert result.calibration_error < 0.04
    assert model.estimated_accuracy == approx(result.accuracy, abs=0.04)


@pytest.mark.parametrize(("weighting", "algorithm"), EVERY_CHOICE)
def test_no_answer_is_certain_and_the_label_is_the_most_probable(weighting, algorithm):
    model = howdah.train(TEXTS, LABELS, weighting=weighting, algorithm=algorithm)
    texts = [*TEXTS, "refund invoice " * 20_000]
    probabilities = model.predict_proba(texts)
    assert probabilities.sum(axis=1) == approx(1)
    assert 0.001 < probabilities.min() <= probabilities.max() < 0.99
    assert [model.labels[k] for k in probabilities.argmax(axis=1)] == model.predict(texts)


def test_given_settings_are_kept():
    corpus = random_corpus(300)
    assert {part["alpha"] for part in howdah.train(*corpus, alpha=0.7).summary()["blend"]} == {0.7}
    tuned = howdah.train(*corpus, algorithm="bayes")
    assert np.array_equal(tuned.scores(corpus[0]), howdah.train(*corpus, **vars(tuned.settings)).scores(corpus[0]))
    assert not state_of(tuned).tuning.offsets.any()


def test_the_sample_is_bounded_and_ignores_order(monkeypatch):
    monkeypatch.setattr("howdah.learning.holdout.sample.MOST_TEXTS", 50)
    monkeypatch.setattr("howdah.documents.memory.BATCH_BYTES", 3100)
    rows = list(zip(*random_corpus(1000), strict=True)) * 3
    samples = []
    for threads in (1, 4):
        random.Random(threads).shuffle(rows)
        samples.append(count(as_corpus(*zip(*rows, strict=True)).batches(), Settings(), Features(), threads)[1])
    assert len(samples[0]) == 50
    assert samples[0].strings == samples[1].strings
    for text, copies in zip(samples[1].strings.to_pylist(), samples[1].by_label(samples[1].copies, 5), strict=True):
        assert copies.tolist() == [rows.count((text, f"label{k}")) for k in range(5)]


def regression(terms, targets, independent=False):
    ones = np.ones(len(targets))
    return Regression(terms.astype(np.float32), targets.astype(np.float32), ones, ones, independent)


@pytest.mark.parametrize("independent", [False, True])
def test_the_fit_reaches_scipys_minimum(independent):
    chance = np.random.default_rng(0)
    terms = chance.normal(size=(400, 3, 5))
    logits = np.einsum("tcl,c->tl", terms, [2, -1, 0.5]) + np.array([1, 0, 0, 0, -1]) + chance.gumbel(size=(400, 5))
    targets = logits > 1 if independent else np.eye(5)[logits.argmax(axis=1)]

    def loss(point):
        logits = np.einsum("tcl,c->tl", terms, point[:3]) + point[3:]
        fit = log_expit(np.where(targets, logits, -logits)) if independent else targets * log_softmax(logits, axis=1)
        return -fit.sum() + ((point[:3] - 1) ** 2).sum() / 2 + (point[3:] ** 2).sum() / 2

    best = minimize(loss, np.zeros(8), bounds=[(0, None)] * 3 + [(None, None)] * 5)
    prior = Prior([Term(name, 1, 1, 0) for name in "abc"], offset_deviation=1.0)
    fit = fit_regression(regression(terms, targets, independent), prior)
    assert fit.coefficients[1] == 0
    assert loss(np.concatenate([fit.coefficients, fit.offsets])) == approx(best.fun, abs=0.05)


def test_a_quadratic_stands_in_for_its_texts_whatever_the_order_of_its_terms():
    chance, prior = np.random.default_rng(0), Prior([Term(name, 1, 1, -np.inf) for name in "cab"])
    terms = chance.normal(size=(2000, 3, 4))
    targets = np.eye(4)[(np.einsum("tcl,c->tl", terms, [2, -1, 0.5]) + chance.gumbel(size=(2000, 4))).argmax(axis=1)]
    first = fit_regression(regression(terms[:1500], targets[:1500]), prior)
    second = fit_regression(regression(terms[1500:], targets[1500:]), replace(prior, past=first.quadratic.on("abc")))
    assert second.coefficients == approx(fit_regression(regression(terms, targets), prior).coefficients, abs=0.005)
