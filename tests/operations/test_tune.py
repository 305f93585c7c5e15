import random

import numpy as np
import pytest
from pytest import approx

import howdah
from howdah import HowdahError
from howdah.mahout import export_model, import_model
from howdah.model.model import state_of
from tests.operations.test_refine import echoing_corpus
from tests.samples import ROOT, TICKETS, multi_label_corpus, random_corpus, tickets, write_jsonl

TRAIN, ROWS, TEST = (random_corpus(2000, labels=3, words=12, length=60, seed=seed) for seed in range(3))


@pytest.mark.parametrize(
    "settings", [{}, {"balance": True}, {"algorithm": "bayes"}, {"min_df": 2}, {"weighting": "twcnb"}]
)
def test_on_its_own_documents_it_gives_the_model_back(settings):
    texts, labels = tickets()
    model = howdah.train(texts + texts[:50], labels + labels[:50], **settings)
    assert model.tune(texts[:50] + texts, labels[:50] + labels).to_bytes() == model.to_bytes()


def test_it_learns_nothing_and_is_the_same_in_any_order():
    model = howdah.train(*TRAIN)
    tuned = model.tune(*ROWS, threads=1)
    assert tuned.documents == model.documents
    assert np.array_equal(state_of(tuned).counts.cell_sums, state_of(model).counts.cell_sums)
    assert model.tune(ROWS[0][::-1], ROWS[1][::-1], threads=3).to_bytes() == tuned.to_bytes()


def of_kind(kind, folder):
    if kind == "imported":
        export_model(
            howdah.train(*TRAIN, algorithm="cbayes", alpha=1, weighting="mahout", tokenizer="whitespace"), folder
        )
        return import_model(folder, "cbayes")
    model = howdah.train(*TRAIN, min_df=2 if kind == "pruned" else 1)
    return model.compact("7KB") if kind == "compact" else model


@pytest.mark.parametrize("kind", ["full", "pruned", "compact", "imported"])
def test_it_follows_a_drift(kind, tmp_path):
    def drifted(texts, labels):
        chance = random.Random(0)
        return texts, [f"label{chance.randrange(3)}" if chance.random() < 0.25 else label for label in labels]

    model = of_kind(kind, tmp_path / "model")
    tuned = model.tune(*drifted(*ROWS))
    result = tuned.evaluate(*drifted(*TEST))
    assert tuned.kind == model.kind
    assert result.calibration_error < (0.06 if kind == "compact" else 0.04)
    assert tuned.estimated_accuracy == approx(result.accuracy, abs=0.04)
    assert tuned.evaluate(*drifted(*TEST), precision=0.7).precision >= 0.67


def test_several_labels():
    model = howdah.train(*multi_label_corpus(600), multi_label=True)
    tuned, test = model.tune(*multi_label_corpus(600, seed=1)), multi_label_corpus(600, seed=2)
    assert tuned.evaluate(*test).micro_f1 == approx(model.evaluate(*test).micro_f1, abs=0.02)


def test_a_few_rows_do_not_undo_the_blend_however_often_they_come():
    tuned = model = howdah.train(*TRAIN)
    for start in (0, 30, 60):
        tuned = tuned.tune(ROWS[0][start : start + 30], ROWS[1][start : start + 30])
        assert np.mean(np.array(tuned.predict(TEST[0])) == model.predict(TEST[0])) > 0.95


def test_a_model_without_a_ledger_finds_its_own_texts_in_its_sums():
    model = howdah.load(ROOT / "tests/data/format-1/tuned.howdah")
    assert model.tune(*random_corpus(100, words=12)).estimated_accuracy == approx(model.estimated_accuracy, abs=0.08)
    assert model.evaluate(*random_corpus(100, words=12)).accuracy > model.estimated_accuracy + 0.3


def test_weights_that_cannot_leave_a_text_out_are_not_tuned_on_their_own_texts():
    refined = howdah.train(*echoing_corpus(1000), refine=True)
    with pytest.raises(HowdahError, match="cannot leave out the texts that it has learned"):
        refined.tune(*echoing_corpus(1000))
    with pytest.raises(HowdahError, match="Give rows that it has not learned"):
        refined.compact("50KB").tune(*echoing_corpus(1000))
    mixed = [old + new for old, new in zip(echoing_corpus(1000), echoing_corpus(500, seed=1), strict=True)]
    assert refined.tune(*mixed).to_bytes() == refined.tune(*echoing_corpus(500, seed=1)).to_bytes()


def test_a_multi_label_model_passes_over_labels_that_it_lacks():
    model = howdah.train(*multi_label_corpus(300), multi_label=True)
    texts, labels = multi_label_corpus(300, seed=1)
    with_rare_tags = [[*own, "rare"] if row % 7 == 0 else own for row, own in enumerate(labels)]
    assert model.tune(texts, with_rare_tags).to_bytes() == model.tune(texts, labels).to_bytes()


def test_rows_that_cannot_be_tuned_on():
    model, (texts, labels) = howdah.train(*tickets()), tickets("test")
    with pytest.raises(HowdahError, match="no label 'other'"):
        model.tune([*texts, "hello"], [*labels, "other"])
    with pytest.raises(HowdahError, match="at least 20"):
        model.tune(texts[:10], labels[:10])
    rows = [row for row in zip(texts, labels, strict=True) if row[1] != "billing"]
    with pytest.raises(HowdahError, match="no row of 'billing'"):
        model.tune(*zip(*rows, strict=True))
    learned = [row for row in zip(*tickets(), strict=True) if row[1] == "billing"][:3]
    assert model.tune(*zip(*rows, *learned, strict=True)).estimated_accuracy > 0.7


def test_the_command(cli):
    cli("train", TICKETS / "train.jsonl", "-o", "m")
    (done,) = cli.json("tune", "m", "-", "-o", "m", "--format", "jsonl", input=(TICKETS / "test.jsonl").read_text())
    assert (done["documents"], done["repeat_share"]) == (420, 0)
    assert done["estimated_accuracy"] == approx(cli.json("test", "m", TICKETS / "test.jsonl")[0]["accuracy"], abs=0.04)

    howdah.train(TRAIN[0], [int(label[-1]) for label in TRAIN[1]]).save(cli.folder / "numbers")
    rows = write_jsonl(cli.folder / "rows.jsonl", ROWS[0], [label[-1] for label in ROWS[1]])
    assert cli.json("tune", "numbers", rows, "-o", "numbers")[0]["labels"] == [0, 1, 2]
