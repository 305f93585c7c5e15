"""Tiny encoders that are built here, whose vectors can be worked out by hand, and a hub that is a folder."""

import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import howdah
from howdah.encoder import finding
from howdah.encoder.files import EncoderFiles
from howdah.encoder.running import MOST_TOKENS, UNIT, Encoder
from howdah.errors import HowdahError
from howdah.model.file import from_bytes
from howdah.model.model import state_of
from tests.samples import ROOT

WORDS = ["[UNK]", "[CLS]", "[SEP]", "query", ":", "red", "blue", "late", "refund", "股票", "Red"]
TEXTS, LABELS = ["red late", "blue refund", "red", "refund blue late", "red red", "blue"], ["a", "b"] * 3


def build(folder, settings=None, weights="model.onnx", scale=1.0, data=None, inputs=(), positions=512):
    """A token's vector has a 1 in the token's own place."""
    (folder / weights).parent.mkdir(parents=True, exist_ok=True)
    table = np.eye(len(WORDS), dtype=np.float32)
    table[0, 0] = scale
    tensors = [numpy_helper.from_array(table, "table")]
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])]
    if "position_ids" in inputs:
        tensors.append(numpy_helper.from_array(np.zeros((positions, len(WORDS)), np.float32), "positions"))
        nodes += [helper.make_node("Gather", ["positions", "position_ids"], ["placed"])]
        nodes += [helper.make_node("Add", ["tokens", "placed"], ["sum"])]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("input_ids", *inputs)],
        [helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, [1, "n", len(WORDS)])],
        tensors,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / weights, save_as_external_data=bool(data), location=data, size_threshold=0)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
    }
    for name, content in {"tokenizer.json": tokenizer, **(settings or {})}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


def direction(*windows):
    """That of some windows of tokens, by hand."""
    counts = [np.array([window.split().count(word) for word in WORDS]) for window in windows]
    total = sum(own / np.linalg.norm(own) for own in counts)
    return pytest.approx(UNIT * total / np.linalg.norm(total), abs=0.51)


def vector(folder, text, **options):
    return Encoder(EncoderFiles.of(folder), **options).vector(text)


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    monkeypatch.setattr(finding, "_open", {})


def test_a_long_text_is_read_in_windows_up_to_a_bound(tmp_path):
    folder = build(tmp_path, {"sentence_bert_config.json": {"max_seq_length": 5}})
    assert vector(folder, "red 股票") == direction("[CLS] red 股票 [SEP]")
    assert vector(folder, "red red blue refund") == direction("[CLS] red red [SEP]", "[CLS] blue refund [SEP]")
    assert vector(folder, "red " * (MOST_TOKENS - 1) + "refund late")[7:9].astype(bool).tolist() == [False, True]
    assert vector(folder, "red red blue refund", as_in_format_2=True) == direction("[CLS] red red blue [SEP]")


@pytest.mark.parametrize(
    "usage",
    [
        {"prompts": {"query": "query: ", "passage": "late "}, "default_prompt_name": None},
        {"prompts": {"query": "late ", "own": "query: "}, "default_prompt_name": "own"},
        {"prompts": {"query": "late ", "Classification": "query: "}, "default_prompt_name": "query"},
    ],
)
def test_each_window_has_the_encoders_own_prompt(tmp_path, usage):
    settings = {"config_sentence_transformers.json": usage, "sentence_bert_config.json": {"max_seq_length": 5}}
    folder = build(tmp_path, settings)
    assert vector(folder, "red blue") == direction("[CLS] query : red [SEP]", "[CLS] query : blue [SEP]")
    assert vector(folder, "red", as_in_format_2=True) == direction("[CLS] red [SEP]")
    build(tmp_path, {"1_Pooling/config.json": {"pooling_mode_mean_tokens": True, "include_prompt": False}})
    assert vector(folder, "red") == direction("red [SEP]")


def test_the_text_is_lowered_only_if_the_encoder_says_so(tmp_path):
    assert vector(build(tmp_path), "Red") == direction("[CLS] Red [SEP]")
    lowering = build(tmp_path, {"sentence_bert_config.json": {"do_lower_case": True}})
    assert vector(lowering, "Red") == direction("[CLS] red [SEP]")


@pytest.mark.parametrize(
    "settings",
    [{"tokenizer_config.json": {"model_max_length": None}}, {"sentence_bert_config.json": {"max_seq_length": 2048}}],
)
def test_positions_and_odd_lengths(tmp_path, settings):
    folder = build(tmp_path, settings, inputs=["position_ids"])
    assert vector(folder, "red " * 700) == direction(f"[CLS] {'red ' * 350} [SEP]")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": ["offsets"]}, "it takes 'offsets', and Howdah gives only"),
        ({"inputs": ["position_ids"], "positions": 40}, "cannot be run"),
        ({"settings": {"modules.json": [7]}}, "damaged file of settings"),
        ({"settings": {"sentence_bert_config.json": {"max_seq_length": 2}}}, "no room"),
    ],
)
def test_what_cannot_run_stops(tmp_path, options, message):
    with pytest.raises(HowdahError, match=message):
        howdah.train([*TEXTS, "red " * 100], [*LABELS, "a"], encoder=build(tmp_path, **options))


def reopened(model):
    finding._open.clear()
    return finding.encoder_of(state_of(from_bytes(model.to_bytes(), "it")).features.encoder)


