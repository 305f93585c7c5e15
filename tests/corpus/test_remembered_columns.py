import json

import numpy as np
import pytest

import howdah
from howdah.model.model import state_of
from tests.operations.test_refine import echoing_corpus
from tests.samples import LABELS, TEXTS, file_bytes

FLAGS = {"text_column": ["Subject", "Body"], "label_column": "Team"}


def tickets(header="Subject,Body,Team,Category", texts=TEXTS, labels=LABELS):
    """The first word of each text is its subject, and the last column is a decoy."""
    rows = (f"{text.replace(' ', ',', 1)},{label},other" for text, label in zip(texts, labels, strict=True))
    return "\n".join([header, *rows])


@pytest.fixture
def model(saved, tmp_path):
    howdah.train(howdah.read(saved(tickets(), "train.csv"), **FLAGS)).save(tmp_path / "m.howdah")
    return howdah.load(tmp_path / "m.howdah")


@pytest.mark.parametrize("header", ["Subject,Body,Team,Category", "Tickets\n\nSUBJECT,body,team,Label"])
def test_later_tables_need_no_flags(model, saved, header):
    corpus = howdah.read(saved(tickets(header), "new.csv"))
    assert np.array_equal(model.scores(corpus), model.scores(TEXTS))
    assert model.evaluate(corpus).accuracy == 1
    assert model.update(corpus).revision.already_learned == 6


def test_names_that_are_not_usual_find_the_header(saved):
    path = saved(tickets("Export\nBetreff,Inhalt,Gruppe,Rest"), "de.csv")
    model = howdah.train(howdah.read(path, text_column=["Betreff", "Inhalt"], label_column="Gruppe"))
    assert np.array_equal(model.scores(howdah.read(path)), model.scores(TEXTS))


def test_flags_win_and_other_tables_are_read_as_usual(model, saved):
    subjects = howdah.read(saved(tickets(), "new.csv"), text_column="Subject")
    assert np.array_equal(model.scores(subjects), model.scores([text.split()[0] for text in TEXTS]))
    assert model.predict(howdah.read(saved(json.dumps({"text": "refund"}), "new.jsonl"))) == ["billing"]


def test_every_model_that_is_made_from_it_remembers(model, saved):
    refined = howdah.train(
        howdah.read(saved(tickets("Subject,Body,Team,x", *echoing_corpus(200)), "r.csv"), **FLAGS), refine=True
    )
    assert refined.settings.refine
    made = model.update(TEXTS, LABELS), model.forget(TEXTS[:1], LABELS[:1]), model.compact("1MB")
    for other in (*made, howdah.merge(howdah.train(TEXTS, LABELS), model), refined, refined.without_refinement()):
        assert (state_of(other).remembered.columns.texts, state_of(other).remembered.columns.labels) == (
            ("subject", "body"),
            ("team",),
        )


def test_flags_that_name_the_usual_columns_leave_no_trace(saved, base_model):
    path = saved("\n".join(["label,body", *map(",".join, zip(LABELS, TEXTS, strict=True))]), "plain.csv")
    assert file_bytes(howdah.train(howdah.read(path, text_column="body", label_column="label"))) == file_bytes(
        base_model
    )


@pytest.mark.parametrize(("header", "text", "label"), [("nr,anfrage,team\n", "anfrage", "team"), ("", 2, 3)])
def test_any_columns_that_flags_chose_are_remembered(saved, header, text, label):
    path = saved(
        header + "".join(f"{n},{text},{label}\n" for n, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True)))
    )
    model = howdah.train(howdah.read(path, text_column=text, label_column=label))
    assert model.evaluate(howdah.read(path)).correct == 6
    assert model.predict(howdah.read(path)) == LABELS
    assert model.evaluate(howdah.read(saved("day,category,body\nMay,login,password\n", "usual.csv"))).correct == 1


@pytest.mark.parametrize(
    ("header", "role"), [("Title,Body,Team,Category", "text"), ("Subject,Body,Who,Category", "label")]
)
def test_a_missing_column_is_not_replaced_by_a_guess(model, saved, header, role):
    with pytest.raises(howdah.HowdahError, match=f"takes its {role} from.*--{role}-column"):
        model.update(howdah.read(saved(tickets(header), "new.csv")))
