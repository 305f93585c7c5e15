"""A table that a library wrote is read back exactly, or refused."""

import csv
import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import howdah
from howdah.errors import HowdahError
from tests.samples import rows_of, texts_of

# Spaces around a cell are trimmed by design, and so is the apostrophe that guards a formula.
CELLS = st.text("ab ,;|\"\n\r\t'é", max_size=9).map(lambda cell: f"{cell}x".lstrip(" \t\r\n'"))
TABLES = st.lists(st.tuples(st.sampled_from("xy"), CELLS, CELLS), min_size=1, max_size=12)
SEPARATORS = st.sampled_from(",;\t|")


def by_csv(path, header, rows, separator, choice):
    quoting, end, escaped = choice
    escaping = {"doublequote": False, "escapechar": "\\"} if escaped else {}
    with open(path, "w", newline="", encoding="utf-8") as file:
        # Before Python 3.13, the writer quotes only the line breaks that are in its own terminator.
        line = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, **escaping)
        for row in [header, *rows]:
            text.seek(text.truncate(0))
            line.writerow(row)
            file.write(text.getvalue().removesuffix("\r\n") + end)


def by_pandas(path, header, rows, separator, choice):
    pd.DataFrame(rows, columns=header).to_csv(
        path, sep=separator, quoting=choice[0], index=choice[2], lineterminator="\r\n"
    )


def by_arrow(path, header, rows, separator, _):
    pyarrow.csv.write_csv(
        pa.table(list(zip(*rows, strict=True)), header), path, pyarrow.csv.WriteOptions(delimiter=separator)
    )


@pytest.mark.parametrize("write", [by_csv, by_pandas, by_arrow])
@settings(max_examples=250)
@given(
    TABLES,
    SEPARATORS,
    st.tuples(
        st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans()
    ),
    st.permutations(range(3)),
    st.booleans(),
)
def test_a_written_table_comes_back(tmp_path_factory, write, rows, separator, choice, order, in_small_blocks):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    header, *shuffled = ([row[place] for place in order] for row in [("label", "text", "note"), *rows])
    write(path, header, shuffled, separator, choice)
    with pytest.MonkeyPatch.context() as patch:
        if in_small_blocks:
            patch.setattr("howdah.corpus.io.source.HEAD_BYTES", 40)
            patch.setattr("howdah.corpus.io.source.BATCH_BYTES", 23)
        is_escaped = write is by_csv and choice[2]
        try:
            found = rows_of(path)
        except HowdahError as error:
            assert is_escaped or "--quotes csv if they are one cell" in str(error)
            found = rows_of(path, quotes="backslash" if is_escaped else "csv")
    assert found == [row[:2] for row in rows]


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
@given(st.lists(st.text('a ,"\\\n\r\t\x00\x1b\u2028é=', max_size=6), min_size=1, max_size=8))
def test_what_howdah_writes_is_read_by_others(tmp_path_factory, base_model, ending, texts):
    path = tmp_path_factory.getbasetemp() / f"written.{ending}"
    base_model.predict_to(texts, path, keep_columns=True, exact_cells=True)
    with open(path, newline="", encoding="utf-8") as file:
        if ending == "parquet":
            rows = pq.read_table(path).to_pylist()
        else:
            rows = (
                map(json.loads, file) if ending == "jsonl" else csv.DictReader(file, delimiter=",\t"[ending == "tsv"])
            )
        assert [row["text"] for row in rows] == texts


def test_a_tab_file_from_pandas_with_a_cell_of_two_lines(saved):
    path = saved('id\ttext\tlabel\n1\t"my parcel\nis late"\treturns\n2\tapp crashes\tbug\n', "a.tsv")
    assert rows_of(path) == [("returns", "my parcel\nis late"), ("bug", "app crashes")]


def test_a_line_break_in_a_cell_is_the_same_early_and_late(saved):
    rows = rows_of(saved('label,text\r\na,"x\r\ny"\r\n' + 'b,5" disk\r\n' * 300_000 + 'a,"x\r\ny"\r\n'))
    assert rows[0] == rows[-1] == ("a", "x\r\ny")


def test_a_txt_file_is_lines(saved):
    lines = ["Message, please", "Hi, I was charged twice", "Well, where is my parcel"]
    assert texts_of(saved("\n".join(lines), "a.txt")) == lines


def test_broken_rows_are_counted_and_the_first_is_shown(cli):
    (cli.folder / "a.csv").write_text('label,text\na,one\nb,x,y\n\nb,"x" y\nb\nb,two\n')
    done = cli.run("train", "a.csv", "-o", "m", "--skip-bad", "--json")
    assert json.loads(done.stdout)["skipped"] == {"broken row": 3, "blank row": 1}
    assert "The first broken row: a.csv, line 3: this row has 3 cells" in done.stderr


def test_a_row_of_usual_words_does_not_take_the_headers_place(saved):
    assert texts_of(saved("text,channel,reason\none,email,bug\ntwo,message,question\n")) == ["one", "two"]


def test_spark_escapes_only_inside_quotes(saved):
    path = saved('text,label\n\\\\server\\,a\n"say \\"C:\\\\\\"",b\n')
    assert rows_of(path, quotes="backslash") == [("a", "\\\\server\\"), ("b", 'say "C:\\"')]


def test_the_lines_of_a_broken_cell_do_not_become_rows(saved):
    path = saved('text,label\none,a\n"he said "hi"\nThanks, Bob\nbye",b\ntwo,b\n')
    assert rows_of(path, skip_bad=True) == [("a", "one"), ("b", "two")]


def test_joined_files_with_byte_order_marks(saved):
    assert rows_of(saved('\ufeff"text",label\none,a\n' * 2)) == [("a", "one")] * 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,x\none,1\na,b,c\n\ntwo,2\n"a"b,c\nthree,3\n'),
        ("a.jsonl", '{"text": "one"}\n{"\n\n{"text": "two"}\n7\n{"text": "three"}\n'),
        ("a.txt", "__label__a one\n__label__a,b\n\ntwo\n__label__b,a\nthree\n"),
    ],
)
def test_rows_keep_their_numbers_past_broken_ones(saved, base_model, name, content):
    assert [row["id"] for row in base_model.predict_rows(howdah.read(saved(content, name), skip_bad=True))] == [0, 2, 4]


def test_values_that_a_workbook_lacks_become_text_and_it_can_be_compressed(base_model, tmp_path):
    table = pa.table({"text": ["a", "b"], "day": [datetime.date(1850, 1, 1), None], "raw": [b"a", None]})
    pq.write_table(table, tmp_path / "a.parquet")
    base_model.predict_to(howdah.read(tmp_path / "a.parquet"), tmp_path / "b.xlsx.gz", keep_columns=True)
    sheet = openpyxl.load_workbook(io.BytesIO(gzip.decompress((tmp_path / "b.xlsx.gz").read_bytes()))).active
    assert [cell.value for cell in sheet[2]][-2:] == ["1850-01-01", "YQ=="]


def test_true_beside_a_number_does_not_become_one(base_model, saved, tmp_path):
    source = saved('{"text": "a", "odd": 2.5}\n{"text": "b", "odd": true}\n', "a.jsonl")
    base_model.predict_to(howdah.read(source), tmp_path / "b.parquet", keep_columns=True)
    assert pq.read_table(tmp_path / "b.parquet")["odd"].to_pylist() == ["2.5", "true"]


def test_the_first_block_may_end_inside_a_quoted_cell(saved):
    text = "one,\n" + "x" * 100_000
    assert rows_of(saved(f'label,note,text\na,b,"{text}"\n')) == [("a", text)]
