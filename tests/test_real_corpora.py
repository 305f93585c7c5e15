import lzma
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import howdah
from benchmarks.corpora import POOLS, pool_of, read_jsonl
from benchmarks.weekly import TEAMS, three_weeks
from howdah.core.drift import Watch
from howdah.core.wanted import Wanted
from howdah.documents.memory import as_corpus
from howdah.model.model import state_of
from howdah.operations.predict_lines import predict_lines
from tests.samples import ROOT, rows_of


@pytest.mark.posix
def test_the_20_newsgroups_example(data, tmp_path):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = [ROOT / "examples/20newsgroups.sh", data / "20news-bydate.tar.gz"]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stdout
    assert "Confusion matrix" in output
    assert float(re.search(r"Accuracy ([\d.]+)%", output)[1]) >= 84


@pytest.mark.parametrize(("algorithm", "sign", "correct"), [("bayes", -1, 6022), ("cbayes", 1, 6355)])
def test_mahouts_20_newsgroups(data, tmp_path, algorithm, sign, correct):
    folder = data.parent / "mahout/20news"
    shutil.unpack_archive(folder / "prepared.tar.xz", tmp_path, filter="data")
    settings = {"weighting": "mahout", "tokenizer": "whitespace", "ngrams": 1, "alpha": 1}
    model = howdah.train(howdah.read(tmp_path / "train"), algorithm=algorithm, **settings)
    test = howdah.read(tmp_path / "test")
    assert model.evaluate(test).correct == correct
    with lzma.open(folder / f"scores_{algorithm}.tsv.xz", "rt") as file:
        names = next(file).split()
        expected = sign * np.loadtxt(file, usecols=[names.index(label) for label in model.labels])
    np.testing.assert_allclose(model.scores(test), expected, rtol=1e-6, atol=1e-6)


# scikit-learn's best Bayes model for each corpus, chosen on its test set.
BEST_BAYES = {"20ng": 83.8, "r8": 95.4, "mr": 78.3, "banking77": 80.3, "trec": 86.0, "sms": 97.7, "imdb": 86.5}
BEST_BAYES |= {"thucnews-titles": 85.5, "wisesight": 58.7}


def suite_results(data, **settings):
    return {
        name: howdah.train(howdah.read(data / f"suite/{name}.train.jsonl.gz"), **settings).evaluate(
            howdah.read(data / f"suite/{name}.test.jsonl.gz")
        )
        for name in BEST_BAYES
    }


def test_the_suite_with_no_options(data):
    results = suite_results(data)
    assert np.mean([result.accuracy for result in results.values()]) >= 0.867
    assert [name for name, best in BEST_BAYES.items() if 100 * results[name].accuracy < best - 1] == []
    errors = [result.calibration_error for result in results.values()]
    assert np.mean(errors) <= 0.024
    assert max(errors) <= 0.07


@pytest.mark.parametrize(
    ("name", "options", "rows"),
    [
        ("spam.csv", {"encoding": "latin-1", "text_column": "v2", "label_column": "v1"}, 5572),
        ("SMSSpamCollection", {}, 5574),
        ("banking77-test.csv", {}, 3080),
        ("thucnews-text-first.txt", {"text_column": 1, "label_column": 2}, 10_000),
        ("gbk", {"encoding": "gbk"}, 16),
    ],
)
def test_files_as_they_were_saved(data, name, options, rows):
    path = data / "as-saved" / name
    assert howdah.train(howdah.read(path, **options)).documents == rows
    for flag in {"encoding", "text_column"} & set(options):
        rest = {key: value for key, value in options.items() if (key == "encoding") != (flag == "encoding")}
        with pytest.raises(howdah.HowdahError, match="--" + flag.replace("_", "-")):
            howdah.train(howdah.read(path, **rest))


def newsgroups(data):
    labels, texts = zip(*rows_of(data / "suite/20ng.train.jsonl.gz"), strict=True)
    return np.array(texts, object), np.array(labels, object)


