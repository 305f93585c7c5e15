from pathlib import Path

import xlsxwriter

import howdah
from tests.advice.messages import says
from tests.samples import TEXTS, plant, topic_corpus, write_jsonl
from tests.workbooks import converted, parts_of, rows_in, save_parts, save_rows, set_cells

FILL = "predict base.howdah in.xlsx --fill"
FILLED = "Cells filled: 1."
ROWS = [["text", "label"], ["refund", None]]


def test_the_output_has_the_inputs_kind(run):
    save_rows(Path("in.xlsx"), ROWS)
    with says("is no workbook with macros"):
        run(f"{FILL} -o out.xlsm")
    says("has only the values of one sheet", "To keep all, end its name").check(run(f"{FILL} -o out.csv"))
    assert "only the values" not in run(f"{FILL} -o out.xlsx")


def test_an_open_document_is_saved_as_a_workbook(run, tmp_path):
    ods = converted(save_rows(tmp_path / "in.xlsx", ROWS), "ods")
    says("To keep all, save the input").check(run(f"predict base.howdah {ods} --fill -o out.xlsx"))
    assert "only the values" not in run(f"predict base.howdah {converted(ods, 'xlsx')} --fill -o out.xlsx")


def test_a_workbook_gets_a_header(run):
    save_rows(Path("in.xlsx"), [ROWS[1], ["parcel", "mine"]])
    with says("Add a row of names"):
        run(f"{FILL} -o out.xlsx --text-column 1 --label-column 2")
    save_rows(Path("in.xlsx"), ROWS)
    assert FILLED in run(f"{FILL} -o out.xlsx")


def test_unusual_xml_is_written_as_csv(run):
    parts, sheet = parts_of(save_rows(Path("in.xlsx"), [*ROWS, ["card", "mine"]])), "xl/worksheets/sheet1.xml"
    head, first, second, rest = parts[sheet].split(b"<row ")
    third, tail = rest.split(b"</sheetData>")
    save_parts("in.xlsx", parts | {sheet: b"<row ".join([head, first, third, second]) + b"</sheetData>" + tail})
    with says("written in an unusual way"):
        run(f"{FILL} -o out.xlsx")
    assert FILLED in run(f"{FILL} -o out.csv")


def test_a_table_is_widened_by_hand(run):
    def save(block):
        with xlsxwriter.Workbook("in.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row("A1", names := ["text", "label", "note"])
            sheet.add_table(block, {"columns": [{"header": name} for name in names[: 2 + ("C" in block)]]})
            sheet.write("A2", "refund")

    save("A1:B2")
    says("Widen the table").check(run(f"{FILL} -o out.xlsx"))
    save("A1:C2")
    assert "Widen" not in run(f"{FILL} -o out.xlsx")


def test_a_sheet_that_has_lost_its_marks_is_mended(run):
    table = "text,label,team,probability\nrefund,billing,a,\nparcel,shipping,a,\nlate parcel,{},a,{}\n"
    plant(Path(), {"a.csv": table.format("shipping", 0.9), "b.csv": table.format("", "")})
    says("none with Howdah's answers").check(run("train a.csv -o m"))
    assert "from 2 documents" in run("train b.csv -o m")


def test_answers_are_confirmed(run):
    save_rows(Path("in.xlsx"), ROWS)
    run(f"{FILL} -o out.xlsx")
    with says("Clear the answer beside"):
        run("update base.howdah out.xlsx -o m")
    set_cells("out.xlsx", {"D2": None})
    assert "Added 1" in run("update base.howdah out.xlsx -o m")


def test_rows_that_lost_their_label_are_dropped(run):
    plant(Path(), {"a.csv": f"text,label\n{TEXTS[0]},\n{TEXTS[1]},billing\n{TEXTS[3]},login\n"})
    says("To drop them").check(run("update base.howdah a.csv -o m"))
    assert "from 2 documents" in run("train a.csv -o m")


def test_suspects_are_accepted_and_applied(run):
    texts, labels = topic_corpus(100, words=10)
    rows = [
        ["text", "label"],
        [texts[0], "topic" + str(3 - int(labels[0][-1]))],
        *zip(texts[1:], labels[1:], strict=True),
    ]
    save_rows(Path("in.xlsx"), rows)
    says("Then `howdah apply` carries").check(run("audit in.xlsx -o s.xlsx"))
    with says("There is nothing to apply"):
        run(line := "apply in.xlsx s.xlsx -o out.xlsx")
    set_cells("s.xlsx", {"H2": labels[0]})
    with says("cannot tell what is meant for"):
        run(line)
    set_cells("s.xlsx", {"H2": "x"})
    save_rows(Path("in.xlsx"), [rows[0], *rows[:0:-1]])
    with says("is not as it was in the audit"):
        run(line)
    run("audit in.xlsx -o s.xlsx")
    set_cells("s.xlsx", {"H2": "x"})
    with says("whole table back. Leave out --skip-bad"):
        run(f"{line} --skip-bad")
    assert "Labels set: 1." in run(line)
    assert rows_in("out.xlsx")[-1] == [texts[0], labels[0]]


def test_unfamiliar_texts_are_labelled_and_learned(run):
    texts, labels = topic_corpus(3_000, shares=(1,) * 6, words=300)
    known = [row for row in zip(texts[:2_000], labels, strict=False) if row[1] < "topic4"]
    howdah.train(*zip(*known[:900], strict=True)).save("m")
    write_jsonl(Path("usual.jsonl"), *zip(*known[900:], strict=True))
    write_jsonl(Path("some.jsonl"), texts[:2_000], labels[:2_000])
    write_jsonl(Path("new.jsonl"), texts[2_000:], labels[2_000:])
    assert "familiar" not in run("predict m usual.jsonl")
    for line in ("predict m new.jsonl", "predict m new.jsonl -o a.parquet --keep-columns"):
        says("less familiar than the training text").check(run(line))
    run("update m some.jsonl -o m")
    assert "familiar" not in run("predict m new.jsonl")


def test_two_models_are_given_the_same_rows(run, cli):
    plant(Path(), {"a.csv": "title,text,label,team\nx,k,a,a\ny,l,b,b\nz,m,b,\n"})
    run("train a.csv --text-column title --label-column team -o old")
    run("train a.csv -o new")
    says("which takes two passes").check(
        cli.error("test", "new", "-", "--against", "old", input=Path("a.csv").read_text())
    )
    with says("The two models read different rows"):
        run("test new a.csv --against old")
    assert "no comparing" in run("test new a.csv --against old --label-column label")
