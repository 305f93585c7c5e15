"""Advice on encoders, with tiny ones and a hub that is a folder."""

import shutil
from pathlib import Path

import pytest

import howdah
from howdah.encoder import finding
from howdah.encoder.running import Encoder
from howdah.model.model import state_of
from tests.advice.messages import says
from tests.learning.test_encoder import LABELS, TEXTS, build, fresh_process, hub  # noqa: F401
from tests.samples import ROOT, write_jsonl

MORE = ["late late", "refund"], ["a", "b"]


def trained(encoder):
    return howdah.train(TEXTS, LABELS, encoder=encoder)


def encoder_of(model):
    return state_of(model).features.encoder.name


@pytest.mark.parametrize(
    "line", ["predict m --text red", "explain m --text red", "test m a.jsonl", "update m b.jsonl -o n"]
)
def test_the_encoders_folder_is_named(run, monkeypatch, line):
    trained(build(Path("tiny"))).save("m")
    write_jsonl(Path("a.jsonl"), TEXTS, LABELS)
    write_jsonl(Path("b.jsonl"), *MORE)
    expected = run(line)
    finding._open.clear()
    with says("Name a folder that holds it"):
        run(line)
    assert run(f"{line} --encoder tiny") == expected
    finding._open.clear()
    monkeypatch.setenv("HOWDAH_ENCODER", "tiny")
    assert run(line) == expected


def test_another_pooling_is_chosen(tmp_path):
    with says("pools its tokens"):
        trained(build(tmp_path / "odd", {"1_Pooling/config.json": {"pooling_mode_weightedmean_tokens": True}}))
    assert encoder_of(trained(build(tmp_path / "usual"))) == "usual"


def test_a_whole_copy_is_fetched(tmp_path):
    (build(tmp_path / "copy", data="tensors") / "tensors").unlink()
    with says("lacks its file"):
        trained(tmp_path / "copy")
    assert encoder_of(trained(build(tmp_path / "copy", data="tensors"))) == "copy"


def test_without_a_network_a_copy_is_given(hub, tmp_path):  # noqa: F811
    shutil.rmtree(hub.cache)
    hub.is_reachable = False
    with says("Without a network"):
        trained("owner/tiny")
    assert encoder_of(trained(tmp_path / "remote")) == "remote"


def test_one_with_an_onnx_file_is_chosen(hub, tmp_path):  # noqa: F811
    shutil.rmtree(hub.cache)
    (tmp_path / "remote/onnx").rename(tmp_path / "onnx")
    with says("has no ONNX file"):
        trained("owner/plain")
    (tmp_path / "onnx").rename(tmp_path / "remote/onnx")
    assert encoder_of(trained("owner/tiny")) == "owner/tiny"


def test_models_get_the_same_encoder(tmp_path):
    model = trained(build(tmp_path))
    with says("the same --encoder"):
        howdah.merge(model, howdah.train(*MORE))
    assert howdah.merge(model, howdah.train(*MORE, encoder=tmp_path)).documents == 8


def test_an_older_model_is_trained_again_or_updated(monkeypatch):
    monkeypatch.setenv("HOWDAH_ENCODER", str(folder := ROOT / "tests/data/encoder"))
    older, newer = howdah.load(folder / "model.howdah"), howdah.train(*MORE, encoder=folder)
    with says("Train the older one again"):
        howdah.merge(older, newer)
    assert howdah.merge(trained(folder), newer).documents == 8
    assert older.update(*MORE).documents == older.documents + 2


def test_documents_are_taken_out_where_vectors_round_alike(tmp_path, monkeypatch):
    model, real = trained(build(tmp_path)), Encoder._pooled
    monkeypatch.setenv("HOWDAH_ENCODER", str(tmp_path))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(Encoder, "_pooled", lambda self, ids: real(self, ids) + 1e-3)
        elsewhere.setattr(finding, "_open", {})
        with says("rounds its vectors otherwise"):
            model.forget(TEXTS[:1], LABELS[:1])
        assert trained(tmp_path).forget(TEXTS[:1], LABELS[:1]).documents == 5
    assert model.forget(TEXTS[:1], LABELS[:1]).documents == 5
