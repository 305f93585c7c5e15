import csv
import re
from xml.etree import ElementTree

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import howdah
from howdah.corpus.editing.xlsx import cells
from howdah.corpus.editing.xlsx.styles import TINT
from howdah.corpus.io.blocks import Block, column_name
from tests import workbooks
from tests.workbooks import LAST_ROW, converted, parts_of, rows_in, save_parts, save_rows, set_cells

SHEET = "xl/worksheets/sheet1.xml"
OWN = ["probability", "Label (Howdah answer)"]
LABELS = ["billing", "shipping", "billing", "shipping", None, "login"]


def fill(model, source, name="out.xlsx", **options):
    corpus = howdah.read(source, inside=options.pop("inside", None))
    filled = model.predict_to(corpus, source.with_name(name), fill=True, **options)
    return source.with_name(name), filled, corpus.tally


def tinted(sheet):
    return [cell.coordinate for row in sheet.rows for cell in row if cell.fill.fgColor.rgb == TINT]


@pytest.fixture(params=[workbooks.by_xlsxwriter, workbooks.by_openpyxl, workbooks.by_libreoffice])
def book(request, tmp_path):
    request.param(tmp_path / "in.xlsx")
    return tmp_path / "in.xlsx"


def test_all_else_stays_as_it_was(base_model, book):
    out, filled, _ = fill(base_model, book, inside="Tickets")
    before, after = parts_of(book), parts_of(out)
    assert (filled, list(after)) == (3, list(before))
    has_table = "xl/tables/table1.xml" in before
    wider = "xl/tables/table1.xml" if has_table else "xl/workbook.xml"  # which has the range of a sheet's filter
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"xl/worksheets/sheet2.xml", "xl/styles.xml", wider}
    for name in changed:
        ElementTree.fromstring(after[name])

    old, new = (openpyxl.load_workbook(path)["Tickets"] for path in (book, out))
    assert [cell.value for cell in new["B"][3:]] == LABELS
    assert [cell.value for cell in new[3][4:]] == OWN
    assert tinted(new) == ["B6", "B7", "B9"]
    assert new["B6"].font.italic
    for cell in (cell for row in old.rows for cell in row if cell.coordinate not in tinted(new)):
        twin = new[cell.coordinate]
        assert (twin.value, twin.number_format, twin.font.b) == (cell.value, cell.number_format, cell.font.b)
    assert new.row_dimensions[7].hidden
    assert new.column_dimensions["A"].width == old.column_dimensions["A"].width
    assert new.data_validations == old.data_validations
    # So that sorting keeps each answer beside its label.
    (table,) = new.tables.values() if has_table else [None]
    assert (table.autoFilter if table else new.auto_filter).ref == f"A3:F{LAST_ROW}"
    if table:
        assert (table.ref, table.column_names) == (f"A3:F{LAST_ROW}", [*workbooks.HEADER, *OWN])
    saved = openpyxl.load_workbook(out, data_only=True)["Tickets"]["D4"].value
    assert saved == openpyxl.load_workbook(book, data_only=True)["Tickets"]["D4"].value


