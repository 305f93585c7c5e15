"""Advice on the tables that are written, and on `filter`."""

import json
import os
import shutil
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import howdah
from howdah.operations.filter.journal import NAME, WAITING, sole_writer
from tests.advice.messages import cases, says
from tests.samples import plant, rows_of, texts_of

ROWS = '{"text": "refund"}\n{"text": "parcel"}\n'
ENVELOPE = "From a Mon Jan  1 10:00:00 2024\n"
MBOX = f"{ENVELOPE}Subject: refund\n\n{ENVELOPE}Subject: parcel\n\n"
FILTER = "filter base.howdah --keep billing"


@pytest.fixture
def shards(run):
    plant(Path(), {"in/a.jsonl": ROWS, "in/b.jsonl": ROWS, "mine/notes": "mine", "file": "mine"})


@cases(
    "files, line, refusal, cures",
    [
        (
            {"a.jsonl": '{"text": "one", "label": "a\\tb"}'},
            "a.jsonl -o b.txt",
            says("does not fit on a line"),
            ["a.jsonl -o b.jsonl"],
        ),
        (
            {
                "a.jsonl": f'{{"n": {2**60 + 1}, "text": "one", "label": "a"}}',
                "c.jsonl": '{"n": 0.5, "text": "two", "label": "b"}',
            },
            "a.jsonl c.jsonl --keep-columns -o b.parquet",
            says("Parquet cannot hold"),
            ["a.jsonl c.jsonl --keep-columns -o b.jsonl"],
        ),
    ],
)
def test_another_format_holds_it(run, files, line, refusal, cures):
    plant(Path(), files)
    with refusal:
        run(f"convert {line}")
    for cure in cures:
        run(f"convert {cure}")
        assert rows_of(cure.split()[-1]) == rows_of(*files)


@cases("texts, refusal", [(["refund"] * 5, says("A sheet holds {} rows")), (["refund" * 6000], says("has a cell of"))])
def test_csv_holds_what_a_sheet_cannot(base_model, tmp_path, monkeypatch, texts, refusal):
    monkeypatch.setattr("howdah.corpus.writers.workbook.MOST_ROWS", 4)
    with refusal:
        base_model.predict_to(texts, tmp_path / "a.xlsx", keep_columns=True)
    base_model.predict_to(texts, tmp_path / "a.csv", keep_columns=True)
    assert texts_of(tmp_path / "a.csv") == texts


@pytest.mark.parametrize("cure", ["--keep-columns -o out.parquet", "-o out.csv", "-o out.jsonl"])
def test_ids_of_two_types_are_written(run, cure):
    plant(Path(), {"a.jsonl": '{"id": 1, "text": "refund"}', "b.jsonl": '{"id": "x", "text": "parcel"}'})
    with says("The ids are numbers at first"):
        run("predict base.howdah a.jsonl b.jsonl -o out.parquet")
    run(f"predict base.howdah a.jsonl b.jsonl {cure}")
    assert rows_of(cure.split()[-1], label_column="label", text_column="id") == [("billing", "1"), ("shipping", "x")]


def test_timestamps_are_saved_in_microseconds(run):
    times = {"at": pa.array([1_234_567_891], pa.timestamp("ns")), "end": [datetime(9999, 12, 31)]}
    table = pa.table({"text": ["refund"], **times})
    pq.write_table(table, "a.parquet", use_deprecated_int96_timestamps=True)
    with says("Save them in microseconds"):
        run(f"{FILTER} a.parquet -o b.parquet")
    pq.write_table(table, "a.parquet", coerce_timestamps="us", allow_truncated_timestamps=True)
    run(f"{FILTER} a.parquet -o b.parquet")
    assert pq.read_table("b.parquet") == pq.read_table("a.parquet")


@cases(
    "arguments, refusal, cures",
    [
        ("in -o out --drop login", says("either to --keep or to --drop"), ["in -o out"]),
        (
            "in -o out --threshold 0.5 --share 0.5",
            says("at most one of"),
            ["in -o out --threshold 0.5", "in -o next --share 0.5"],
        ),
        ("in -o out --score-column text", says("another --score-column"), ["in -o out --score-column p"]),
        ("in -o file", says("and is not a folder. Choose"), ["in -o out"]),
        ("in -o mine", says("not a folder that filter wrote"), ["in -o out"]),
        ("in -o out --rejects mine", says("is not empty. Remove it"), ["in -o out --rejects rest"]),
        ("in -o out --rejects mine --resume", says("is not empty. Remove it"), ["in -o out --rejects rest --resume"]),
        ("in -o out --rejects out/rest", says("-o and --rejects are the same"), ["in -o out --rejects rest"]),
        ("in -o in/out", says("one inside the other"), ["in -o out"]),
        ("in -o file:///out", says("Copy its output from there"), ["in -o out"]),
        (
            "in -o a.jsonl --rejects b.jsonl",
            says("Give -o FOLDER.", "is then a folder too"),
            ["in -o out --rejects rest"],
        ),
        ("in in/a.jsonl -o out", says("Name each once"), ["in/b.jsonl in/a.jsonl -o out"]),
    ],
)
def test_other_arguments_let_filter_run(run, shards, arguments, refusal, cures):
    with refusal:
        run(f"{FILTER} {arguments}")
    for cure in cures:
        assert "Read 4 documents, and kept 2" in run(f"{FILTER} {cure}")


