"""A model that a release has saved opens, whole, in every later one and on every Python."""

import json

import pytest
from pytest import approx

import howdah
from howdah.model.container import FORMAT_VERSION
from tests.samples import ROOT

SAVED = sorted(ROOT.glob("tests/data/format-*/*.howdah"))


def test_every_format_version_has_saved_models():
    assert {path.parent.name for path in SAVED} == {f"format-{n}" for n in range(1, FORMAT_VERSION + 1)}


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_model_gives_its_saved_predictions(path):
    model = howdah.load(path)
    for line in path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines():
        expected = json.loads(line)
        (row,) = model.predict_rows([expected["text"]], scores=True)
        assert (row["label"], row.get("labels")) == (expected["label"], expected.get("labels"))
        assert row["probability"] == approx(expected["probability"], abs=1e-9)
        assert list(row["scores"].values()) == approx(list(expected["scores"].values()), abs=1e-9)
    assert model.to_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["log-tfidf", "classic", "mahout", "counts"])
def test_the_sums_of_a_saved_model_are_still_those_that_training_makes(name):
    model = howdah.load(ROOT / f"tests/data/format-1/{name}.howdah")
    assert model.forget(["股票上涨 ฉันชอบ 😡 🇫🇷"], ["login"]).predict(["😡", "password"]) == [None, "login"]
