"""A model that a release has saved opens, whole, in every later one and on every Python."""

import json
import pickle

import pytest
from pytest import approx

import howdah
from howdah.core.kinds import Kind
from howdah.storage.container import decode
from howdah.storage.migrations import MIGRATIONS
from howdah.storage.schema import FORMAT_VERSION, SECTIONS
from tests.samples import ROOT

SAVED = sorted(ROOT.glob("tests/data/format-*/*.howdah"))


@pytest.fixture(autouse=True)
def tiny_encoder(request, monkeypatch):
    if "encoder" in request.node.name:
        pytest.importorskip("onnxruntime")
        monkeypatch.setenv("HOWDAH_ENCODER", str(ROOT / "tests/data/encoder"))


def test_every_format_has_saved_models_and_every_earlier_one_a_migration():
    assert {path.parent.name for path in SAVED} == {f"format-{n}" for n in range(1, FORMAT_VERSION + 1)}
    assert list(MIGRATIONS) == list(range(1, FORMAT_VERSION))


def test_the_saved_models_of_the_newest_format_have_every_kind_and_section():
    stored = [decode(path.read_bytes(), path.name, True) for path in SAVED]
    newest = [own for own in stored if own.version == FORMAT_VERSION]
    assert {own.description["kind"] for own in newest} == set(Kind)
    assert {name.partition(".")[0] for own in newest for name in own.arrays} == set(SECTIONS)


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_saved_model_gives_its_saved_predictions(path, saved_again):
    model = pickle.loads(pickle.dumps(howdah.load(path))) if saved_again else howdah.load(path)
    for line in path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines():
        expected = json.loads(line)
        (row,) = model.predict_rows([expected["text"]], scores=True)
        assert (row["label"], row.get("labels")) == (expected["label"], expected.get("labels"))
        assert row["probability"] == approx(expected["probability"], abs=1e-9)
        assert list(row["scores"].values()) == approx(list(expected["scores"].values()), abs=1e-9)


@pytest.mark.parametrize("name", ["log-tfidf", "classic", "mahout", "counts"])
def test_the_sums_of_a_saved_model_are_still_those_that_training_makes(name):
    model = howdah.load(ROOT / f"tests/data/format-1/{name}.howdah")
    assert model.forget(["股票上涨 ฉันชอบ 😡 🇫🇷"], ["login"], unchecked=True).predict(["😡", "password"]) == [
        None,
        "login",
    ]


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_model_has_its_kind_and_can_be_updated_if_it_could_be(path):
    model = howdah.load(path)
    kinds = {"twcnb": "two-pass", "analyzer": "imported", **{kind: kind for kind in Kind}}
    assert model.kind == kinds.get(path.stem, "compact" if path.stem.startswith("compact") else "full")
    if (model := model.without_refinement()).kind == "full":
        updated = model.update(["walrus"], model.labels[1:2])
        assert updated.documents == model.documents + 1
        assert "walrus" not in dict(model.explain("walrus").words)
        assert "walrus" in dict(updated.explain("walrus").words)


def test_a_pickle_of_format_1_opens():
    content = (ROOT / "tests/data/format-1/counts.howdah").read_bytes()
    arguments = pickle.dumps((content, "in the pickle"), 3)[2:-1]
    assert pickle.loads(b"\x80\x03chowdah.model.file\nfrom_bytes\n" + arguments + b"R.").predict(["parcel"]) == [
        "shipping"
    ]
