import datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import howdah
from howdah.documents.cells.cleaning import as_cell, cleaned
from howdah.documents.corpus import Request
from howdah.documents.with_fields import named_cells
from howdah.fields import MAIL_FIELDS, Field
from howdah.sklearn import TextClassifier
from tests.samples import payments, plant


def clean(*cells, kind=None):
    return cleaned(pa.array(cells), Field("x", kind)).to_pylist()


@pytest.mark.parametrize(
    "cell, plain",
    {
        "1.234,50": "1234.5",
        "1,234.50": "1234.5",
        "(12.00)": "-12",
        "$5": "5",
        "-$5.10": "-5.1",
        "$-5": "-5",
        "5,5 €": "5.5",
        "1 234,5": "1234.5",
        "1'234.5": "1234.5",
        "12,34,567": "1234567",
        "33.33-": "-33.33",
        "−7": "-7",
        "1.200,00 S": "-1200",
        "1200,00 H": "1200",
        "12.50 DR": "-12.5",
        "12 S": "12 S",
        "\uff11\uff12": "12",
        "Cafe\u0301": "Café",
        "TRUE": "1",
        "false": "0",
        "+7": "7",
        "0,125": "0.125",
        "1.000.000": "1000000",
        "1e3": "1000",
        "12 %": "12",
        "EUR 9,99": "9.99",
        "-0.00": "0",
        "100": "100",
        "02134": "02134",
        "1.2.3": "1.2.3",
        "INV 12": "INV 12",
        "(-5)": "(-5)",
        " a\n b ": "a b",
        "2026-03-04T15:30:59Z": "2026-03-04 15:30",
        "2026-03-04 00:00:00": "2026-03-04",
        "4.3.2026": "2026-03-04",
        "25/3/26": "2026-03-25",
        "3/25/2026 3:05 PM": "2026-03-25 15:05",
        "Wed, 4 Mar 2026": "2026-03-04",
        "March 4th, 2026": "2026-03-04",
        "04-Mar-26": "2026-03-04",
        "31/31/2026": "31/31/2026",
    }.items(),
)
def test_a_cell_as_people_save_it(cell, plain):
    assert clean(cell) == clean(plain) == [plain]


def test_other_cells_or_the_user_say_what_an_unclear_one_means():
    assert clean("1.234", "5,5") == ["1234", "5.5"]
    assert clean("1.234", "5.5")[0] == clean("1.234", kind="number")[0] == clean(1.234)[0] == "1.2340"
    assert clean("3/4/2026", "25/4/2026")[0] == clean("3/4/2026", kind="date-dmy")[0] == "2026-04-03"
    assert clean("1.234", "a note", "another") == ["1.234", "a note", "another"]
    assert clean("1.10", kind="category") == ["1.10"]
    assert clean("n/a", "5", kind="number") == ["", "5"]
    for cells in (["1,234", "5"], ["1,234", "5.5", "5,5"], ["3/4/2026"]):
        with pytest.raises(howdah.HowdahError, match="may be"):
            clean(*cells)


