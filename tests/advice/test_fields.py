from pathlib import Path

import howdah
from tests.advice.messages import says
from tests.samples import plant, topic_corpus

TABLE = 'text,amount,label\nrent,"{}",out\nwage,5,in\n'
TRAIN = "train a.csv -o m --field amount"


def test_an_unclear_number_is_explained(run):
    plant(Path(), {"a.csv": TABLE.format("1,234")})
    with says("for the first, or"):
        run(TRAIN)
    for kind, value in (("number", "1234"), ("number-comma", "1.2340")):
        run(f"{TRAIN}:{kind}")
        assert f"amount = {value}" in run("explain m --text rent --field amount=1,234")
    with says("--field takes NAME=VALUE"):
        run("explain m --text rent --field amount")


def test_a_named_kind_must_fit(run):
    plant(Path(), {"a.csv": TABLE.format("much")})
    with says("Mend it, or leave out the :"):
        run(f"{TRAIN}:number")
    assert "'amount' (category)" in run(TRAIN)


def test_a_missing_field_is_added(run):
    plant(Path(), {"a.csv": TABLE.format(9), "b.csv": "text\nrent\n", "c.csv": "text,amount\nrent,\n"})
    run(TRAIN)
    with says("with empty cells if need be"):
        run("predict m b.csv")
    assert "out" in run("predict m c.csv")


def test_an_input_without_columns_has_no_fields(run):
    plant(Path(), {"notes/a/1": "rent", "notes/b/1": "wage"})
    with says("has a cell in the columns"):
        run("train notes -o m --field amount")
    assert "from 2 documents" in run("train notes -o m")


def test_models_are_given_the_same_fields(run):
    plant(Path(), {"a.csv": TABLE.format(9)})
    run(TRAIN)
    with says("do not have the same fields"):
        run("merge m base.howdah -o both")
    run("train a.csv -o other --field amount")
    assert "from 4 documents" in run("merge m other -o both")


def test_a_field_gets_a_name_that_the_sheet_lacks(run):
    plant(Path(), {"a.csv": "text,probability,chance\nrent,0.5,0.5\nwage,0.1,0.1\n"})
    with says("Give its column another name"):
        run("suggest a.csv --field probability")
    assert "Picked 2" in run("suggest a.csv --field chance")


def test_a_leak_is_left_out(run):
    rows = (f"{text},{label},{label}\n" for text, label in zip(*topic_corpus(100), strict=True))
    plant(Path(), {"a.csv": "text,label,team\n" + "".join(rows)})
    says("that is a leak").check(run("train a.csv -o m --field team"))
    assert "leak" not in run("train a.csv -o m")


def test_the_texts_column_is_called_text():
    records = [{"memo": "rent", "note": "a", "amount": -5}, {"memo": "wage", "note": "b", "amount": 5}]
    with says("Call its column 'text'"):
        howdah.train(records, ["out", "in"], fields=["amount"])
    assert (
        howdah.train([own | {"text": own["memo"]} for own in records], ["out", "in"], fields=["amount"]).documents == 2
    )
