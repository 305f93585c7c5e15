import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score, precision_score, recall_score, roc_auc_score

import howdah
from tests.samples import multi_label_corpus, random_corpus

TRAIN, TEST = (random_corpus(4000, labels=3, words=12, length=60, seed=seed) for seed in (0, 1))


@pytest.mark.parametrize("several", [False, True])
def test_the_ranking_figures_match_scikit_learn(several):
    train, (texts, labels) = (multi_label_corpus(60), multi_label_corpus(300, 1)) if several else (TRAIN, TEST)
    model, texts = howdah.train(*train, multi_label=several), ["", "", *texts[2:]]
    result, chances = model.evaluate(texts, labels, label="label1"), model.predict_proba(texts)[:, 1]
    truths = ["label1" in own for own in labels]
    assert result.average_precision == approx(average_precision_score(truths, chances))
    assert result.roc_auc == approx(roc_auc_score(truths, chances))
    for row in result.thresholds:
        assert row["precision"] == approx(precision_score(truths, chances >= row["threshold"]))
        assert row["recall"] == approx(recall_score(truths, chances >= row["threshold"]))
    assert [row["label_probability"] for row in model.predict_rows(texts[:4], label="label1")] == [
        None,
        None,
        *chances[2:4],
    ]


@pytest.mark.parametrize("label", [None, "label0"])
def test_answers_reach_the_precision_that_was_asked_for(label):
    model, (texts, truths) = howdah.train(*TRAIN), TEST
    answers, plain = np.array(model.predict(texts, precision=0.9, label=label)), np.array(model.predict(texts))
    given = answers == label if label else answers != None  # noqa: E711
    assert (plain == truths).mean() < 0.85
    assert (answers == truths)[given].mean() == approx(0.91, abs=0.03)
    assert label is None or (answers == plain)[plain != label].all()


def test_without_evidence_it_says_so(cli):
    assert "no evidence for a precision of 0.95" in cli.error(
        "predict", "base.howdah", "--text", "a", "--precision", 0.95
    )


def test_a_test_can_fail_a_build(cli):
    cli("test", "base.howdah", "base.jsonl", "--fail-under", 0.99)
    done = cli.run("test", "base.howdah", "base.jsonl", "--threshold", 0.999, "--fail-under", 0.5, "--json")
    assert (done.returncode, '"unknown": 6' in done.stdout, "under 50.00%" in done.stderr) == (1, True, True)
