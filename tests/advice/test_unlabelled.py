"""Advice on unlabelled rows, and on choosing among them."""

import csv
from pathlib import Path

import pytest

import howdah
from tests.advice.messages import says
from tests.samples import topic_corpus, write_jsonl

POOL, LABELS = topic_corpus(300)
FEW, MORE = (POOL[:30], LABELS[:30]), (POOL[30:60], LABELS[30:60])


@pytest.fixture
def partly_labelled(run):
    write_jsonl(Path("t.jsonl"), POOL, FEW[1] + [None] * 270)


def fill(name):
    header, *rows = csv.reader(Path(name).read_text("utf-8-sig").splitlines())
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([header, *([id, text, LABELS[POOL.index(text)], *x] for id, text, _, *x in rows)])


def test_skipped_rows_are_learned_from(run, partly_labelled):
    says("name their file with --unlabelled.").check(run("train t.jsonl -o m"))
    printed = run("train t.jsonl -o m --unlabelled t.jsonl")
    assert "It learns from word vectors" in printed and "name their file" not in printed


def test_a_sheet_is_filled_in_and_is_not_overwritten(run, partly_labelled):
    run("suggest t.jsonl -o a.csv")
    says("Fill in its column 'label'").check(run("suggest t.jsonl -o a.csv"))
    fill("a.csv")
    with says("Give it as an input, and -o another name."):
        run("suggest t.jsonl -o a.csv")
    assert "80 have one" in run("suggest t.jsonl a.csv -o b.csv")
    says("name the file that they were chosen from.").check(run("train t.jsonl a.csv -o m"))
    assert "Expect about" in run("train t.jsonl a.csv -o m --unlabelled t.jsonl")


def test_more_rows_are_labelled_for_an_estimate():
    pool, labels = topic_corpus(1000, words=1000)
    says("Label some more rows.").check(" ".join(howdah.train(pool[:50], labels[:50], unlabelled=pool).describe()))
    assert howdah.train(pool[:200], labels[:200], unlabelled=pool).estimated_accuracy is not None


def test_a_column_that_is_no_label(run):
    Path("t.csv").write_text("text,tier\n" + "".join(f"{text},gold\n" for text in POOL))
    with says("There is no text left to label in"):
        run("suggest t.csv")
    Path("t.csv").write_text("text,tier,label\n" + "".join(f"{text},gold,\n" for text in POOL))
    assert "Chose 50 of 300" in run("suggest t.csv")


def test_too_few_unlabelled_rows():
    with says("Give --unlabelled more rows."):
        howdah.train(*FEW, unlabelled=POOL[:1])
    assert howdah.train(*FEW, unlabelled=POOL).documents == 30


def test_a_pipe_cannot_be_both(cli):
    content = write_jsonl(cli.folder / "t.jsonl", POOL, LABELS).read_text()
    says("names a pipe that is the").check(cli.error("train", "-", "--unlabelled", "-", "-o", "m", input=content))
    assert "Saved" in cli("train", "t.jsonl", "--unlabelled", "t.jsonl", "-o", "m")


def test_spark_is_left_out(run, partly_labelled):
    with says("The model can then be used on Spark."):
        run("train t.jsonl -o m --unlabelled t.jsonl --spark local")
    assert "Saved" in run("train t.jsonl -o m --unlabelled t.jsonl")


@pytest.mark.parametrize("other_pool", [None, POOL[:200]])
def test_models_with_other_vectors_are_not_merged(other_pool):
    model = howdah.train(*FEW, unlabelled=POOL)
    with says("Train them with the same --unlabelled"):
        howdah.merge(model, howdah.train(*MORE, unlabelled=other_pool))
    assert howdah.merge(model, howdah.train(*MORE, unlabelled=POOL)).documents == model.update(*MORE).documents == 60


def test_a_model_that_has_forgotten_vectors_is_updated():
    forgotten = howdah.train(*FEW, unlabelled=POOL).forget(POOL[:10], LABELS[:10])
    with says("has forgotten word vectors that another uses."):
        howdah.merge(forgotten, howdah.train(*MORE, unlabelled=POOL))
    assert forgotten.update(*MORE).documents == 50