def test_half_and_an_update_come_near_full_training(data):
    (texts, labels), test = newsgroups(data), howdah.read(data / "suite/20ng.test.jsonl.gz")
    half = np.random.default_rng(0).random(len(texts)) < 0.5
    updated = howdah.train(texts[half], labels[half]).update(texts[~half], labels[~half]).evaluate(test)
    full = howdah.train(texts, labels).evaluate(test)
    assert updated.accuracy == pytest.approx(full.accuracy, abs=0.007)
    assert updated.calibration_error == pytest.approx(full.calibration_error, abs=0.02)


def test_an_audit_finds_changed_labels(data):
    texts, labels = newsgroups(data)
    chance, names = np.random.default_rng(0), sorted(set(labels))
    changed = chance.choice(len(texts), 565, replace=False)
    labels[changed] = [names[(names.index(label) + chance.integers(1, 20)) % 20] for label in labels[changed]]
    suspects = [suspect.id for suspect in howdah.audit(texts, labels, top=565).suspects]
    assert np.isin(suspects, changed).sum() >= 0.8 * 565


LINEAR_SVM = dict(zip(BEST_BAYES, [87.0, 97.6, 77.4, 89.7, 89.2, 98.5, 91.0, 86.1, 68.6], strict=True))


def test_the_suite_refined(data):
    results = suite_results(data, refine=True)
    assert np.mean([result.accuracy for result in results.values()]) > 0.875
    assert [name for name, svm in LINEAR_SVM.items() if 100 * results[name].accuracy < svm - 1] == []
    assert np.mean([result.calibration_error for result in results.values()]) <= 0.03


def test_several_labels_refined(data):
    def result(name, ending):
        train, test = (howdah.read(data / f"multilabel/{name}.{part}.{ending}") for part in ("train", "test"))
        return howdah.train(train, multi_label=True, refine=True).evaluate(test)

    reuters = result("reuters", "jsonl.gz")
    assert reuters.micro_f1 >= 0.86
    assert reuters.macro_f1 >= 0.50
    assert reuters.calibration_error <= 0.025
    assert result("cooking", "txt").precision_at[1] >= 0.70


def test_two_megabytes_cost_at_most_a_point(data):
    model, test = howdah.train(*newsgroups(data)), howdah.read(data / "suite/20ng.test.jsonl.gz")
    assert model.compact("2MB").evaluate(test).accuracy >= model.evaluate(test).accuracy - 0.01


def test_small_corpora_in_many_languages(data):
    results = [
        howdah.train(howdah.read(path)).evaluate(howdah.read(str(path).replace(".train.", ".test.")))
        for path in data.glob("small/*.train.jsonl.gz")
    ]
    assert np.mean([result.accuracy for result in results]) >= 0.80
    assert np.mean([result.calibration_error for result in results]) <= 0.085


def suite(data, name, part):
    labels, texts = zip(*rows_of(data / f"suite/{name}.{part}.jsonl.gz"), strict=True)
    return np.array(texts, object), np.array(labels, object)


def test_streams_sorted_by_label_lose_little(data):
    losses = []
    for name in BEST_BAYES:
        (texts, labels), test = suite(data, name, "train"), suite(data, name, "test")
        rows = np.array(random.Random(0).sample(range(len(texts)), 3000))
        rows = rows[np.argsort(labels[rows], kind="stable")]
        first = next(end for end in range(500, 3001, 500) if len(set(labels[rows[:end]])) > 1)
        model = howdah.train(texts[rows[:first]], labels[rows[:first]])
        for start in range(first, 3000, 500):
            model = model.update(texts[rows[start : start + 500]], labels[rows[start : start + 500]])
        losses.append(howdah.train(texts[rows], labels[rows]).evaluate(*test).accuracy - model.evaluate(*test).accuracy)
        assert first == 3000 or "howdah tune" in model.describe()[-1]
    assert max(losses) <= 0.04
    assert np.mean(losses) <= 0.02


def test_tune_mends_the_precision_on_later_posts(data):
    texts, labels = suite(data, "20ng", "test")
    quarter = np.random.default_rng(0).random(len(texts)) < 0.25
    model = howdah.train(*newsgroups(data)).tune(texts[quarter], labels[quarter])
    assert model.evaluate(texts[~quarter], labels[~quarter], precision=0.95).precision >= 0.935


