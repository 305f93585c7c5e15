import lzma
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import howdah
from tests.samples import ROOT, rows_of


def test_the_20_newsgroups_example(data, tmp_path):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = [ROOT / "examples/20newsgroups.sh", data / "20news-bydate.tar.gz"]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stdout
    assert "Confusion matrix" in output
    assert float(re.search(r"Accuracy ([\d.]+)%", output)[1]) >= 84


@pytest.mark.parametrize(("algorithm", "sign", "correct"), [("bayes", -1, 6022), ("cbayes", 1, 6355)])
def test_mahouts_20_newsgroups(data, tmp_path, algorithm, sign, correct):
    folder = data.parent / "mahout/20news"
    subprocess.run(["tar", "xf", folder / "prepared.tar.xz"], cwd=tmp_path, check=True)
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
    assert np.mean([result.accuracy for result in results.values()]) >= 0.866
    assert [name for name, best in BEST_BAYES.items() if 100 * results[name].accuracy < best - 1] == []
    errors = [result.calibration_error for result in results.values()]
    assert np.mean(errors) <= 0.03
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
    assert np.mean([result.accuracy for result in results]) >= 0.79
