import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score, precision_score, recall_score, roc_auc_score

import howdah
from tests.samples import LABELS, TEXTS, lopsided_corpus, multi_label_corpus, random_corpus, rows_of, write_jsonl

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
    write_jsonl(cli.folder / "new.jsonl", [f"{text} {text}" for text in TEXTS], LABELS)
    cli("test", "base.howdah", "new.jsonl", "--fail-under", 0.99)
    done = cli.run("test", "base.howdah", "new.jsonl", "--threshold", 0.999, "--fail-under", 0.5, "--json")
    assert (done.returncode, '"unknown": 6' in done.stdout, "under 50.00%" in done.stderr) == (1, True, True)


@pytest.mark.parametrize("label", [None, "rare"])
def test_a_precision_holds_at_the_real_frequencies_after_balance(label):
    model, test = howdah.train(*lopsided_corpus(8000), balance=True), lopsided_corpus(8000, seed=1)
    assert model.evaluate(*test).per_label["rare"].precision < 0.5
    result = model.evaluate(*test, precision=0.8 if label else 0.95, label=label)
    assert result.precision >= (0.77 if label else 0.94)
    assert result.per_label["rare"].recall > 0.05


def test_a_test_at_a_precision(cli):
    howdah.train(*TRAIN).save(cli.folder / "m")
    rows = write_jsonl(cli.folder / "test.jsonl", *TEST)
    (result,) = cli.json("test", "m", rows, "--precision", 0.9)
    (same,) = cli.json("test", "m", rows, "--threshold", result["threshold"])
    assert result == same
    assert result["precision"] == approx(result["correct"] / (4000 - result["unknown"])) == approx(0.91, abs=0.03)
    said = cli("test", "m", rows, "--precision", 0.9, "--label", "label1", "--report", "report.html")
    assert "of 'label1' is found" in said
    assert "label1 is not given" in (cli.folder / "report.html").read_text()


@pytest.mark.parametrize("keep", [["label2"], ["label0", "label2"]])
def test_a_filter_at_a_precision(cli, keep):
    howdah.train(*TRAIN).save(cli.folder / "m")
    write_jsonl(cli.folder / "in.jsonl", *TEST)
    flags = [part for label in keep for part in ("--keep", label)]
    assert "from a probability of" in cli("filter", "m", "in.jsonl", *flags, "--precision", 0.9, "-o", "out.jsonl")
    kept = [label for label, _ in rows_of(cli.folder / "out.jsonl")]
    assert np.isin(kept, keep).mean() > 0.88
    assert len(kept) > 300
    assert "at most one" in cli.error("filter", "m", "in.jsonl", *flags, "--precision", 0.9, "--share", 0.5)


def test_a_compact_model_keeps_a_precision_only_where_it_loses_little():
    model = howdah.train(*TRAIN)
    large, small = model.compact("100KB"), model.compact("5KB")
    assert large.evaluate(*TEST, precision=0.9).precision == approx(0.91, abs=0.03)
    assert large.estimated_accuracy == approx(model.estimated_accuracy - large.summary()["estimated_loss"])
    assert "it should lose about" in " ".join(large.describe())
    assert "cannot tell how much accuracy" in " ".join(small.describe())
    with pytest.raises(howdah.HowdahError, match="howdah tune"):
        small.predict(["w1"], precision=0.9)


@pytest.mark.parametrize("several", [False, True])
def test_fail_under_goes_by_the_texts_that_are_new(several):
    def make(documents, seed=0):
        texts, labels = random_corpus(documents, words=5000, seed=seed)
        return texts, [
            [label, "long"][: 1 + (len(text) > 90)] for text, label in zip(texts, labels, strict=True)
        ] if several else labels

    learned, new = make(600), make(60, seed=1)
    model, both = (
        howdah.train(*learned, multi_label=several),
        [old + more for old, more in zip(learned, new, strict=True)],
    )
    on_new, on_both = (model.evaluate(*rows).micro_f1 for rows in (new, both))
    assert on_both > on_new + 0.06
    model.evaluate(*both, fail_under=on_new - 0.05)
    with pytest.raises(howdah.HowdahError, match="new texts is"):
        model.evaluate(*both, fail_under=on_new + 0.03)
    for own in (model, model.compact("1MB")):
        with pytest.raises(howdah.HowdahError, match="cannot judge it"):
            own.evaluate(*learned, fail_under=0.1)