@given(
    st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_any_amount_is_read_rightly(amounts, marks):
    cells = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    assert list(map(Decimal, clean(*cells))) == amounts
    assert clean(*cells) == clean(*map(float, amounts)) == clean(*(as_cell(float(amount)) for amount in amounts))


@pytest.fixture(scope="module")
def table():
    records, labels = payments(120)
    start = datetime.datetime(2026, 1, 1)
    return pd.DataFrame(records).assign(
        label=labels,
        day=[start + datetime.timedelta(hours=31 * row) for row in range(120)],
        count=[None if row % 7 == 0 else row % 4 for row in range(120)],
    )


FIELDS = ["amount", "Day", "count"]
SAVERS = {
    "plain.csv": lambda frame, path: frame.to_csv(path),
    "german.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"),
    "american.csv": lambda frame, path: frame.assign(amount=frame.amount.map("${:,.2f}".format)).to_csv(
        path, date_format="%m/%d/%Y %I:%M %p"
    ),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_file_gives_the_model_of_the_frame(table, tmp_path, name):
    SAVERS[name](table, tmp_path / name)
    model = howdah.train(howdah.read(tmp_path / name), fields=FIELDS[::-1])
    assert model.to_bytes() == howdah.train(table, table["label"], fields=FIELDS).to_bytes()
    assert model.evaluate(table, table["label"]).already_learned == 120


@pytest.mark.parametrize(
    "form",
    [
        pl.from_pandas,
        pa.table,
        lambda x: x.to_dict("records"),
        lambda x: iter(x.to_dict("records")),
        lambda x: x.astype(object),
    ],
)
def test_every_table_in_python_gives_the_same_answers(table, form):
    model = howdah.train(table, table["label"], fields=FIELDS)
    assert (model.predict_proba(form(table)) == model.predict_proba(table)).all()


def test_the_texts_column_is_remembered(table):
    frame = table.rename(columns={"text": "memo"})
    model = howdah.train(frame, frame["label"], fields=["amount"], text_column="memo")
    assert model.predict(frame) == model.predict(table)


def test_scikit_learn(table):
    from sklearn.model_selection import cross_val_score

    classifier = TextClassifier(fields=["amount"])
    assert cross_val_score(classifier, table, table["label"], cv=3).mean() > 0.85
    by_parts = TextClassifier(fields=["amount"]).partial_fit(table[:1], table["label"][:1])
    assert (
        by_parts.partial_fit(table[1:], table["label"][1:]).model_.to_bytes()
        == classifier.fit(table, table["label"]).model_.to_bytes()
    )


def test_the_commands(cli, table):
    table.to_csv(cli.folder / "a.csv", index=False)
    table.assign(label=None).to_csv(cli.folder / "new.csv", index=False)
    assert "'amount' (number), 'day' (date)" in cli("train", "a.csv", "--field", "day", "--field", "amount", "-o", "m")
    assert "--field amount --field day" in cli("inspect", "m")
    expected = howdah.load(cli.folder / "m").predict(table)
    assert [row["label"] for row in cli.json("predict", "m", "new.csv")] == expected
    cli("predict", "m", "new.csv", "--fill", "-o", "filled.csv")
    assert list(pd.read_csv(cli.folder / "filled.csv")["label"]) == expected
    assert cli.json("filter", "m", "new.csv", "--keep", "large", "-o", "kept.csv")[0]["kept"] == expected.count("large")
    (told,) = cli.json("explain", "m", "--text", "card payment", "--field", "Amount=(1,200.00)")
    assert (told["label"], [(own["field"], own["value"]) for own in told["fields"]]) == (
        "large",
        [("amount", "-1200"), ("day", "")],
    )
    assert told["constant"] + sum(word["weight"] for word in told["words"]) == pytest.approx(told["margin"], abs=1e-4)
    assert "amount = -1200" in cli("explain", "m", "--text", "card payment", "--field", "amount=-1200")
    cli("test", "m", "a.csv", "--report", "r.html")
    assert "Texts with more than one label" not in cli("audit", "a.csv", "--field", "amount")


def test_a_sheet_of_suggestions_has_the_fields(table, tmp_path):
    table.drop(columns="label").to_csv(source := tmp_path / "a.csv", index=False)
    howdah.suggest(howdah.read(source), count=30, fields=["amount"]).save(sheet := tmp_path / "s.csv")
    chosen = pd.read_csv(sheet)
    assert len(chosen) == 30
    chosen.assign(label=list(table["label"][chosen["id"]])).to_csv(sheet, index=False)
    assert howdah.train(howdah.read(sheet), fields=["amount"]).evaluate(table, table["label"]).already_learned == 30
    assert howdah.apply(source, sheet, tmp_path / "out.csv") == 30


MAIL = """Return-Path: <x@y.example>
X-Spam-Status: {verdict}
From: "trusted@bank.example" <Jo.Smith77@Mail.Example.org>
Subject: =?utf-8?q?Caf=C3=A9?= {word}
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html

{word} <a href="https://bank.example@www.Shop.example.org/a">here</a> <img src="http://192.0.2.1/p.gif">
--b
Content-Type: application/pdf; name="Bill.PDF"

--b--
"""


def test_the_fields_of_a_mail(saved):
    (batch,) = howdah.read(saved(MAIL.format(verdict="Yes", word="open"), "a.eml")).batches(
        Request(False, fields=MAIL_FIELDS)
    )
    assert named_cells(batch.texts[0].as_py(), MAIL_FIELDS) == {
        "subject": "Café open",
        "sender": "jo.smith77@mail.example.org",
        "sender domain": "mail.example.org",
        "sender pattern": "a.a0",
        "link hosts": "shop.example.org, example.org, org, 192.0.2.1, ip address",
        "links lead to": "the sender",
        "attachment types": "application/pdf, .pdf",
    }


def test_a_model_of_mail_has_fields_and_needs_none(tmp_path, saved):
    def model_of(verdict, **settings):
        mails = {f"{label}/a.eml": MAIL.format(verdict=verdict(label), word=label) for label in ("ham", "spam")}
        return howdah.train(howdah.read(plant(tmp_path / "mail", mails)), **settings)

    model = model_of(str)
    assert list(model.summary()["fields"]) == [field.name for field in MAIL_FIELDS]
    assert model.to_bytes() == model_of(lambda label: "No").to_bytes()
    assert model.predict(["spam"]) == model.predict(howdah.read(saved("text,day\nspam,1\n"))) == ["spam"]
    assert model.update(howdah.read(tmp_path / "mail")).revision.already_learned == 2
    assert model_of(str, algorithm="bayes").summary()["fields"] == {}
    plain = howdah.train(howdah.read(plant(tmp_path / "notes", {"a/1": "one", "b/1": "two"})))
    assert plain.to_bytes() == howdah.train(["one", "two"], ["a", "b"]).to_bytes()


@pytest.mark.parametrize(
    "kind, cell", [("number", "2026-03-04"), ("number", "4.3.2026"), ("date", "12"), ("date", "1,5")]
)
def test_a_named_kind_takes_no_other(kind, cell):
    with pytest.raises(howdah.HowdahError, match=f"is not a {kind}"):
        clean(cell, kind=kind)


@pytest.mark.parametrize(
    "learned, asked", [(["1.0", "2.0"], [1, 2]), (["01067", "04109"], [1067, 4109]), ([True, False], ["1", "0"])]
)
def test_a_category_is_known_however_it_was_saved(learned, asked):
    table = pl.DataFrame({"text": ["same words"] * 40, "code": learned * 20})
    table = table.with_columns(pl.col("code").cast(pl.String).cast(pl.Categorical))
    model = howdah.train(table, ["a", "b"] * 20, fields={"code": "category"})
    assert model.summary()["fields"] == {"code": "category"}
    assert model.predict([{"text": "same words", "code": code} for code in asked]) == ["a", "b"]


def test_a_label_is_never_taken_for_the_text(table, cli):
    with pytest.raises(howdah.HowdahError, match="no telling which column has the text"):
        howdah.train(table[["amount", "label"]], table["label"], fields=["amount"])
    table.to_csv(cli.folder / "a.csv", index=False)
    assert "'label' is given as a field" in cli.error("train", "a.csv", "-o", "m", "--field", "label")


def test_a_suspect_comes_with_its_fields(cli):
    records, labels = payments(600)
    table = pd.DataFrame([*records, {"text": records[0]["text"], "amount": -4321}]).assign(label=[*labels, "salary"])
    table.to_csv(cli.folder / "a.csv", index=False)
    assert "amount = -4321" in cli("audit", "a.csv", "--field", "amount")
    cli("audit", "a.csv", "--field", "amount", "-o", "s.csv")
    assert -4321 in list(pd.read_csv(cli.folder / "s.csv")["field amount"])
