"""Advice on paths, folders, archives, workbooks and dumps."""

import gzip
import shutil
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import howdah
from tests.advice.messages import cases, says
from tests.corpus.test_wikipedia import OTTERS
from tests.samples import plant, rows_of

TWO = [("a", "one"), ("b", "two")]
TABLE = "text,label\none,a\ntwo,b\n"
DOCUMENTS = {"a/1.txt": "one", "b/1.txt": "two"}
MAIL = {"a/1.eml": "Subject: one\n\n", "b/1.eml": "Subject: two\n\n"}
MAILDIRS = {"a/cur/1700000000.1.x:2,S": "Subject: one\n\n", "b/new/1700000000.2.x": "Subject: two\n\n"}
UNLABELLED = {"a/0.jsonl": '{"text":"one","url":"x"}\n', "b/0.jsonl": '{"text":"two","url":"y"}\n'}
FROM = "--from a=in/a --from b=in/b"
OTTER = [("Zoology", "Otters eat trout & crabs.")]


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def read(run, inputs):
    run(f"convert {inputs} -o rows.jsonl")
    return sorted(set(rows_of("rows.jsonl")))


@cases(
    "files, inputs, refusal, cures",
    [
        (UNLABELLED, "in", says("If all of a file or folder has one label"), [FROM]),
        (
            {"a/part-0": '{"text":"one"}\n' * 2, "b/part-0": '{"text":"two"}\n' * 2},
            "in",
            says("a file or folder has one label"),
            [FROM],
        ),
        (MAILDIRS, "in/a", says("is a Maildir"), [FROM]),
        (MAIL, "in/a/1.eml", says("mail has no labels"), [FROM, "in"]),
        (DOCUMENTS, "in/a", says("give the folder above them"), [FROM, "in"]),
        (DOCUMENTS, "in/a/1.txt", says("If all its lines have one label"), [FROM]),
        (DOCUMENTS, "in/a/1.txt --format lines", says("plain lines have no labels"), [f"{FROM} --format lines"]),
        (DOCUMENTS, f"{FROM} --label-column x", says("--from gives the labels"), [FROM]),
        (DOCUMENTS, "", says("There is nothing to read"), [FROM, "in"]),
        (DOCUMENTS, "inn", says("There is no file or folder {}. Check"), ["in"]),
        ({"a.csv": TABLE, "notes.txt": "hello"}, "in", says("Name the tables with a glob"), ["in/*.csv"]),
        ({"a/1.csv": "one", "b/1.txt": "two"}, "in", says("Name the tables with a glob"), ["in --format folders"]),
        (under("train", DOCUMENTS), "in", says("Give that folder, or --inside"), ["in/train", "in --inside train"]),
        ({"train.csv": TABLE, "test.csv": "text,label\nx,y\n"}, "in", says("holds both"), ["in --inside train.csv"]),
    ],
)
def test_other_arguments_cure_it(run, files, inputs, refusal, cures):
    plant(Path("in"), files)
    with refusal:
        read(run, inputs)
    assert [read(run, cure) for cure in cures] == [TWO] * len(cures)


def test_folders_that_look_like_parts(run):
    plant(Path("in"), {"train/1": "one", "test/1": "two"})
    with says("look like parts of a corpus"):
        read(run, "in")
    assert read(run, "in --format folders") == [("test", "two"), ("train", "one")]
    plant(Path("sorted"), under("train", DOCUMENTS) | under("test", DOCUMENTS))
    assert read(run, "sorted --inside train") == TWO


def test_a_download_is_saved_or_piped(run, monkeypatch):
    with says("does not download"):
        read(run, "http://127.0.0.1/a.csv")
    Path("a.csv").write_text(TABLE)
    with open("a.csv") as download:
        monkeypatch.setattr("sys.stdin", download)
        assert read(run, "-") == read(run, "a.csv") == TWO


def test_a_delta_table_is_written_as_plain_parquet(run):
    plant(Path(), {"a.csv": TABLE, "delta/_delta_log/0.json": "{}"})
    run("convert a.csv -o delta/part-0.parquet")
    with says("is a Delta table"):
        read(run, "delta")
    run("convert a.csv -o plain.parquet")
    assert read(run, "plain.parquet") == TWO


def zipped(name, files):
    with zipfile.ZipFile(name, "w") as archive:
        for inner, content in files.items():
            archive.writestr(inner, content)
    return Path(name).read_bytes()


def test_an_archive_in_an_archive_is_unpacked(run):
    zipped("outer.zip", {"inner.zip": zipped("inner.zip", DOCUMENTS)})
    with says("Unpack the outer one"):
        read(run, "outer.zip --inside inner.zip --format csv")
    shutil.unpack_archive("outer.zip", "unpacked")
    assert read(run, "unpacked/inner.zip") == TWO


