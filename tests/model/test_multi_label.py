import numpy as np
import pytest
from pytest import approx
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer

import howdah
from howdah import HowdahError
from howdah.learning.overlap import Overlap
from howdah.learning.probabilities import Calibration
from howdah.learning.trials.running import score_left_out
from howdah.model.model import state_of
from tests.samples import left_out_of, multi_label_corpus, rows_of

NAMED = {"multi_label": True, "algorithm": "bayes", "alpha": 0.5}


@pytest.mark.parametrize("min_df", [1, 3])
def test_a_score_is_the_log_odds_against_the_rest(min_df):
    texts, labels = multi_label_corpus(200)
    model = howdah.train(texts, labels, weighting="counts", min_df=min_df, **NAMED)
    vectors = CountVectorizer(ngram_range=(1, 2), min_df=min_df).fit_transform(texts)
    assert model.documents == 200
    for label, scores in zip(model.labels, model.scores(texts).T, strict=True):
        peer = MultinomialNB(alpha=0.5, fit_prior=False).fit(vectors, [label in own for own in labels])
        assert scores == approx(np.diff(peer.predict_joint_log_proba(vectors)).ravel(), abs=1e-4)


def test_leaving_one_out_equals_retraining():
    texts, labels = multi_label_corpus(40)
    model = howdah.train(texts, labels, weighting="counts", **NAMED)
    tried, left_out = left_out_of(model, texts, labels)
    for text, row in zip(tried, score_left_out(left_out, state_of(model).channels()).terms[:, 0], strict=True):
        assert row == approx(model.forget([text], [labels[texts.index(text)]]).scores([text])[0], abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"refine": True}, {"algorithm": "cbayes"}])
def test_figures_match_scikit_learn(settings, tmp_path):
    model = howdah.train(*multi_label_corpus(1000), multi_label=True, **settings)
    texts, labels = multi_label_corpus(500, seed=1)
    texts[0] = "zzz"
    result, given = model.evaluate(texts, labels, report=tmp_path / "report.html"), model.predict(texts)
    matrices = [MultiLabelBinarizer(classes=model.labels).fit_transform(lists) for lists in (labels, given)]
    assert given[0] == []
    assert result.micro_f1 == approx(f1_score(*matrices, average="micro"))
    assert result.macro_f1 == approx(f1_score(*matrices, average="macro"))
    assert result.micro_f1 > 0.75
    best = np.argsort(-model.scores(texts), axis=1)[:, :3]
    assert result.precision_at[3] == approx(np.take_along_axis(matrices[0], best, axis=1)[1:].sum() / 1500)
    assert model.predict_proba(texts).mean() == approx(matrices[0].mean(), abs=0.02)
    explanation = model.explain(texts[1])
    assert explanation.constant + sum(weight for _, weight in explanation.words) == approx(model.scores(texts)[1].max())


def test_probabilities_are_those_given_that_some_label_applies():
    plain = Calibration(1, 0, (0,) * 5, 1, 1, doubt=0, shift=0, piece_slopes=(1, 1, 1, 1))
    # Alone, the labels have 1/2 and 1/5, so that neither applies in 2/5 of the cases.
    assert plain.probabilities(np.log([[1, 1 / 4]]), Overlap(*np.ones((5, 1))))[0] == approx([5 / 6, 1 / 3])


def test_update_merge_and_forget(tmp_path):
    first, second = multi_label_corpus(50), (["new words", "w1"], [["new", "label0"], ["label1"]])
    howdah.train(*first, **NAMED).save(tmp_path / "m")
    model, whole = howdah.load(tmp_path / "m"), howdah.train(first[0] + second[0], first[1] + second[1], **NAMED)
    for revised in (model.update(*second), howdah.merge(model, howdah.train(*second, **NAMED))):
        assert np.array_equal(revised.scores(first[0]), whole.scores(first[0]))
    assert np.array_equal(whole.forget(*second).scores(first[0]), model.scores(first[0]))
    with pytest.raises(HowdahError, match="never learned"):
        whole.forget(["new words"], [["new"]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"labels": ["b", "a", "a"], "text": "one"}\n{"labels": "a", "text": "two"}\n'),
        ("a.txt", "__label__a __label__b one\n__label__a two\n"),
        ("a.csv", "tags,text\n['a' 'b'],one\n['a'],two\n"),
        ("a.csv", "tags,text\na | b,one\na,two\n"),
        ("a.csv", "tags,text\n\"['a', 'b']\",one\n['a'],two\n"),
    ],
)
def test_files_with_several_labels_need_the_flag(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(HowdahError, match="--multi-label"):
        rows_of(path)
    expected = howdah.train(["one", "two"], [["a", "b"], "a"], multi_label=True).to_bytes()
    for ending in ("parquet", "csv", "txt"):
        howdah.convert(howdah.read(path), tmp_path / f"b.{ending}", multi_label=True)
        assert howdah.train(howdah.read(tmp_path / f"b.{ending}"), multi_label=True).to_bytes() == expected


def test_a_separator_that_is_part_of_a_label(tmp_path):
    (path := tmp_path / "a.csv").write_text('label,text\n"Home, Garden",one\nHome,two\n"Home, Garden/Toys",three\n')
    assert len(rows_of(path)) == 3
    model = howdah.train(howdah.read(path, label_separator="/"), multi_label=True)
    assert model.labels == ["Home", "Home, Garden", "Toys"]


def test_the_commands(cli):
    (cli.folder / "a.txt").write_text("__label__a __label__b one\n__label__c two\n" * 3)
    cli("train", "a.txt", "-o", "m", "--multi-label")
    assert [row["labels"] for row in cli.json("predict", "m", input="one\nzzz\n")] == [["a", "b"], []]
    assert "Micro F1 100.00%" in cli("test", "m", "a.txt")
    assert "over the rest" in cli("explain", "m", "--text", "two")
    cli("predict", "m", "a.txt", "-o", "out.csv")
    assert '"[""a"", ""b""]"' in (cli.folder / "out.csv").read_text()


def test_rows_of_zeros_and_ones_are_refused():
    with pytest.raises(HowdahError, match="rows of 0 and 1"):
        howdah.train(["a", "b"], [[1, 0, 0], [0, 1, 1]], multi_label=True)