@pytest.mark.parametrize("data", ["model.onnx_data", "tensors.bin"])
def test_weights_in_another_file_are_pinned(tmp_path, monkeypatch, data):
    one, other = build(tmp_path / "one", data=data), build(tmp_path / "other", data=data, scale=2)
    assert (one / "model.onnx").read_bytes() == (other / "model.onnx").read_bytes()
    model = howdah.train(TEXTS, LABELS, encoder=one)
    with pytest.raises(HowdahError, match="same --encoder"):
        howdah.merge(model, howdah.train(TEXTS, LABELS, encoder=other))
    monkeypatch.setenv("HOWDAH_ENCODER", str(other))
    with pytest.raises(HowdahError, match="other weights"):
        reopened(model)
    (other / data).unlink()
    with pytest.raises(HowdahError, match=f"lacks its file {data}. Get a whole copy"):
        reopened(model)
    shutil.copy(one / data, other)
    assert reopened(model).files.folder == other


def test_data_outside_the_folder_is_refused(tmp_path):
    path = build(tmp_path, data="abcdata") / "model.onnx"
    path.write_bytes(path.read_bytes().replace(b"abcdata", b"../data"))
    with pytest.raises(HowdahError, match="not in its own folder"):
        EncoderFiles.of(tmp_path)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """What it offers is in `remote`, and `cache` is laid out as the real one's snapshots are."""
    remote, cache = tmp_path / "remote", tmp_path / "cache" / ("c0ffee" * 6)
    build(
        remote, {"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, "onnx/model.onnx", data="model.onnx_data"
    )
    build(remote, weights="onnx/model_quantized.onnx", scale=2)
    state = SimpleNamespace(cache=cache, is_reachable=True)

    def model_info(*_, **__):
        if not state.is_reachable:
            raise ConnectionError
        names = (path.relative_to(remote).as_posix() for path in remote.rglob("*.*"))
        return SimpleNamespace(sha=cache.name, siblings=[SimpleNamespace(rfilename=name) for name in names])

    def download(*_, allow_patterns, **__):
        model_info()
        for name in allow_patterns:
            (cache / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(remote / name, cache / name)
        return cache

    def look_up(_, name, **__):
        return str(cache / name) if (cache / name).exists() else None

    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", look_up)
    download(allow_patterns=["tokenizer.json", "onnx/model.onnx"])  # as another program has left it
    return state


@pytest.mark.posix  # it deletes files that are open
def test_a_model_names_its_files_and_gets_just_those(hub):
    model = howdah.train(TEXTS, LABELS, encoder="owner/tiny")
    names = ("onnx/model.onnx", "onnx/model.onnx_data", "tokenizer.json", "1_Pooling/config.json")
    assert state_of(model).features.encoder.files == names
    shutil.rmtree(hub.cache)
    assert reopened(model).vector("red red") == direction("[CLS] red [SEP]")
    assert not (hub.cache / "onnx/model_quantized.onnx").exists()
    hub.is_reachable = False
    assert reopened(model).files.names == names
    assert howdah.train(TEXTS, LABELS, encoder="owner/tiny").to_bytes() == model.to_bytes()


def test_a_model_of_format_2_finds_its_file_by_the_checksum(hub):
    files = EncoderFiles.of(hub.cache.parent.parent / "remote", "onnx/model.onnx")
    recorded = finding.EncoderName("owner/tiny", hub.cache.name, files.checksum(as_in_format_2=True))
    shutil.rmtree(hub.cache)
    assert finding.encoder_of(recorded).files.names == files.names


def test_a_released_model_with_an_encoder_gives_its_saved_answers(monkeypatch):
    folder = ROOT / "tests/data/encoder"
    monkeypatch.setenv("HOWDAH_ENCODER", str(folder))
    saved, model = json.loads((folder / "answers.json").read_text()), howdah.load(folder / "model.howdah")
    assert state_of(model).encoder.is_of_format_2
    assert model.predict_proba(list(saved)) == pytest.approx(np.array(list(saved.values())))
    assert model.forget(TEXTS[:1], LABELS[:1]).summary()["documents"] == model.summary()["documents"] - 1


def test_another_rounding_is_noticed_before_anything_is_taken_out(tmp_path, monkeypatch):
    folder = build(tmp_path)
    model = from_bytes(howdah.train(TEXTS, LABELS, encoder=folder).to_bytes(), "it")
    with monkeypatch.context() as elsewhere:
        real = Encoder._pooled
        elsewhere.setattr(Encoder, "_pooled", lambda self, ids: real(self, ids) + 1e-3)
        elsewhere.setattr(finding, "_open", {})
        other = howdah.train(["late late", "refund"], ["a", "b"], encoder=folder)
        for revise in (lambda: model.forget(TEXTS[:1], ["a"]), lambda: model.update(TEXTS[:1], ["b"])):
            with pytest.raises(HowdahError, match=r"same version of ONNX Runtime.*train again"):
                revise()
        grown = model.update(["late"], ["a"])
        assert grown.update([*TEXTS, "late"], [*LABELS, "a"]).forget(["late"], ["a"]).labels == ["a", "b"]
    assert model.forget(TEXTS[:1], ["a"]).summary()["documents"] == 5
    for mixed in (grown, howdah.merge(model, other)):
        with pytest.raises(HowdahError, match="rounds its vectors otherwise"):
            mixed.forget(TEXTS[:1], ["a"])