@pytest.mark.parametrize("name", ["banking77", "mr", "trec"])
def test_tune_mends_the_estimate_of_a_model_of_hard_rows(data, name):
    texts, labels = suite(data, name, "train")
    first, pool, rows, test = np.split(np.random.default_rng(0).permutation(len(texts)), [500, -2000, -1000])
    margins = np.diff(np.sort(howdah.train(texts[first], labels[first]).predict_proba(texts[pool]))[:, -2:]).ravel()
    hard = np.append(first, pool[np.argsort(margins)[:1000]])
    model = howdah.train(texts[hard], labels[hard]).tune(texts[rows], labels[rows])
    assert model.estimated_accuracy == pytest.approx(model.evaluate(texts[test], labels[test]).accuracy, abs=0.04)


def test_forgetting_most_documents_leaves_no_estimate(data):
    texts, labels = suite(data, "mr", "train")
    gone = np.random.default_rng(0).permutation(len(texts))[300:]
    assert howdah.train(texts, labels).forget(texts[gone], labels[gone]).estimated_accuracy is None


@pytest.mark.parametrize(("name", "label", "precision"), [("wisesight", "q", 0.8), ("trec", "ABBR", 0.9)])
def test_a_precision_for_a_rare_label_after_balance(data, name, label, precision):
    model = howdah.train(*suite(data, name, "train"), balance=True)
    try:
        assert (
            model.evaluate(*suite(data, name, "test"), precision=precision, label=label).precision >= precision - 0.05
        )
    except howdah.HowdahError as error:
        assert "at no threshold" in str(error)


def test_fifty_kilobytes_of_a_refined_model_with_letters(data):
    model = howdah.train(*suite(data, "banking77", "train"), refine=True).compact("50KB")
    assert model.evaluate(*suite(data, "banking77", "test")).accuracy >= 0.87


def test_fifty_chosen_labels_do_as_well_as_two_hundred_without_unlabelled_rows(data):
    chosen, plain = [], []
    for name in POOLS:
        (texts, labels), test = pool_of(name, seed=1)
        rows = [row.id for row in howdah.suggest(texts, count=50)]
        model = howdah.train([texts[row] for row in rows], [labels[row] for row in rows], unlabelled=texts)
        chosen.append(model.evaluate(*test).accuracy)
        plain.append(howdah.train(texts[:200], labels[:200]).evaluate(*test).accuracy)
        assert (model.estimated_accuracy or 0) <= chosen[-1] + 0.08
    assert np.mean(chosen) >= max(0.75, np.mean(plain) - 0.01)


@pytest.mark.parametrize("name", ["r8", "trec", "imdb"])
def test_three_weeks_of_corrections_keep_the_estimate_true(data, tmp_path, name):
    rows = list(zip(*read_jsonl(data / f"suite/{name}.train.jsonl.gz"), strict=True))
    for estimate, accuracy in three_weeks(rows, TEAMS["corrects 40% of them"], 0, tmp_path):
        assert estimate == pytest.approx(accuracy, abs=0.05)


def is_unfamiliar(model, texts):
    corpus, state = as_corpus(list(texts)), state_of(model)
    list(predict_lines(state, corpus, Wanted(), False, 1))
    return Watch(state).warning(corpus.tally) is not None


@pytest.mark.parametrize("name", ["banking77", "imdb", "mr", "r8", "sms", "thucnews-titles", "trec", "wisesight"])
def test_no_drift_is_seen_in_a_test_set(data, name):
    model = howdah.train(howdah.read(data / f"suite/{name}.train.jsonl.gz"))
    assert not is_unfamiliar(model, read_jsonl(data / f"suite/{name}.test.jsonl.gz")[0])


@pytest.mark.parametrize("seed", range(3))
def test_drift_is_seen_where_three_texts_in_ten_have_a_new_intent(data, seed):
    train, test = (rows_of(data / f"suite/banking77.{part}.jsonl.gz") for part in ("train", "test"))
    chance = random.Random(seed)
    known = set(chance.sample(sorted({label for label, _ in train}), 54))
    model = howdah.train(*zip(*((text, label) for label, text in train if label in known), strict=True))
    usual, new = ([text for label, text in test if (label in known) == wanted] for wanted in (True, False))
    assert is_unfamiliar(model, chance.sample(usual, 700) + chance.sample(new, 300))
    assert not is_unfamiliar(model, usual)
