import joblib
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from howdah.sklearn import TextClassifier
from tests.samples import LABELS, TEXTS, random_corpus

# The other checks feed it matrices of numbers.
CHECKS = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_get_params_invariance",
    "check_set_params",
    "check_estimators_unfitted",
    "check_mixin_order",
    "check_valid_tag_types",
    "check_estimator_tags_renamed",
]


@pytest.mark.parametrize("check", CHECKS)
def test_the_estimator_checks(check):
    getattr(estimator_checks, check)("TextClassifier", TextClassifier())


def test_searching_in_a_pipeline_and_saving(tmp_path):
    texts, labels = random_corpus(600, words=30)
    frame = pd.DataFrame({"body": texts, "other": 0})
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["body"])), TextClassifier())
    search = GridSearchCV(pipeline, {"textclassifier__ngrams": [1, 2]}, cv=2, scoring="neg_log_loss").fit(frame, labels)
    joblib.dump(search, tmp_path / "search")
    assert joblib.load(tmp_path / "search").predict(frame).tolist() == search.predict(frame).tolist()
    assert cross_val_score(TextClassifier(), TEXTS * 2, LABELS * 2, cv=2, n_jobs=2).min() == 1
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(["a"])


@pytest.mark.parametrize("labels", [LABELS, [7, 7, 7, 2, 2, 5], pd.Series(LABELS, dtype="category")])
def test_the_answer_is_always_a_class(labels):
    fitted = TextClassifier().fit(TEXTS, labels)
    assert fitted.classes_.tolist() == sorted(set(labels))
    assert fitted.predict(["parcel", "zzz"]).tolist() == [labels[5], labels[0]]
    assert fitted.predict_proba(["zzz"]).max() == 0.5


def test_partial_fit_needs_no_classes_up_front():
    partial = TextClassifier().partial_fit(TEXTS[:2], LABELS[:2])
    assert partial.predict(["parcel"]).tolist() == ["billing"]
    for text, label in zip(TEXTS[2:], LABELS[2:], strict=True):
        partial.partial_fit([text], [label])
    assert np.array_equal(partial.predict_proba(TEXTS), TextClassifier().fit(TEXTS, LABELS).predict_proba(TEXTS))
    assert partial.partial_fit(["a"], ["login"], classes=["a", "z"]).predict_proba(["a"]).shape == (1, 5)


def test_whole_weights_are_copies():
    texts, labels = random_corpus(200)
    weights = np.arange(200) % 4
    repeated = TextClassifier().fit(np.repeat(texts, weights), np.repeat(labels, weights))
    assert TextClassifier().fit(texts, labels, weights).model_.to_bytes() == repeated.model_.to_bytes()


def test_any_weights_match_scikit_learn():
    (texts, labels), weights = random_corpus(200), np.random.default_rng(0).random(200) * 3
    vectors = CountVectorizer().fit_transform(texts)
    expected = ComplementNB().fit(vectors, labels, weights).predict_joint_log_proba(vectors)
    fitted = TextClassifier(algorithm="cbayes", weighting="counts", alpha=1, ngrams=1).fit(texts, labels, weights)
    assert fitted.model_.scores(texts) == approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TEXTS, LABELS, [1] * 5), "sample_weight has 5"),
        ((TEXTS, LABELS, [-1] * 6), "sample_weight must"),
        ((TEXTS, np.linspace(0, 1, 6)), "continuous"),
        (("refund", LABELS), "one string"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        TextClassifier().fit(*arguments)
