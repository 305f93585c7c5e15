from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.preprocessing import normalize

import howdah
from howdah.model.model import state_of
from howdah.operations.inspect import dump
from tests import reference, samples
from tests.samples import FORMULAS, GOLDEN, GOLDEN_RUNS, LABELS, TEXTS, golden_settings, random_corpus, read_tsv

MAHOUT = {"weighting": "mahout", "tokenizer": "whitespace"}
KINDS = {"__WT": "weight", "__SJ": "sigma_j", "__SK": "sigma_k", "_SJSK": "total", "_LTN": "theta"}


@pytest.mark.parametrize(("weighting", "algorithm"), FORMULAS)
@given(samples.corpora, samples.texts, st.sampled_from([0.01, 0.5, 1]), st.integers(1, 3))
def test_scores_match_the_dense_reference(weighting, algorithm, corpus, query, alpha, ngrams):
    settings = {"weighting": weighting, "algorithm": algorithm, "alpha": alpha, "ngrams": ngrams}
    expected = reference.scores(*corpus, query, **settings)
    assert howdah.train(*corpus, **settings).scores([query])[0] == approx(expected, rel=2e-6, abs=2e-6)


def test_classic_by_hand():
    # D = 3. `a` is in two documents, and `b` and `c` in one. The first has root mean square sqrt(5/2).
    corpus = ["a a b", "a", "c"], ["x", "y", "y"]
    xa, xb = 2 / sqrt(2.5) * log(1.5), 1 / sqrt(2.5) * log(3)
    ya, yc = log(1.5), log(3)
    x, y = xa + xb + 3, ya + yc + 3
    bayes = [2 * log((xa + 0.5) / x) + log(0.5 / x), 2 * log((ya + 0.5) / y) + log((yc + 0.5) / y)]
    for algorithm, expected in [("bayes", bayes), ("cbayes", [-bayes[1], -bayes[0]])]:
        model = howdah.train(*corpus, weighting="classic", algorithm=algorithm, alpha=0.5, ngrams=1)
        assert model.scores(["a c a new"])[0] == approx(expected)


@pytest.mark.parametrize(
    ("algorithm", "expected"), [("bayes", [0.709428, 0.185471, 0.1051]), ("cbayes", [0.555556, 0.212963, 0.231481])]
)
def test_counts_by_hand(algorithm, expected):
    model = howdah.train(TEXTS, LABELS, weighting="counts", algorithm=algorithm, alpha=1, ngrams=1)
    odds = np.exp(model.scores(["refund"])[0])
    assert odds / odds.sum() == approx(expected, abs=1e-6)


@pytest.mark.parametrize("min_df", [1, 3])
@pytest.mark.parametrize(
    ("weighting", "algorithm", "peer"),
    [
        ("counts", "bayes", MultinomialNB(alpha=0.3)),
        ("counts", "cbayes", ComplementNB(alpha=0.3)),
        ("twcnb", "cbayes", ComplementNB(alpha=0.3, norm=True)),
    ],
)
def test_scores_match_scikit_learn(weighting, algorithm, peer, min_df):
    (texts, labels), (queries, _) = random_corpus(400), random_corpus(50, seed=1)
    vectorizer = CountVectorizer(ngram_range=(1, 2), min_df=min_df)
    vectors = vectorizer.fit_transform(texts).toarray()
    if weighting == "twcnb":
        vectors = normalize(np.log1p(vectors) * np.log(len(texts) / (vectors > 0).sum(axis=0)))
    expected = peer.fit(vectors, labels).predict_joint_log_proba(vectorizer.transform(queries))
    model = howdah.train(iter(texts), iter(labels), weighting=weighting, algorithm=algorithm, alpha=0.3, min_df=min_df)
    assert model.scores(queries) == approx(expected, rel=1e-6)


@pytest.mark.parametrize("run", GOLDEN_RUNS)
def test_mahout_stores_the_same_values(run):
    model = howdah.train(howdah.read(GOLDEN / "corpus/train"), **MAHOUT, **golden_settings(run))
    expected = {
        (KINDS[row["tag"]], row["label"] or None, row["feature"] or None): float(row["value"])
        for row in read_tsv(GOLDEN / run / "model.tsv")
        if row["file"].startswith(("trainer-tfIdf/trainer-tfIdf", "trainer-weights", "trainer-theta"))
    }
    assert {row[:3]: row[3] for row in dump(state_of(model))} == approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(("run", "sign"), [("bayes_ng1", -1), ("cbayes_ng1", 1)])
def test_mahout_gives_the_same_scores(run, sign):
    model = howdah.train(howdah.read(GOLDEN / "corpus/train"), **MAHOUT, **golden_settings(run))
    rows = read_tsv(GOLDEN / run / "scores_frozen.tsv")
    expected = np.array([[sign * float(row[label]) for label in model.labels] for row in rows])
    assert model.scores(howdah.read(GOLDEN / "corpus/test", format="tabbed")) == approx(expected, rel=1e-6, abs=1e-6)
