import datetime

import openpyxl
import pytest

import howdah


def rows_in(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


def test_a_workbook_comes_back_with_its_own_values(base_model, tmp_path):
    day, book = datetime.datetime(2026, 1, 2, 3, 4), openpyxl.Workbook()
    rows = [["Our tickets", None, None, None], ["Text", "Label", "When", "Code"], ["parcel", "Mine", day, "007"]]
    rows += [[None] * 4, ["refund card", None, 1.5, "=1+1"], ["zzz", None, True, "<r>x</r>"]]
    for row in rows:
        book.active.append(row)
    book.active["D5"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    assert base_model.predict_to(howdah.read(tmp_path / "in.xlsx"), tmp_path / "out.xlsx", fill=True) == 1
    found, rows[4][1] = rows_in(tmp_path / "out.xlsx"), "billing"
    assert [row[:4] for row in found] == rows
    chance = pytest.approx(base_model.predict_proba(["refund card"]).max(), abs=1e-4)
    assert [row[4] for row in found] == [None, "probability", None, None, chance, None]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["D5"].data_type == "s"


def test_csv_keeps_its_separator_and_opens_in_excel(cli, saved):
    saved('Title;;\n\nlabel;text;note\n Mine ;parcel é;-1,5\n\n;refund card;"a;b"\n;parcel refund;=1+1\n')
    assert cli.json("predict", "base.howdah", "data.csv", "--fill", "--threshold", 0.6, "-o", "out.csv") == [
        {"filled": 1}
    ]
    title, blank, *lines = (cli.folder / "out.csv").read_text().splitlines()
    lines = [line.rsplit(";", 2)[0] for line in lines]
    assert (title, blank) == ("\ufeffTitle;;", "")
    assert lines == [
        "label;text;note",
        " Mine ;parcel é;-1,5",
        ";;",
        'billing;refund card;"a;b"',
        ";parcel refund;'=1+1",
    ]
    assert "also an input" in cli.error("predict", "base.howdah", "data.csv", "--fill", "-o", "data.csv")


def test_predictions_and_suspects_go_to_a_workbook(cli):
    cli("predict", "base.howdah", "base.jsonl", "--keep-columns", "-o", "out.xlsx")
    assert rows_in(cli.folder / "out.xlsx")[1][-1] == "refund invoice charge"
    (cli.folder / "more.jsonl").write_text('{"label": "login", "text": "=refund invoice card"}\n')
    cli("audit", "base.jsonl", "more.jsonl", "-o", "suspects.xlsx")
    assert rows_in(cli.folder / "suspects.xlsx")[1][1:3] == ["login", "billing"]


def test_labels_that_are_numbers_are_filled_in_as_numbers(tmp_path):
    book = openpyxl.Workbook()
    for row in [["text", "label"], ["good", 5], ["bad", 1], ["good one", None]]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    sheet = howdah.read(tmp_path / "in.xlsx")
    howdah.train(sheet).predict_to(sheet, tmp_path / "out.xlsx", fill=True)
    assert [row[1] for row in rows_in(tmp_path / "out.xlsx")] == ["label", 5, 1, 5]
