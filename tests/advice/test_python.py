"""Advice on the library's arguments."""

import numpy as np
import pytest

import howdah
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.mahout import export_model
from howdah.sklearn import TextClassifier
from tests.advice.messages import cases, says
from tests.samples import LABELS, TEXTS, write_jsonl

TWO = ["one", "two"]


@cases(
    "wrong, refusal, right, settings, labels",
    [
        ((TWO, [1, "b"]), says("Convert them to one type"), (TWO, ["1", "b"]), {}, ["1", "b"]),
        ((TWO,), says("Pass texts and labels"), (TWO, ["a", "b"]), {}, ["a", "b"]),
        (
            (TWO, [[1, 0], [1, 1]]),
            says("rows of 0 and 1"),
            (TWO, [["a"], ["a", "b"]]),
            {"multi_label": True},
            ["a", "b"],
        ),
    ],
)
def test_other_columns_cure_it(wrong, refusal, right, settings, labels):
    with refusal:
        howdah.train(*wrong, **settings)
    assert howdah.train(*right, **settings).labels == labels


def test_a_corpus_brings_its_labels(base_model, tmp_path):
    corpus = howdah.read(write_jsonl(tmp_path / "a.jsonl", TEXTS, LABELS))
    with says("Leave out `labels`"):
        howdah.train(corpus, LABELS)
    assert howdah.train(corpus).to_bytes() == base_model.to_bytes()


def test_one_string_is_put_in_a_list_or_read(base_model, saved):
    with says("Put it in a list"):
        base_model.predict("refund")
    assert base_model.predict(["refund"]) == base_model.predict(howdah.read(saved("refund", "a.txt"))) == ["billing"]


def test_a_text_past_the_limit_is_cut(base_model):
    text = "refund".ljust(MAX_DOCUMENT_BYTES + 1)
    with says("Cut it into parts"):
        base_model.predict([text])
    assert base_model.predict([text[:9], text[9:]]) == ["billing", None]


def test_merge_takes_the_models_themselves(base_model):
    with says("Give the models to merge"):
        howdah.merge([base_model, base_model])
    assert howdah.merge(base_model, base_model).documents == 12


def test_an_adapter_takes_a_model_and_not_its_path(tmp_path):
    howdah.train(TEXTS, LABELS, weighting="mahout", tokenizer="whitespace").save(path := tmp_path / "m")
    with says("Give a model from howdah.train"):
        export_model(path, tmp_path / "out")
    export_model(howdah.load(path), tmp_path / "out")
    assert (tmp_path / "out/trainer-tfIdf").is_dir()


def test_explain_takes_two_labels(base_model):
    with says("Name two different labels"):
        base_model.explain("refund", label="billing", against="billing")
    assert base_model.explain("refund", label="billing", against="login").margin > 0


def test_rows_without_a_label_are_dropped():
    with says("Drop or mend those rows"):
        TextClassifier().fit([*TEXTS, "walrus"], np.array([*LABELS, None]))
    assert TextClassifier().fit(TEXTS, np.array(LABELS, object)).predict(["refund"]) == ["billing"]


@pytest.mark.parametrize(("refine", "weights", "documents"), [(True, None, 6), (False, [2] * 6, 12)])
def test_refine_or_weights_are_left_out(refine, weights, documents):
    with says("Leave out one of them."):
        TextClassifier(refine=True).fit(TEXTS, LABELS, [2] * 6)
    assert TextClassifier(refine=refine).fit(TEXTS, LABELS, weights).model_.documents == documents
