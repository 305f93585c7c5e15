import csv
import io
import json

import openpyxl
import pytest

import howdah
from howdah import HowdahError
from tests.samples import LABELS, TEXTS, rows_of

ROWS = [*zip(LABELS, TEXTS, strict=True), ("login", 'a, "b"; c\nd')]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


CLEAN = table([("label", "text"), *ROWS])


@pytest.mark.parametrize("name", ["data.csv", "DATA.CSV", "data.tsv", "data"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + table([("label", "text"), *ROWS], lineterminator="\r\n"),
        table([("Category", "Body"), *ROWS], delimiter=";"),
        table([("CLASS", " Message "), *ROWS], delimiter="\t"),
        table([("label", "text"), *ROWS], quoting=csv.QUOTE_ALL),
        table([("", "notes", "text", "label"), *((i, "n", text, label) for i, (label, text) in enumerate(ROWS))]),
        "sep=;\n" + table([("label", "text"), *ROWS], delimiter=";"),
        "Tickets, March\nExported today,\n\n" + CLEAN,
        "\n" + CLEAN.replace("\nlogin", "\n\n,\n  \nlogin") + ",\n\n",
        CLEAN.replace("label,", "label, ").replace("login,", "login , "),
        CLEAN.replace("shipping", "label,text\nshipping"),
        CLEAN.rstrip(),
    ],
)
def test_a_table_as_people_save_it(saved, content, name):
    assert rows_of(saved(content, name)) == ROWS


def test_labels_that_look_like_numbers_or_nothing_stay_text(saved):
    assert [label for label, _ in rows_of(saved("label,text\nNA,a\n007,b\n7,c\n-1,d\n"))] == ["NA", "007", "7", "-1"]


def test_rows_without_a_label_are_counted(saved):
    corpus = howdah.read(saved("text,label\na,x\nb,\nc, \nd,\ne,y\n"))
    assert howdah.train(corpus).documents == 2
    assert corpus.tally.skipped == {"no label": 3}


def test_text_columns_are_joined(saved):
    path = saved("Subject,Body,Queue\nhello,,x\nlate,parcel,y\n")
    assert rows_of(path, text_column=["subject", "body"]) == [("x", "hello "), ("y", "late parcel")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,body,label\na,b,c\n", {}, "'text', 'body', 'label'.*--text-column"),
        ("text,label,category\na,b,c\n", {}, "--label-column"),
        (table(ROWS), {}, "first row is 'billing'.*--text-column"),
        (CLEAN, {"text_column": "words"}, "'words' is not a column.*'label', 'text'"),
        (CLEAN, {"text_column": 2, "label_column": 1}, "looks like a header.*--header"),
        (CLEAN, {"text_column": "label", "label_column": "text"}, "swapped"),
        (table([row[::-1] for row in ROWS[:6]], delimiter="\t"), {}, "swapped"),
        (table([("v1", "v2"), *ROWS[:6] * 3], delimiter="\t"), {}, "looks like a header"),
        ('label,text\na,"open\nb,two\nc,"three"\n', {}, "line 2: a quote"),
        ("label,text\n" + "a,b\n" * 400_000 + "a,one, two\n", {}, "line 400,002: this row has 3 cells"),
        ("1\ta\tone\n2\tb\ttwo\n3\ta\tthree\n", {}, "first row is '1', 'a', 'one'"),
        ("label,text\na,b\nTotal: 1\n", {}, "line 3"),
        ("id,label,probability,text,input_label\n0,a,0.9,one,b\n", {}, "a model's answers.*--label-column"),
    ],
    ids=range(13),
)
def test_what_is_ambiguous_gets_a_message(saved, content, options, message):
    with pytest.raises(HowdahError, match=message):
        rows_of(saved(content), **options)


def test_numbers_mean_no_header_unless_the_flag_says_so(saved):
    assert rows_of(saved(table(ROWS)), label_column=1, text_column=2) == ROWS
    assert rows_of(saved(CLEAN), label_column="1", text_column="2", header=True) == ROWS


def test_a_label_with_a_columns_name_is_no_header(saved):
    rows = [("question", "how"), ("review", "good"), ("question", "why")]
    assert rows_of(saved(table(rows, delimiter="\t"), "data.txt")) == rows


def test_quotes_as_people_type_them(saved):
    assert rows_of(saved('label\ttext\na\t"open\nb\tshut" now\n')) == [("a", '"open'), ("b", 'shut" now')]
    assert rows_of(saved('label,text\na,5" disk\nb , "Hi, you" \n')) == [("a", '5" disk'), ("b", "Hi, you")]


