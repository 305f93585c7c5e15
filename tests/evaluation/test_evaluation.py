import io

import numpy as np
import pytest
from pytest import approx
from rich.console import Console
from sklearn import metrics

import howdah
from howdah.reports.terminal import report
from tests.samples import random_corpus


def shown(evaluation, width=80):
    console = Console(file=io.StringIO(), width=width)
    for part in report(evaluation, width):
        console.print(part)
    return console.file.getvalue()


def test_figures_match_scikit_learn():
    model = howdah.train(*random_corpus(300, labels=4))
    texts, truths = random_corpus(200, labels=5, seed=1)
    texts[:9] = ["zzz"] * 9
    answers = [answer or "?" for answer in model.predict(texts)]
    result = model.evaluate(texts, truths)
    labels = sorted(set(truths))
    assert result.labels == labels
    assert result.accuracy == approx(metrics.accuracy_score(truths, answers))
    assert result.kappa == approx(metrics.cohen_kappa_score(truths, answers))
    assert result.confusion == metrics.confusion_matrix(truths, answers, labels=[*labels, "?"])[:-1].tolist()
    for average in ("macro", "micro"):
        expected = metrics.precision_recall_fscore_support(
            truths, answers, labels=labels, average=average, zero_division=0
        )
        figures = getattr(result, average)
        assert (figures.precision, figures.recall, figures.f1) == approx(expected[:3])


def test_text_labels_match_a_models_integers():
    assert howdah.train(["a", "b"], [0, 2]).evaluate(["a", "b", "b"], ["0", "2", "02"]).correct == 2


@pytest.mark.parametrize(("labels", "heading"), [(20, "Confusion matrix"), (77, "Worst confusions")])
def test_the_report_fits_a_terminal(labels, heading):
    model = howdah.train(*random_corpus(3000, labels=labels))
    text = shown(model.evaluate(*random_corpus(3000, labels=labels, seed=1)))
    assert heading in text
    assert len(text.splitlines()) < labels + 45


def test_labels_cannot_act_on_the_terminal():
    labels = ["[red]x[/red]", "\x1b[2J"]
    text = shown(howdah.train(["a", "b"], labels).evaluate(["a", "b"], labels))
    assert "[red]x[/red]" in text
    assert "\\x1b[2J" in text
    assert "\x1b" not in text


def test_calibration_error_and_coverage_follow_their_definitions():
    model = howdah.train(*random_corpus(300))
    texts, truths = random_corpus(800, seed=1)
    result = model.evaluate(texts, truths)
    answers = np.array(model.predict(texts))
    answered = np.array([answer is not None for answer in answers])
    tops, right = model.predict_proba(texts).max(axis=1)[answered], (answers == truths)[answered]
    gaps = np.bincount((tops * 15).astype(int), tops - right)
    assert result.calibration_error == approx(np.abs(gaps).sum() / len(tops), abs=1e-6)
    for row in result.coverage:
        kept = np.array(model.predict(texts, threshold=row["threshold"]))
        assert row["coverage"] == approx(np.mean([answer is not None for answer in kept]))
        assert row["accuracy"] * row["coverage"] == approx(np.mean(kept == truths))


@pytest.mark.parametrize(("trained", "given"), [([True, False], [1, 0]), ([1, 0], [True, False]), ([1.0, 0.0], [1, 0])])
def test_equal_labels_of_another_type_give_the_same_figures(trained, given):
    model = howdah.train(["a", "b"], trained)
    assert model.evaluate(["a", "b"], given).summary() == model.evaluate(["a", "b"], trained).summary()


def test_past_a_thousand_labels_confusions_are_only_listed():
    labels = [f"label{number}" for number in range(1001)]
    result = howdah.train(labels, labels, letters="off").evaluate(
        ["label1", "label1", "label2"], ["label0"] * 2 + ["label2"]
    )
    assert result.summary()["confusion"] is None
    assert result.summary()["confusions"] == [{"label": "label0", "predicted": "label1", "documents": 2}]
