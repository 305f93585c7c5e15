"""Columns that are nested, late, in a path, or in metadata; and columns that are kept."""

import csv
import datetime
import decimal
import json

import datasets
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import howdah
from howdah.errors import HowdahError
from tests.samples import LABELS, TEXTS, plant, rows_of


def write_objects(path, objects):
    path.write_text("".join(json.dumps(row) + "\n" for row in objects))
    return path


@pytest.mark.parametrize("ending", ["jsonl", "json", "parquet"])
def test_dotted_paths_go_into_objects_and_through_lists(tmp_path, ending):
    objects = [
        {
            "data": {"body": text, "n": n},
            "notes": [{"result": [{"value": {"choices": [label]}}]}],
            "m": {"label": label},
        }
        for n, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))
    ]
    path = tmp_path / f"a.{ending}"
    if ending == "parquet":
        pq.write_table(pa.Table.from_pylist(objects), path)
    else:
        path.write_text(json.dumps(objects, indent=1) if ending == "json" else "\n".join(map(json.dumps, objects)))
    for label in ("m.label", "notes.result.value.choices"):
        assert rows_of(path, text_column="data.body", label_column=label) == list(zip(LABELS, TEXTS, strict=True))
    model = howdah.train(howdah.read(path, text_column="data.body", label_column="m.label"))
    assert [row["id"] for row in model.predict_rows(howdah.read(path, id_column="data.n"))] == list(range(6))
    assert model.evaluate(howdah.read(path)).correct == 6


@pytest.mark.parametrize("id", ["late", 10**12])
@pytest.mark.parametrize("rows", [1, 5000, 150_000])
def test_an_id_that_comes_late(tmp_path, base_model, rows, id):
    path = write_objects(tmp_path / "a.jsonl", [{"text": "refund"}] * rows + [{"text": "parcel", "id": id}])
    *_, before, last = base_model.predict_rows(howdah.read(path))
    assert (str(before["id"]), last["id"]) == (str(rows - 1), id)


def test_a_label_that_comes_late_and_a_text_that_is_left_out(tmp_path):
    path = write_objects(
        tmp_path / "a.jsonl", [{"text": "one"}] * 9000 + [{"text": "two", "label": "b"}, {"label": "c"}]
    )
    assert rows_of(path) == [("b", "two"), ("c", "")]


def test_hugging_face_class_names(tmp_path):
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["neg", "pos"]))
    datasets.Dataset.from_dict({"text": list("abc"), "label": [0, 1, -1]}, features).to_parquet(
        path := tmp_path / "a.parquet"
    )
    assert rows_of(path) == [("neg", "a"), ("pos", "b")]
    assert howdah.train(["a", "b"], ["0", "1"]).evaluate(howdah.read(path)).accuracy == 1
    features["label"] = datasets.List(features["label"])
    datasets.Dataset.from_dict({"text": ["a"], "label": [[1, 0]]}, features).to_parquet(path)
    assert rows_of(path, multi_label=True) == [(["neg", "pos"], "a")]


@pytest.mark.parametrize("index", [None, True])
def test_hive_partitions(tmp_path, index):
    frame = pd.DataFrame({"text": ["one", "two", "three"], "label": ["a/x", "b", None], "channel": "mail"})
    frame.to_parquet(tmp_path, partition_cols=["label"], index=index)
    plant(tmp_path, {"_common_metadata": "x", "label=b/_committed_1": "{}"})
    assert rows_of(tmp_path) == rows_of(tmp_path / "*/*.parquet") == [("a/x", "one"), ("b", "two")]
    assert rows_of(tmp_path / "label=b") == [("b", "two")]
    with pytest.raises(HowdahError, match="Delta table: it has a _delta_log"):
        rows_of(plant(tmp_path, {"_delta_log/0.json": "{}"}))


def test_partitions_of_lines_and_partitions_that_are_no_labels(tmp_path):
    plant(
        tmp_path,
        {
            "a/label=x/part-0.txt": "one\ntwo\n",
            "a/label=y/part-0.txt": "three\n",
            "b/day=1/t.csv": "text,team\none,x\n",
        },
    )
    assert rows_of(tmp_path / "a") == [("x", "one"), ("x", "two"), ("y", "three")]
    assert rows_of(tmp_path / "b") == [("x", "one")]


