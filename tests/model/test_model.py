import math
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import howdah
from howdah import HowdahError
from howdah.documents.corpus import Request
from howdah.documents.memory import as_corpus
from tests.samples import EVERY_CHOICE, LABELS, ROOT, TEXTS, WEIGHTINGS, file_bytes, random_corpus


@pytest.mark.parametrize(("weighting", "algorithm"), EVERY_CHOICE)
def test_a_text_with_no_known_word_is_unknown(weighting, algorithm):
    model = howdah.train(TEXTS, LABELS, weighting=weighting, algorithm=algorithm)
    assert model.predict(["", "zzqx vvkp", None]) == [None, None, None]
    assert model.predict_proba(["zzqx"])[0] == pytest.approx([1 / 3] * 3)


def test_unknown_words_add_no_confidence_and_line_breaks_change_nothing(base_model):
    texts = ["refund" + " zzqx" * 20, "refund", "refund\ninvoice", "refund invoice"]
    padded, plain, broken, whole = base_model.predict_proba(texts).max(axis=1)
    assert base_model.predict(texts) == ["billing"] * 4
    assert padded <= plain
    assert broken == whole


def test_text_without_spaces():
    texts = ["球队赢得比赛", "球员比赛进球", "股票市场上涨", "银行股票下跌"]
    assert howdah.train(texts, ["体育", "体育", "财经", "财经"]).predict(["今天股票大涨"]) == ["财经"]


def test_emoji():
    assert howdah.train(["😡😡", "👍👍"], ["angry", "happy"]).predict(["😡"]) == ["angry"]


def test_labels_stay_as_given():
    model = howdah.train(["sofa __label__oops", "speaker"], ["Home Garden", "Home Audio"])
    assert model.predict(["sofa", "speaker"]) == ["Home Garden", "Home Audio"]


@pytest.mark.parametrize("labels", [[0, 2], [True, False], [0.5, 2.0], np.array([7, -1])])
def test_labels_keep_their_type(labels):
    model = pickle.loads(pickle.dumps(howdah.train(["a", "b"], labels)))
    expected = np.asarray(labels).tolist()
    assert [(label, type(label)) for label in model.predict(["a", "b"])] == [(x, type(x)) for x in expected]


def test_a_thousand_labels_make_a_small_model():
    model = howdah.train([f"sku{i} item{i}" for i in range(1000)], [f"c{i}" for i in range(1000)])
    assert model.predict(["sku7"]) == ["c7"]
    assert len(file_bytes(model)) < 1_000_000


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_a_word_repeated_50000_times_gives_finite_scores(weighting):
    long = "refund " * 50_000
    model = howdah.train([*TEXTS, long], [*LABELS, "billing"], weighting=weighting)
    assert np.isfinite(model.scores([long, "parcel"])).all()
    assert np.isfinite(model.predict_proba([long, "parcel"])).all()