def test_similar_labels(saved):
    path = saved("label,text\nSpam,a\nspam,b\n spam ,c\nham,d\n")
    with pytest.raises(HowdahError, match=r"'Spam' and 'spam'.*--similar-labels merge"):
        rows_of(path)
    assert howdah.train(howdah.read(path, similar_labels="merge")).labels == ["ham", "spam"]
    assert howdah.train(howdah.read(path, similar_labels="keep")).labels == ["Spam", "ham", "spam"]
    model = howdah.train(["a", "d"], ["SPAM", "ham"])
    with pytest.raises(HowdahError, match="'SPAM' and 'Spam'"):
        model.evaluate(howdah.read(path))
    assert model.evaluate(howdah.read(path, similar_labels="merge")).labels == ["SPAM", "ham"]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read the next sheet"])
    sheet = book.create_sheet("Tickets")
    for row in [["March"], [], [None, "Label", "Text"], *([None, *row] for row in ROWS), [None, 7, 1.5]]:
        sheet.append(row)
    book.save(path := tmp_path / "data.XLSX")
    assert rows_of(path) == [*ROWS, ("7", "1.5")]
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(HowdahError, match=r"'Tickets', 'Tickets Copy'.*--inside"):
        rows_of(path)
    assert len(rows_of(path, inside="tickets")) == 8
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(HowdahError, match="workbook cannot be read"):
        rows_of(path)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_of_any_length(saved, indent):
    text = json.dumps([{"Text": text, "Label": label} for label, text in ROWS * 5000], indent=indent)
    assert rows_of(saved(text, "data.json")) == ROWS * 5000
    for broken in (text[:-1], text[:-30], text + "[]", text.replace("},", "}", 1)):
        with pytest.raises(HowdahError, match="not a whole JSON array"):
            rows_of(saved(broken, "data.json"))


def test_fasttext_lines(saved):
    path = saved("__label__a one x__label__y\n\ntwo __label__b\nno label\n", "data.train")
    assert rows_of(path) == [("a", "one x__label__y"), ("b", "two")]
    with pytest.raises(HowdahError, match="several labels"):
        rows_of(saved("__label__a __label__b one\n", "data.train"))


def test_a_choice_among_columns_is_reported(saved):
    corpus = howdah.read(saved("Subject,Body,Label\nhi,one,a\n"))
    list(corpus.batches())
    (choice,) = corpus.tally.choices
    assert choice.startswith("Took the text from 'Body', and the label from 'Label'. Not read: 'Subject'. To learn")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text,created\n1,a,May\n", "--label-column"),
        ("text,label\na,b\nc,d\nhello, refund,\ne,f\n", "line 4"),
        (table([("Team", "My words"), *[("a", "a text of the usual length")] * 5], delimiter="\t"), "header"),
    ],
    ids=range(3),
)
def test_no_label_is_made_of_something_else(saved, content, message):
    with pytest.raises(HowdahError, match=message):
        rows_of(saved(content))


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "text\nrefund\n\nparcel\n"), ("a.txt", "refund\nreview, sentiment, zzz\nparcel\n")]
)
def test_answers_line_up_with_the_lines(saved, base_model, name, content):
    assert base_model.predict(howdah.read(saved(content, name))) == ["billing", None, "shipping"]


@pytest.mark.parametrize(("labels", "written"), [([True, False], ["True", "FALSE"]), ([1.0, 2.0], ["1.0", "2"])])
def test_a_files_spelling_of_a_number_matches_the_models(saved, labels, written):
    path = saved(table([("label", "text"), *zip(written, "ab", strict=True)]))
    assert howdah.train(["a", "b"], labels).evaluate(howdah.read(path)).accuracy == 1


@pytest.mark.parametrize("options", [{}, {"text_column": "Text"}, {"text_column": 1, "header": True}])
def test_one_column_whose_commas_are_not_quoted(saved, base_model, options):
    path = saved("Text\r\nparcel\r\nHello, refund\r\nHi, password\r\n")
    assert base_model.predict(howdah.read(path, **options)) == ["shipping", "billing", "login"]


def test_a_title_above_one_column(saved, base_model):
    path = saved("New tickets\n\nMessage\nparcel\nrefund\n")
    assert base_model.predict(howdah.read(path, text_column="Message")) == ["shipping", "billing"]
    with pytest.raises(HowdahError, match="--text-column"):  # the first lines may be texts too
        base_model.predict(howdah.read(path))


def test_a_title_above_a_table_is_not_one_column(saved, base_model):
    path = saved("Export\nAnfrage,Notiz\n" + "parcel,refund invoice\n" * 4)
    assert base_model.predict(howdah.read(path, text_column=1, header=True)) == ["shipping"] * 4


def test_a_title_with_usual_names_is_no_header(saved):
    assert rows_of(saved("Type,Message,\n" + table([("id", "label", "text"), *((1, *row) for row in ROWS)]))) == ROWS


def test_a_models_labels_tell_the_separator(saved):
    model = howdah.train(["one", "two", "three"], [["a, b"], ["c"], ["a, b", "c"]], multi_label=True)
    assert model.update(howdah.read(saved('text,label\nfour,"a, b;c"\n'))).labels == ["a, b", "c"]
    assert "c-c" in model.update(howdah.read(saved("text,label\nfour,c-c\n"))).labels
    with pytest.raises(HowdahError, match="--label-separator '/'"):
        model.update(howdah.read(saved('text,label\nfour,"a, b/c"\n')))


def test_a_byte_order_mark_alone_is_no_document(saved, base_model):
    assert base_model.predict(howdah.read(saved("\ufeff", "empty.txt"))) == []