def remove(*folders):
    for folder in folders:
        shutil.rmtree(folder)


def leave_a_wrong_record():
    plant(Path("out", WAITING), {"x.record": json.dumps({"a.jsonl": {}})})


@cases(
    "first, meanwhile, second, refusal, mend, third",
    [
        ("", None, "", says("holds an earlier run"), None, "--resume"),
        ("", None, "", says("holds an earlier run"), lambda: remove("out"), ""),
        ("", None, "", says("holds an earlier run"), None, "-o next"),
        ("--rejects rest", None, "--rejects rest", says("remove both"), None, "--rejects rest --resume"),
        (
            "--rejects rest",
            None,
            "--rejects rest",
            says("remove both"),
            lambda: remove("out", "rest"),
            "--rejects rest",
        ),
        ("--rejects rest", None, "--rejects rest", says("remove both"), None, "-o next --rejects others"),
        ("", None, "--resume --share 0.5", says("Cannot resume"), None, "--resume --share 0.5 -o next"),
        (
            "",
            lambda: Path("out", NAME).write_text("{"),
            "--resume",
            says("cannot be resumed"),
            lambda: remove("out"),
            "--resume",
        ),
        ("", leave_a_wrong_record, "--resume", says("the run cannot go on"), lambda: remove("out"), "--resume"),
        (
            "",
            lambda: os.rename("in/b.jsonl", "in/c.jsonl"),
            "--resume",
            says("no longer an input"),
            lambda: os.rename("out/b.jsonl", "b.jsonl"),
            "--resume",
        ),
    ],
)
def test_a_second_run_into_a_folder(run, shards, first, meanwhile, second, refusal, mend, third):
    line = f"{FILTER} in -o out"
    run(f"{line} {first}")
    if meanwhile:
        meanwhile()
    with refusal:
        run(f"{line} {second}")
    if mend:
        mend()
    assert "Read 4 documents, and kept 2" in run(f"{line} {third}")
    assert texts_of("next" if "next" in third else "out") == ["refund"] * 2


def test_another_filter_is_waited_for(run, shards):
    with sole_writer(Path("out")):
        with says("Wait for it"):
            run(f"{FILTER} in -o out")
        run(f"{FILTER} in -o next")
    run(f"{FILTER} in -o out")
    assert texts_of("out") == texts_of("next") == ["refund"] * 2


def test_filter_takes_files(base_model, saved, tmp_path):
    with says("Give it howdah.read(path)"):
        base_model.filter(["refund"], tmp_path / "b.jsonl", keep="billing")
    assert base_model.filter(howdah.read(saved(ROWS, "a.jsonl")), tmp_path / "b.jsonl", keep="billing").kept == 1


def test_what_was_kept_is_written_in_another_format(run, shards):
    with says("filter keeps the format"):
        run(f"{FILTER} in/a.jsonl -o kept.csv")
    run(f"{FILTER} in/a.jsonl -o kept.jsonl")
    run("predict base.howdah kept.jsonl --keep-columns -o kept.csv")
    assert texts_of("kept.csv") == ["refund"]


@pytest.mark.parametrize(
    ("files", "inputs"),
    [
        ({"a.mbox": MBOX}, "in/a.mbox"),
        ({"a.mbox": MBOX}, "in"),
        ({"1.eml": "Subject: refund\n\n", "2.eml": "Subject: parcel\n\n"}, "in"),
        ({"1": "Subject: refund\n\n", "2": "Subject: parcel\n\n"}, "in --format mail"),
        ({"cur/1700000000.1.x:2,S": "Subject: refund\n\n", "new/1700000000.2.x": "Subject: parcel\n\n"}, "in"),
        ({"a.json": '["refund", "parcel"]'}, "in/a.json"),
    ],
)
def test_what_filter_cannot_write_back_goes_through_predict(run, files, inputs):
    plant(Path("in"), files)
    with says("filter can write back only", detail="^(?!.*--format)"):
        run(f"{FILTER} {inputs} -o out")
    run(f"predict base.howdah {inputs} --keep-columns -o all.jsonl")
    run(f"{FILTER} all.jsonl -o kept.jsonl")
    assert texts_of("kept.jsonl") == ["refund"]


def test_files_of_lines_are_no_documents(run):
    plant(Path("in"), {"a.txt": "refund\nparcel\n", "b.txt": "card\n"})
    with says("seems to be one document"):
        run(f"{FILTER} in -o out")
    run(f"{FILTER} in -o out --format lines")
    assert texts_of("out", format="lines") == ["refund", "card"]
