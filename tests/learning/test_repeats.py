"""Texts that come again and again, as in logs, payees and templates."""

import random

import pytest
from pytest import approx

import howdah
from tests.samples import log_lines, templates, tickets, write_jsonl


@pytest.mark.parametrize("settings", [{}, {"refine": True}, {"letters": "off"}])
def test_a_label_that_only_repeats_can_show_is_kept(settings):
    texts, labels = templates(500, 5), ["alert", "ok", "ok", "ok", "ok"] * 100
    model = howdah.train(texts * 10, labels * 10, **settings)
    assert model.predict(texts) == labels
    assert model.estimated_accuracy == approx(0.8, abs=0.03)


@pytest.mark.parametrize("settings", [{}, {"algorithm": "cbayes"}, {"refine": True}, {"balance": True}])
def test_a_model_is_sure_of_repeats_and_unsure_of_new_templates(settings):
    model = howdah.train(*log_lines(5000), **settings)
    repeats, new = model.evaluate(*log_lines(1000, seed=1)), model.evaluate(*log_lines(1000, seed=1, template_seed=1))
    assert repeats.accuracy >= 0.98
    assert repeats.calibration_error < 0.05
    assert model.predict_proba(log_lines(1000, template_seed=1)[0]).max(axis=1).mean() < 0.5
    summary = model.summary()
    assert summary["estimated_accuracy"] == approx(new.accuracy, abs=0.15)
    assert summary["estimated_repeat_accuracy"] == approx(repeats.accuracy, abs=0.02)
    assert summary["repeat_share"] == approx(1, abs=0.01)


def test_train_gives_both_estimates_only_where_many_texts_are_repeats(cli):
    said = cli("train", write_jsonl(cli.folder / "a.jsonl", *log_lines(2000)), "-o", "m")
    assert "right on texts that are new" in said
    assert "100% of the documents have a copy or a near-copy. On such repeats, expect about 99% right." in said
    texts, labels = tickets()
    summary = howdah.train(texts + texts[:10], labels + labels[:10]).summary()
    assert (summary["repeat_share"], summary["estimated_repeat_accuracy"]) == (approx(20 / 430), None)


def test_a_few_very_common_texts_do_not_hide_the_repeats():
    chance = random.Random(0)
    payees = [(text, chance.choice("abcde")) for text in templates(150, 2)]
    rows = chance.choices(payees, [1 / rank for rank in range(1, 151)], k=3000)
    model = howdah.train(*zip(*rows[:1500], strict=True))
    result = model.evaluate(*zip(*rows[1500:], strict=True), precision=0.95)
    assert model.summary()["estimated_repeat_accuracy"] == approx(result.accuracy, abs=0.03)


def test_numbers_do_not_set_the_lines_of_a_template_apart():
    chance = random.Random(0)
    lines, labels = log_lines(2000)
    lines = [f"{chance.randrange(24)}:{chance.randrange(60)} {line} took {chance.randrange(999)}ms" for line in lines]
    summary = howdah.train(lines, labels).summary()
    assert summary["repeat_share"] > 0.95
    assert summary["estimated_accuracy"] < 0.5


def test_a_precision_answers_repeats_and_not_new_templates():
    model, (texts, labels) = howdah.train(*log_lines(5000)), log_lines(500, seed=1)
    assert model.evaluate(texts, labels, precision=0.95).accuracy > 0.95
    assert model.predict(log_lines(500, template_seed=1)[0], precision=0.95).count(None) > 475


def test_repeats_under_several_labels_are_not_promised_too_much():
    texts = templates(200, 6)
    model = howdah.train(texts * 10, ["a", "b"] * 100 * 7 + ["b", "a"] * 100 * 3)
    assert model.summary()["estimated_repeat_accuracy"] == approx(0.7, abs=0.02)
    assert model.predict_proba(texts).max(axis=1).mean() == approx(0.7, abs=0.05)


@pytest.mark.parametrize("is_screened", [False, True])
def test_an_audit_suspects_only_the_lines_that_differ_from_their_template(is_screened, monkeypatch):
    if is_screened:
        monkeypatch.setattr("howdah.operations.audit.screening.AMPLE_CELLS", 1)
    texts, labels = log_lines(4000)
    assert howdah.audit(texts, labels).suspects == []
    right = labels[:5]
    labels[:5] = ["b" if label == "a" else "a" for label in right]
    assert sorted((suspect.id, suspect.suggested) for suspect in howdah.audit(texts, labels).suspects) == [
        *enumerate(right)
    ]