def test_libreoffice_shows_it_and_saves_it_with_the_marks(base_model, book):
    out, _, _ = fill(base_model, book, inside="Tickets")
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,2"
    with open(converted(out, as_shown).with_name("out-Tickets.csv"), encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert rows[2] == [*workbooks.HEADER, *OWN]
    assert [rows[6][column] for column in (0, 1, 2, 3, 5)] == [
        "parcel & <tracking>",
        "shipping",
        "02134",
        "19",
        "shipping",
    ]
    again = converted(out, "xlsx")
    assert howdah.train(howdah.read(again, inside="Tickets")).documents == 2
    set_cells(again, {"B6": "login"}, "Tickets")
    refreshed, filled, _ = fill(base_model, again, "twice.xlsx", inside="Tickets")
    sheet = openpyxl.load_workbook(refreshed)["Tickets"]
    assert (filled, tinted(sheet), sheet.max_column, sheet["B6"].font.italic) == (2, ["B7", "B9"], 6, True)


def test_a_second_fill_with_the_same_model_changes_nothing(base_model, book):
    once, _, _ = fill(base_model, book, inside="Tickets")
    assert parts_of(fill(base_model, once, "twice.xlsx", inside="Tickets")[0]) == parts_of(once)


def test_odd_values_stay(base_model, tmp_path):
    rows = [["text", "label", "odd"], *(["refund", None, value] for value in workbooks.ODD_VALUES)]
    source = save_rows(tmp_path / "in.xlsx", rows)
    before, after = (re.findall(rb'<c r="C.*?</c>', parts_of(x)[SHEET]) for x in (source, fill(base_model, source)[0]))
    assert after == before and len(before) == len(rows)
    out, _, tally = fill(base_model, source, "out.csv")
    shown = [row[2] for row in csv.reader(out.read_text().splitlines()[1:])]
    assert shown[:5] == ["#N/A", "#DIV/0!", "", "6.02e+23", "1234567890123450000"]
    assert any("only the values" in sentence for sentence in tally.choices)


@pytest.mark.parametrize("format", ["xlsx", "ods", "xls"])
def test_a_merged_label_belongs_to_each_row(base_model, tmp_path, format):
    rows = [
        [],
        [None, "text", "label"],
        *([None, f"parcel {n}", "billing"] for n in "abc"),
        [None, "late parcel", None],
    ]
    source = save_rows(tmp_path / "in.xlsx", rows, merged=["C3:C5"])
    source = source if format == "xlsx" else converted(source, format)
    assert [label for batch in howdah.read(source).batches() for label in batch.labels.to_pylist()] == ["billing"] * 3
    out, filled, tally = fill(base_model, source)
    assert filled == 1
    assert [x for batch in howdah.read(out).batches() for x in batch.labels.to_pylist()] == ["billing"] * 3
    assert any("only the values" in sentence for sentence in tally.choices) == (format != "xlsx")


def test_formulas_errors_and_merges_among_the_labels_are_left(base_model, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", *["refund"] * 8])
        sheet.write("B1", "label")
        sheet.write_formula("B2", '=IF(1,"","x")', None, "")
        sheet.write_formula("B3", "=NA()", None, "#N/A")
        sheet.merge_range("B4:B5", "", book.add_format())
        sheet.write_array_formula("B6:B7", '{=IF(A6:A7="","x","")}', None, "")
    parts = parts_of(tmp_path / "in.xlsx")
    parts[SHEET] = re.sub(rb'(<c r="B[267]")(.*?)<v>0?</v>', rb'\1 t="str"\2<v></v>', parts[SHEET])
    out, filled, tally = fill(base_model, save_parts(tmp_path / "in.xlsx", parts))
    assert (filled, list(tally.notes.values())) == (2, [6])
    assert [row[3] for row in rows_in(out)[1:]] == [None] * 6 + ["billing"] * 2


def test_the_new_columns_go_where_there_is_room(base_model, tmp_path):
    rows = [["text", "label"], ["refund", None, None, "=1+1"], ["parcel", None, *[None] * 5, "a note"]]
    found = rows_in(fill(base_model, save_rows(tmp_path / "in.xlsx", rows))[0])
    assert found[0] == ["text", "label", None, None, "probability", "label (Howdah answer)", None, None]
    assert (found[1][3], found[2][5:]) == ("=1+1", ["shipping", None, "a note"])


def test_macros_are_kept(base_model, tmp_path):
    (tmp_path / "vbaProject.bin").write_bytes(b"stands for a project")
    with xlsxwriter.Workbook(tmp_path / "in.xlsm") as book:
        book.add_vba_project(str(tmp_path / "vbaProject.bin"))
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["text", "label"])
        sheet.write("A2", "refund")
    out, filled, _ = fill(base_model, tmp_path / "in.xlsm", "out.xlsm")
    assert (filled, parts_of(out)["xl/vbaProject.bin"]) == (1, b"stands for a project")
    assert rows_in(fill(base_model, tmp_path / "in.xlsm")[0])[1][1] == "billing"


@pytest.mark.parametrize(
    "rewritten",
    [
        lambda xml: re.sub(rb"<(/?)(?!\?)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: re.sub(rb' r="[A-Z]*\d+"', b"", xml),
        lambda xml: xml.replace(b'"', b"'"),
        lambda xml: re.sub(rb"(<row|<c |</row)", rb"\n  <!-- </row> -->\n  \1", xml),
    ],
    ids=["prefixes", "no references", "single quotes", "indented"],
)
def test_the_xml_of_other_programs(base_model, tmp_path, monkeypatch, rewritten):
    monkeypatch.setattr(cells, "CHUNK_BYTES", 50)
    rows = [["text", "label"], ["refund", "mine"], ["parcel", None], ["card", None]]
    plain = save_rows(tmp_path / "plain.xlsx", rows)
    parts = parts_of(plain)
    other = save_parts(tmp_path / "other.xlsx", parts | {SHEET: rewritten(parts[SHEET])})
    expected = rows_in(fill(base_model, plain)[0])
    assert [row[1] for row in expected] == ["label", "mine", "shipping", "billing"]
    assert rows_in(fill(base_model, other)[0]) == expected


@pytest.mark.parametrize("label", ["=1+1", "<a & b>", "_x0041_", "bell\a", "007", "12", "é😀"])
def test_a_label_stays_text(tmp_path, label):
    model = howdah.train(["refund", "parcel"], [label, "other"])
    out, _, _ = fill(model, save_rows(tmp_path / "in.xlsx", [["text", "label"], ["refund", None], ["a", "mine"]]))
    assert openpyxl.load_workbook(out).active["B2"].data_type == ("n" if label == "12" else "s")
    (batch,) = howdah.read(out, label_column="label (Howdah answer)").batches()
    assert batch.labels.to_pylist() == [label]


cell_values = st.sampled_from([None, None, "refund", "parcel", "zzz", 1.5])


@given(
    st.lists(st.tuples(cell_values, st.sampled_from([None, "mine"]), cell_values), min_size=1, max_size=12),
    st.integers(0, 3),
    st.integers(0, 30),
    st.booleans(),
)
def test_any_sheet_is_filled_like_its_csv(base_model, tmp_path_factory, rows, top, left, label_first):
    folder = tmp_path_factory.mktemp("sheet")
    rows = [
        [row[1], row[0], row[2]] if label_first else list(row)
        for row in [("text", "label", "x"), *rows, ("card", None, 1.5)]
    ]
    with open(folder / "in.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    save_rows(folder / "in.xlsx", [[]] * top + [[None] * left + row for row in rows])
    expected = csv.reader(fill(base_model, folder / "in.csv", "out.csv")[0].read_text("utf-8-sig").splitlines())
    found = [row[left:] for row in rows_in(fill(base_model, folder / "in.xlsx")[0])[top:]]
    assert found == [[float(cell) if cell[:1].isdigit() else cell or None for cell in row] for row in expected]


@given(st.integers(0, 16_383), st.integers(1, 1_048_576))
def test_the_names_of_blocks(column, row):
    assert column_name(column) == openpyxl.utils.get_column_letter(column + 1)
    assert Block.named(Block(1, 0, row, column).name("$")) == (1, 0, row, column)


def test_a_long_name_of_a_sheet_is_cut_to_what_excel_allows(base_model, tmp_path):
    parts = parts_of(converted(save_rows(tmp_path / "in.xlsx", [["text", "label"], ["refund", None]]), "ods"))
    parts["content.xml"] = parts["content.xml"].replace(
        b'name="Sheet"', b'name="Tickets from all our customers&apos; mail"'
    )
    out, _, _ = fill(base_model, save_parts(tmp_path / "in.ods", parts))
    assert openpyxl.load_workbook(out).sheetnames == ["Tickets from all our customers"]


def test_a_cell_that_is_too_long_for_excel_stops(base_model, saved):
    with pytest.raises(howdah.HowdahError, match="a cell of 40,000 characters"):
        fill(base_model, saved(f"text,label\n{'😀' * 20_000},\n"))


def test_a_filter_is_not_widened_over_other_things(base_model, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["text", "label"])
        sheet.write_row("A2", ["refund", None, None, "a list of choices"])
        sheet.autofilter("A1:B2")
    out, _, tally = fill(base_model, tmp_path / "in.xlsx")
    assert openpyxl.load_workbook(out).active.auto_filter.ref == "A1:B2"
    assert parts_of(out)["xl/workbook.xml"] == parts_of(tmp_path / "in.xlsx")["xl/workbook.xml"]
    assert any("stand outside" in sentence for sentence in tally.choices)


def test_a_row_of_totals_is_neither_learned_nor_filled(base_model, tmp_path):
    for name, total in (("counted", {"total_function": "count", "total_value": 1}), ("bare", {})):
        with xlsxwriter.Workbook(path := tmp_path / f"{name}.xlsx") as book:
            columns = [{"header": "text", "total_string": "refund"}, {"header": "label", **total}]
            table = {"columns": columns, "total_row": True, "data": [["parcel", "mine"]]}
            book.add_worksheet().add_table("A1:B3", table)
        assert [len(batch) for batch in howdah.read(path).batches()] == [1]
        assert fill(base_model, path)[1] == 0
