import csv
import json
import subprocess

import pyarrow.parquet as pq
import pytest

import howdah

READERS = {
    "csv": lambda path: list(csv.DictReader(path.read_text().splitlines())),
    "jsonl": lambda path: [json.loads(line) for line in path.read_text().splitlines()],
    "parquet": lambda path: pq.read_table(path).to_pylist(),
}


@pytest.mark.parametrize("ending", READERS)
def test_a_row_for_each_input_row_with_its_columns(cli, ending):
    (cli.folder / "in.csv").write_text("id,text,label,day\nb,parcel,,May\na,,x,June\nc,refund,y,July\n")
    cli("predict", "base.howdah", "in.csv", "-o", f"out.{ending}", "--keep-columns")
    rows = READERS[ending](cli.folder / f"out.{ending}")
    assert list(rows[0]) == ["id", "label", "probability", "text", "input_label", "day"]
    assert [(row["id"], row["label"] or None, row["day"]) for row in rows] == [
        ("b", "shipping", "May"),
        ("a", None, "June"),
        ("c", "billing", "July"),
    ]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    model = howdah.train(["a", "b"], ["-1", "=cmd()"])
    model.predict_to(["@a", "+b"], tmp_path / "out.csv", keep_columns=True, top=2)
    rows = READERS["csv"](tmp_path / "out.csv")
    assert [(r["label"], r["label_2"], r["text"]) for r in rows] == [("-1", "'=cmd()", "'@a"), ("'=cmd()", "-1", "'+b")]


@pytest.mark.parametrize(
    ("given", "labels"),
    [
        ("refund\n\nparcel", ["billing", None, "shipping"]),
        ("message, parcel\nrefund\tzzz\n", ["shipping", "billing"]),
        ("id,text\n1,refund\n", ["billing"]),
        ('{"text": "refund"}\n{"text": null}\n', ["billing", None]),
        ("", []),
    ],
)
def test_standard_input(cli, given, labels):
    assert [row["label"] for row in cli.json("predict", "base.howdah", input=given)] == labels


def test_a_closed_pipe_ends_quietly(cli):
    (cli.folder / "many.txt").write_text("refund\n" * 100_000)
    with subprocess.Popen(
        cli.line("predict", "base.howdah", "many.txt"), cwd=cli.folder, stdout=-1, stderr=-1
    ) as process:
        assert process.stdout.readline().startswith(b"0\tbilling")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_split_and_convert_read_a_pipe(cli):
    rows = "".join(f"{'ab'[i % 2]}\ttext {i}\n" for i in range(100))
    (sizes,) = cli.json("split", "-", "--train", "a.jsonl", "--test", "b.csv", input=rows)
    assert (sizes["train"], sizes["test"]) == (80, 20)
    assert "100 documents" in cli("convert", "a.jsonl", "b.csv", "-o", "c.parquet")