def test_an_encrypted_archive_is_unpacked(run):
    content = bytearray(zipped("open.zip", DOCUMENTS))
    content[content.index(b"PK\1\2") + 8] |= 1  # Python cannot encrypt, so this only sets the mark
    Path("locked.zip").write_bytes(content)
    with says("is encrypted"):
        read(run, "locked.zip")
    shutil.unpack_archive("open.zip", "unpacked")
    assert read(run, "unpacked") == TWO


def test_a_sound_file_that_packs_too_well_is_unpacked(run, monkeypatch):
    monkeypatch.setattr("howdah.corpus.io.files.MAX_EXPANSION_FROM_BYTES", 1000)
    Path("a.csv.gz").write_bytes(gzip.compress(TABLE.encode() + b"one,a\n" * 100_000))
    with says("If it is sound, unpack it first"):
        read(run, "a.csv.gz")
    Path("a.csv").write_bytes(gzip.decompress(Path("a.csv.gz").read_bytes()))
    assert read(run, "a.csv") == TWO


def test_a_file_past_the_limit_is_cut_up(run, monkeypatch):
    monkeypatch.setattr("howdah.corpus.io.source.MAX_DOCUMENT_BYTES", 100)
    plant(Path(), {"whole/a/1.txt": "one\n" * 40, "cut/a/1.txt": "one\n" * 20, "cut/a/2.txt": "one\n" * 20})
    with says("Cut it up"):
        rows_of("whole")
    assert rows_of("cut") == [("a", "one\n" * 20)] * 2


def test_one_sheet_is_chosen_or_all(run):
    with xlsxwriter.Workbook("a.xlsx") as book:
        for label, text in TWO:
            sheet = book.add_worksheet(text)
            sheet.write_row(0, 0, ["label", "text"])
            sheet.write_row(1, 0, [label, text])
    with says("several sheets hold data", "or all with --inside"):
        read(run, "a.xlsx")
    assert (read(run, "a.xlsx --inside one"), read(run, "a.xlsx --inside '*'")) == (TWO[:1], TWO)


def test_a_sheet_is_found_by_its_column(run):
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Exported on Monday")
        sheet = book.add_worksheet("Rows")
        for number, row in enumerate([("Box", "Said"), *TWO]):
            sheet.write_row(number, 0, row)
    with says("several sheets hold data", "Or name its column of texts"):
        read(run, "a.xlsx")
    assert read(run, "a.xlsx --text-column Said --label-column Box") == TWO


def test_a_model_is_given_other_columns(run):
    plant(Path(), {"a.csv": "x,y,label\nmy,refund,a\nmy,parcel,b\n", "b.csv": "id,text,words\n0,Hi,my parcel\n"})
    run("train a.csv --text-column x --text-column y -o m")
    with says("the model takes its"):
        run("predict m b.csv")
    assert "0\tb\t" in run("predict m b.csv --text-column words")


def test_a_column_that_was_not_read_is_added(run):
    Path("a.csv").write_text("subject,text,label\nHi,one,a\n")
    says("To learn from").check(run("convert a.csv -o b.csv"))
    assert read(run, "a.csv --text-column subject --text-column text") == [("a", "Hi one")]


@cases(
    "categories, refusal",
    [
        (None, says("give --categories FILE")),
        ("\n", says("Put one on each line")),
        ("Zoology\n_\n", says("is no category")),
    ],
)
def test_a_dump_needs_its_categories(run, categories, refusal):
    plant(Path(), {"dump.xml": OTTERS, "first.txt": categories or "", "mended.txt": "Zoology\n"})
    with refusal:
        read(run, "dump.xml --categories first.txt" if categories else "dump.xml")
    assert read(run, "dump.xml --categories mended.txt") == OTTER


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_dump_that_is_cut_off_is_fetched_again(saved, pack):
    whole = pack(OTTERS.replace("<page>", " " * 70_000 + "<page>").encode())
    with says("Download the dump again."):
        rows_of(saved(whole[:-20], "dump.xml"), categories=["Zoology"])
    assert rows_of(saved(whole, "dump.xml"), categories=["Zoology"]) == OTTER


def test_a_page_past_the_limit_is_removed(saved, monkeypatch):
    monkeypatch.setattr("howdah.corpus.formats.wikipedia.pages.MAX_DOCUMENT_BYTES", 1000)
    page = f"<page><title>Long</title><revision><text>{'word ' * 20_000}</text></revision></page>"
    with says("Remove it.", detail="'Long'"):
        rows_of(saved(OTTERS.replace("<page>", page + "<page>", 1), "dump.xml"), categories=["Zoology"])
    assert rows_of(saved(OTTERS, "dump.xml"), categories=["Zoology"]) == OTTER


def test_the_column_of_labels_is_checked(saved, monkeypatch):
    monkeypatch.setattr("howdah.learning.count.labelling.MAX_LABELS", 2)
    path = saved("text,label,team\none,1,a\ntwo,2,b\nthree,3,b\n")
    with says("Check --label-column"):
        howdah.train(howdah.read(path))
    assert howdah.train(howdah.read(path, label_column="team")).labels == ["a", "b"]
