"""No output may be an input."""

import os
import shutil

import pytest

import howdah
from tests.samples import GOLDEN, LABELS, TEXTS, write_jsonl

FILTER = ["filter", "base.howdah", "in.jsonl", "--keep", "billing", "-o"]


@pytest.mark.parametrize(
    "command",
    [
        [*FILTER, "base.howdah"],
        [*FILTER, "hard.jsonl"],
        [*FILTER, "in.jsonl"],
        pytest.param(["predict", "base.howdah", "in.jsonl", "-o", "soft.csv"], marks=pytest.mark.posix),
        pytest.param(["predict", "base.howdah", "--text", "refund", "-o", "soft.csv"], marks=pytest.mark.posix),
        pytest.param(["test", "base.howdah", "in.jsonl", "--report", "soft.html"], marks=pytest.mark.posix),
        ["compact", "base.howdah", "--size", "1MB", "-o", "./base.howdah"],
        ["train", "in.jsonl", "--encoder", "encoder", "-o", "encoder/model.onnx"],
        ["train", "base.jsonl", "--unlabelled", "encoder/model.onnx", "-o", "encoder/model.onnx"],
        ["suggest", "in.jsonl", "-o", "in.jsonl"],
        ["audit", "in.jsonl", "--encoder", "encoder", "-o", "encoder/notes.csv"],
    ],
    ids=" ".join,
)
def test_an_input_is_left_as_it_was(cli, command):
    folder = cli.folder
    write_jsonl(folder / "in.jsonl", TEXTS, LABELS)
    os.link(folder / "base.howdah", folder / "hard.jsonl")
    if command[-1].startswith("soft"):
        (folder / command[-1]).symlink_to("base.howdah")
    (folder / "encoder").mkdir()
    for name in ("model.onnx", "notes.csv"):
        (folder / "encoder" / name).write_text("kept")
    before = (folder / command[-1]).read_bytes()
    assert "also an input" in cli.error(*command)
    assert (folder / command[-1]).read_bytes() == before


def test_a_model_may_be_saved_again_in_the_folder_that_it_is_imported_from(cli):
    shutil.copytree(GOLDEN / "cbayes_ng1/model", cli.folder / "model")
    command = ["mahout", "import", "model", "--type", "cbayes", "-o"]
    assert "also an input" in cli.error(*command, next((cli.folder / "model").rglob("part-*")))
    cli(*command, "model/own.howdah")
    assert "Saved" in cli(*command, "model/own.howdah")


def test_a_revision_may_replace_its_model(cli):
    cli("relabel", "base.howdah", "billing=money", "-o", "base.howdah")
    assert "money" in howdah.load(cli.folder / "base.howdah").labels