@pytest.mark.parametrize(("weighting", "algorithm"), EVERY_CHOICE)
@pytest.mark.parametrize("texts", [["a", "a"], ["a", "b"], ["a", ""]])
def test_degenerate_corpora_give_finite_answers(weighting, algorithm, texts):
    model = howdah.train(texts, ["x", "y"], weighting=weighting, algorithm=algorithm)
    assert np.isfinite(model.scores(["a b"])).all()
    assert np.isfinite(model.predict_proba(["a b"])).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({"alpha": alpha}, "--alpha") for alpha in (0, -1, math.nan, math.inf, "1")),
        ({"weighting": "twcnb", "algorithm": "bayes"}, "complement"),
        ({"weighting": "tfidf"}, "log-tfidf, classic"),
        ({"ngrams": 0}, "--ngrams"),
        ({"ngrams": 9}, "--ngrams"),
        ({"min_df": 0.5}, "--min-df"),
        ({"min_count": 99}, "Lower --min-df or --min-count"),
        ({"threads": 0}, "--threads"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(HowdahError, match=message):
        howdah.train(TEXTS, LABELS, **settings)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([], [], "no documents"),
        (["a", "b"], ["x", "x"], "only one label"),
        (["?", "!"], ["x", "y"], "no words"),
        (["a", "b"], ["x"], "more texts"),
        (["a"], ["x", "y"], "more labels"),
        (["a", "b"], [2, "2"], "mixed types"),
        (["a", "b"], [1, True], "mixed types"),
        (["a", "b"], None, "labels are missing"),
        ("ab", "xy", "one string"),
        ([1, 2], ["x", "y"], "must be strings"),
        (pd.DataFrame({"a": ["b"]}), ["x"], "one ordered column"),
    ],
)
def test_bad_columns_are_refused(texts, labels, message):
    with pytest.raises(HowdahError, match=message):
        howdah.train(texts, labels)


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        np.array,
        pa.array,
        lambda values: pa.chunked_array([values[:2], [], values[2:]], pa.string()),
        pd.Series,
        lambda values: pd.Series(values, dtype=object, index=range(9, 3, -1)),
        lambda values: pd.Series(values, dtype="category"),
        pl.Series,
        lambda values: datasets.Dataset.from_dict({"a": values[::-1]}).select(range(5, -1, -1))["a"],
        lambda values: pl.Series(values, dtype=pl.Categorical),
    ],
)
def test_every_kind_of_column_gives_the_same_model(column, base_model):
    assert file_bytes(howdah.train(column(TEXTS), column(LABELS))) == file_bytes(base_model)


def test_rows_without_a_label_are_skipped(base_model):
    model = howdah.train([*TEXTS, "one", "two", "three"], [*LABELS, None, math.nan, pd.NA])
    assert file_bytes(model) == file_bytes(base_model)


def test_half_a_surrogate_pair_is_no_word(base_model):
    assert base_model.predict(["refund \ud83d", "\ud83d"]) == ["billing", None]


def test_threads_can_share_a_model():
    texts, labels = random_corpus(500)
    model = howdah.train(texts, labels)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: model.predict([text])[0], texts)) == model.predict(texts)


def test_strongest_words_are_the_labels_own():
    texts = ["the cat", "the cat naps", "the dog", "the dog runs"]
    assert howdah.train(texts, list("aabb"), ngrams=1).strongest_words(1) == {"a": ["cat"], "b": ["dog"]}


@pytest.mark.parametrize(
    "column",
    [
        lambda a: a,
        lambda a: pd.Series(a, dtype=pd.ArrowDtype(a.type)),
        lambda a: datasets.Dataset(pa.table({"a": a}))["a"],
    ],
)
def test_arrow_texts_are_not_copied(column):
    array = pa.array(TEXTS)
    (batch,) = as_corpus(column(array)).batches(Request(labelled=False))
    assert batch.texts.buffers()[2].address == array.buffers()[2].address


def test_few_and_many_texts_get_the_same_answers(base_model):
    assert list(base_model.predict_rows(TEXTS, scores=True)) == list(base_model.predict_rows(iter(TEXTS), scores=True))
    with pytest.raises(HowdahError, match="one string"):
        base_model.predict("refund")


def test_notebooks_get_escaped_summaries():
    model = howdah.train(["<i>", "b"], ["<x>", "y"], tokenizer="whitespace")
    for html in (model._repr_html_(), model.explain("<i>")._repr_html_()):
        assert "&lt;x&gt;" in html
        assert "&lt;i&gt;" in html


def test_the_public_names_are_those_in_the_docs(base_model):
    section = (ROOT / "docs/reference/python.md").read_text().split("## Model")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", section))
    assert {name for name in dir(base_model) if not name.startswith("_")} == set(re.findall(r"`(\w+)", first_cells))


def test_a_label_of_one_document_among_common_ones_is_named():
    texts, labels = random_corpus(100)
    assert not any("slip" in line for line in howdah.train(texts, labels).describe())
    labels[0] = "lable0"
    assert "Only one document has 'lable0', which may be a typing slip." in howdah.train(texts, labels).describe()
