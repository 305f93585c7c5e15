"""The main jobs from end to end, with all that differs between systems. CI also runs these under Wine and QEMU."""

import csv
import gzip
import json
import os
import subprocess
import sys

import openpyxl
import pytest

import howdah
from howdah import output
from howdah.machine import physical_memory, trying_lock
from tests.samples import TICKETS, plant, tickets


def test_train_test_predict_and_update_in_place(cli):
    cli("train", TICKETS / "train.jsonl", "-o", "m.howdah")
    assert cli.json("test", "m.howdah", TICKETS / "test.jsonl")[0]["accuracy"] > 0.8
    assert cli("predict", "m.howdah", input="I was charged twice\r\n").split("\t")[1] == "billing"
    assert cli.json("update", "m.howdah", TICKETS / "test.jsonl", "-o", "m.howdah")[0]["documents"] == 540
    assert not list(cli.folder.glob(".*"))


def test_a_model_too_large_to_copy_is_updated_in_place(tmp_path, base_model, monkeypatch):
    monkeypatch.setattr("howdah.storage.opening.available_memory", lambda: 1)
    base_model.save(tmp_path / "m.howdah")
    old = howdah.load(tmp_path / "m.howdah")
    old.update(["walrus"], ["login"]).save(tmp_path / "m.howdah")
    assert old.predict(["walrus"]) == [None]
    assert howdah.load(tmp_path / "m.howdah").predict(["walrus"]) == ["login"]


def test_nested_shards_are_filtered_and_resumed(cli):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in ("refund charge", "parcel late")).encode()
    names = ["2026/a.jsonl.gz", "2026/b/c.jsonl.gz"]
    for name in names:
        (cli.folder / "crawl" / name).parent.mkdir(parents=True, exist_ok=True)
        (cli.folder / "crawl" / name).write_bytes(gzip.compress(lines))
    command = "filter", "base.howdah", os.path.join(".", "crawl", ""), "--keep", "billing", "-o", "kept"
    cli(*command, "--rejects", "rest")
    (cli.folder / "kept" / names[1]).unlink()
    cli(*command, "--rejects", "rest", "--resume")
    for name in names:
        parts = [gzip.decompress((cli.folder / folder / name).read_bytes()) for folder in ("kept", "rest")]
        assert parts == lines.splitlines(keepends=True)
    assert sorted(json.loads((cli.folder / "kept/.howdah-filter.json").read_bytes())["shards"]) == names


def test_a_share_is_taken_of_a_pipe(cli):
    kept = cli("filter", "base.howdah", "--keep", "billing", "--share", 0.5, "-o", "-", input="parcel\nrefund charge\n")
    assert kept == "refund charge\n"


def test_a_workbook_and_a_csv_file_are_filled(cli):
    rows = [["text", "label"], ["refund über charge", None], ["parcel late", "login"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(cli.folder / "wöche.xlsx")
    with open(cli.folder / "wöche.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    for ending in ("xlsx", "csv"):
        cli("predict", "base.howdah", f"wöche.{ending}", "--fill", "-o", f"填.{ending}")
    expected = [["refund über charge", "billing"], ["parcel late", "login"]]
    assert [list(row[:2]) for row in openpyxl.load_workbook(cli.folder / "填.xlsx").active.values][1:] == expected
    with open(cli.folder / "填.csv", encoding="utf-8-sig", newline="") as file:
        assert [row[:2] for row in csv.reader(file)][1:] == expected


def test_a_pipe_gets_utf8_and_one_kind_of_line_end(cli):
    howdah.train(["refund", "parcel"], ["счёт", "货运"]).save(cli.folder / "m.howdah")
    for arguments in (["predict", "m.howdah", "--text", "refund"], ["inspect", "m.howdah", "--json"]):
        printed = subprocess.run(cli.line(*arguments), cwd=cli.folder, input=b"", capture_output=True).stdout
        assert "счёт".encode() in printed
        assert b"\r" not in printed


def test_patterns_name_files_without_a_shell_and_a_text_is_no_pattern(cli):
    texts, labels = tickets()
    howdah.train(texts[::2], labels[::2]).save(cli.folder / "part1.howdah")
    howdah.train(texts[1::2], labels[1::2]).save(cli.folder / "part2.howdah")
    assert cli.json("merge", "part*.howdah", "-o", "all.howdah")[0]["documents"] == len(texts)
    plant(cli.folder, {"mail/a/1.txt": "refund", "mail/b/2.txt": "parcel", "refund": ""})
    found = cli.json("predict", "base.howdah", os.path.join("mail", "*"))
    assert [row["id"] for row in found] == ["mail/a/1.txt", "mail/b/2.txt"]
    assert cli.json("predict", "base.howdah", "--text", "r?????")[0]["label"] is None


def test_a_reader_that_goes_away_ends_the_command_quietly(cli):
    (cli.folder / "many.txt").write_text("refund charge\n" * 100_000)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(cli.line("predict", "base.howdah", "many.txt"), cwd=cli.folder, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_lock_has_one_owner_and_leaves_no_file(tmp_path):
    for _ in range(2):
        with trying_lock(tmp_path / "lock") as first:
            for _ in range(2):
                with trying_lock(tmp_path / "lock") as second:
                    assert (first, second) == (True, False)
    assert not list(tmp_path.iterdir())


def test_the_size_of_the_memory_is_plausible():
    assert 1 << 28 < physical_memory() < 1 << 48


def test_a_file_that_another_program_has_open_is_replaced_or_named(tmp_path, base_model, monkeypatch):
    monkeypatch.setattr(output, "PATIENCE_SECONDS", 0.1)
    (path := tmp_path / "m.howdah").write_bytes(b"old")
    with path.open("rb") as reader:
        if sys.platform == "win32":
            with pytest.raises(howdah.HowdahError, match="open in a program"):
                base_model.save(path)
        else:
            base_model.save(path)
        assert reader.read() == b"old"
    base_model.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert howdah.load(path).labels == base_model.labels