def test_a_hidden_folder_is_named(tmp_path):
    corpus = howdah.read(plant(tmp_path, {".NET/1": "x", ".NET/2": "x", "Java/1": "one"}))
    list(corpus.batches())
    assert corpus.tally.skipped == {"the hidden folder '.NET'": 1}
    assert len(rows_of(from_={".NET": tmp_path / ".NET"})) == 2


def test_hidden_sheets_and_all_sheets(tmp_path):
    book = openpyxl.Workbook()
    for sheet, label in [(book.active, "a"), (book.create_sheet("Old"), "b")]:
        sheet.append(["label", "text"])
        sheet.append([label, "one"])
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    assert rows_of(path) == rows_of(path, inside="*") == [("a", "one")]
    book["Old"].sheet_state = "visible"
    book.save(path)
    with pytest.raises(HowdahError, match=r"--inside '\*'"):
        rows_of(path)
    assert rows_of(path, inside="*") == [("a", "one"), ("b", "one")]


def test_shards_as_labels_on_the_command_line(cli):
    plant(cli.folder, {"good/0.jsonl": '{"text": "one", "label": 3}\n', "bad.txt": "two\n\nthree\n"})
    pq.write_table(pa.table({"content": ["four"]}), cli.folder / "good/1.parquet")
    flags = "--from", "good=good", "--from", "bad=bad.txt"
    assert cli.json("train", *flags, "-o", "m")[0]["documents"] == 4
    assert cli.json("test", "m", *flags)[0]["confusion"] == [[2, 0, 0], [0, 2, 0]]
    assert "LABEL=PATH" in cli.error("train", "--from", "good", "-o", "m")


OBJECTS = [{"text": "a", "n": 1, "m": {"k": 1}}, {"text": "b", "n": 2.5, "m": {"k": "x"}, "z": 2**53 + 1, "u": None}]


@pytest.mark.parametrize("copies", [1, 5000])
def test_kept_json_values_are_unchanged(tmp_path, base_model, copies):
    objects = [OBJECTS[0]] * copies + OBJECTS[1:]
    corpus = howdah.read(write_objects(tmp_path / "in.jsonl", objects))
    for ending in ("jsonl", "csv", "parquet"):
        base_model.predict_to(corpus, tmp_path / f"out.{ending}", keep_columns=True)
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [line.partition('"probability": null, ')[2] for line in lines] == [json.dumps(row)[1:] for row in objects]
    assert (tmp_path / "out.csv").read_text().splitlines()[-1] == f'{copies},,,b,2.5,"{{""k"": ""x""}}",{2**53 + 1},'
    last = pq.read_table(tmp_path / "out.parquet").to_pylist()[-1]
    assert (last["n"], json.loads(last["m"]), last["z"]) == (2.5, {"k": "x"}, 2**53 + 1)


def test_kept_parquet_values_and_the_id_keep_their_types(tmp_path, base_model):
    columns = {
        "ticket": [7],
        "text": ["a"],
        "x": [1.0],
        "sum": [decimal.Decimal("1.10")],
        "day": [datetime.date(2020, 1, 2)],
    }
    table = pa.table(columns | {"tags": [["a", None]], "m": [{"k": True}]})
    pq.write_table(table, tmp_path / "in.parquet")
    corpus = howdah.read(tmp_path / "in.parquet", id_column="ticket")
    for ending in ("jsonl", "parquet"):
        base_model.predict_to(corpus, tmp_path / f"out.{ending}", keep_columns=True)
    assert pq.read_table(tmp_path / "out.parquet").select(table.column_names) == table
    assert (tmp_path / "out.jsonl").read_text() == (
        '{"id": 7, "label": null, "probability": null, "ticket": 7, "text": "a", "x": 1.0, "sum": 1.10, '
        '"day": "2020-01-02", "tags": ["a", null], "m": {"k": true}}\n'
    )


def test_guarded_cells_are_counted_and_can_be_left_exact(cli):
    (cli.folder / "in.csv").write_text("id,text,note\n-NqX3a,refund, =2+2\n@bob,parcel,-1\n")
    for flags, ids, note in [([], ["'-NqX3a", "'@bob"], "' =2+2"), (["--exact-cells"], ["-NqX3a", "@bob"], " =2+2")]:
        message = cli.run("predict", "base.howdah", "in.csv", "-o", "out.csv", "--keep-columns", *flags).stderr
        rows = list(csv.DictReader((cli.folder / "out.csv").read_text().splitlines()))
        assert ([row["id"] for row in rows], [row["note"] for row in rows]) == (ids, [note, "-1"])
        assert ("Found 3 cells" in message and "--exact-cells" in message) == (not flags)
