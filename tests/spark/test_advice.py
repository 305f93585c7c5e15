"""Advice that takes a cluster to follow. tests/advice has the rest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import howdah
import howdah.spark
from tests.advice.messages import cases, says
from tests.advice.shell import Shell
from tests.samples import LABELS, TEXTS
from tests.servers import free_port

TRAIN, PREDICT = "train base.jsonl -o m", "predict base.howdah base.jsonl --spark local"
FILTER = "filter base.howdah base.jsonl --keep billing --spark local"


@pytest.fixture
def run(spark, tmp_path, base_model, monkeypatch, capsys):
    """With any master, a command uses the session that is running."""
    return Shell(tmp_path, base_model, monkeypatch, capsys)


@pytest.fixture
def frame(spark):
    return spark.createDataFrame(list(zip(TEXTS, LABELS, strict=True)), ["text", "label"]).coalesce(1)


@cases(
    "line, refusal, cures, printed",
    [
        (
            f"{TRAIN} --spark local --refine",
            says("Leave out --refine, or --spark"),
            [f"{TRAIN} --spark local", f"{TRAIN} --refine"],
            "from 6 documents",
        ),
        (
            f"{TRAIN} --spark local --memory 1GB",
            says("more --partitions need less"),
            [f"{TRAIN} --spark local --partitions 3"],
            "from 6 documents",
        ),
        (
            "train /dev/null -o m --spark local",
            says("cannot read a pipe"),
            [f"{TRAIN} --spark local"],
            "from 6 documents",
        ),
        (PREDICT, says("the executors read and write"), [f"{PREDICT} -o out.parquet"], "Wrote 6 rows"),
        (FILTER, says("cannot use a pipe"), [f"{FILTER} -o kept.jsonl"], "kept 3"),
    ],
)
def test_another_line_cures_it(run, line, refusal, cures, printed):
    with refusal:
        run(line)
    for cure in cures:
        assert printed in run(cure)


@cases("scheme, refusal", [("", says("not a folder of parts")), ("file://", says("{} exists. Remove it"))])
def test_an_output_is_removed_first(run, scheme, refusal):
    (folder := Path("out.parquet").absolute()).mkdir()
    (folder / "notes").touch()
    with refusal:
        run(f"{PREDICT} -o {scheme}{folder}")
    shutil.rmtree(folder)
    run(f"{PREDICT} -o {scheme}{folder}")
    assert pq.read_table(folder)["label"].to_pylist() == LABELS


def test_a_dataframe_is_given(frame, base_model):
    with says("Give a Spark DataFrame"):
        howdah.spark.train(TEXTS)
    assert howdah.spark.train(frame).to_bytes() == base_model.to_bytes()


def test_a_new_column_gets_another_name(frame, base_model):
    with says("The DataFrame has a column"):
        howdah.spark.predict(base_model, frame, prediction_column="label")
    assert [
        row.answer for row in howdah.spark.predict(base_model, frame, prediction_column="answer").collect()
    ] == LABELS


def test_an_empty_stage_gets_a_model(frame, base_model):
    with says("This HowdahModel is empty"):
        howdah.spark.HowdahModel().transform(frame)
    for stage in (howdah.spark.HowdahModel(base_model), howdah.spark.HowdahClassifier().fit(frame)):
        assert [row.prediction for row in stage.transform(frame).collect()] == LABELS


def test_a_session_is_started(master, cli):
    code = """
import howdah, howdah.spark
try:
    howdah.spark.train(howdah.read("base.jsonl"))
except howdah.HowdahError as error:
    print(error)
with howdah.spark.session("local[1]"):
    print(howdah.spark.train(howdah.read("base.jsonl")))
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=cli.folder, text=True)
    says("There is no Spark session").check(printed)
    assert "6 documents" in printed


def test_a_master_and_a_python_are_given(master, cli):
    train = [*TRAIN.split(), "--spark"]
    says("is for a run under spark-submit").check(cli.error(*train, "submit"))
    says("is no master").check(cli.error(*train, "cluster"))
    says("Check that it runs").check(cli.error(*train, f"spark://127.0.0.1:{free_port()}"))
    lost = os.environ | {"PYSPARK_PYTHON": str(cli.folder / "python")}
    says("set PYSPARK_PYTHON").check(cli.error(*train, "local[*]", env=lost))
    assert "from 6 documents" in cli(*train, "local[*]", env=os.environ | {"PYSPARK_PYTHON": sys.executable})
