"""Advice on unlabelled rows, and on choosing among them."""

import csv
from pathlib import Path

import pytest

import howdah
from tests.advice.messages import says
from tests.samples import plant, topic_corpus, write_jsonl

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
    with says("which a new sheet would overwrite."):
        run("suggest t.jsonl -o a.csv")
    assert "so far: 80" in run("suggest t.jsonl a.csv -o b.csv")
    says("name the file that they were chosen from.").check(run("train t.jsonl a.csv -o m"))
    assert "Expect about" in run("train t.jsonl a.csv -o m --unlabelled t.jsonl")
    with says("Cannot tune on rows that"):
        run("tune m a.csv -o m")
    write_jsonl(Path("random.jsonl"), POOL[-100:], LABELS[-100:])
    assert "Expect about" in run("tune m random.jsonl -o m")


def test_more_rows_are_labelled_for_an_estimate():
    pool, labels = topic_corpus(1000, words=400)
    few, more = (howdah.train(pool[:size], labels[:size], unlabelled=pool) for size in (50, 200))
    says("More labelled rows would show it").check(" ".join(few.describe()))
    with says("Label some more rows."):
        few.predict(pool, precision=0.5)
    assert more.estimated_accuracy is not None and any(more.predict(pool, precision=0.5))


def test_a_column_that_may_hold_labels(run):
    Path("t.csv").write_text("text,tier\n" + "".join(f"{x},{y}\n" for x, y in zip(POOL[:250], LABELS, strict=False)))
    Path("t.csv").write_text(Path("t.csv").read_text() + "".join(f"{text},\n" for text in POOL[250:]))
    with says("cannot tell whether {} holds labels."):
        run("suggest t.csv")
    assert "so far: 250" in run("suggest t.csv --label-column tier")
    assert "so far: 0" in run("suggest t.csv --label-column none -o a.csv")
    fill("a.csv")
    assert "from 50 documents" in run("train t.csv a.csv --label-column none -o m")


@pytest.mark.parametrize("name", ["t.csv", "months"])
def test_what_looks_like_labels_is_something_else(run, name):
    Path("t.csv").write_text("text,type\n" + "".join(f"{text},mail\n" for text in POOL))
    plant(Path("months"), {f"{row % 3}/{row}.txt": text for row, text in enumerate(POOL)})
    with says("There is no text left to label in"):
        run(f"suggest {name}")
    assert "Picked 50 rows" in run(f"suggest {name} --label-column none")


def test_labels_in_a_column_that_was_not_read(run):
    rows = (f"{text},May,{label if text in FEW[0] else ''}\n" for text, label in zip(POOL, LABELS, strict=True))
    Path("t.csv").write_text("text,month,team\n" + "".join(rows))
    says("has labels, name it with --label-column.").check(run("suggest t.csv"))
    assert "so far: 30" in run("suggest t.csv --label-column team")


def test_a_table_with_no_labels_leads_to_suggest(run):
    Path("t.csv").write_text("text\n" + "".join(f"{text} für\n" for text in POOL))
    with says("If it has no labels yet, start with"):
        run("train t.csv -o m")
    run("suggest t.csv -o a.csv")
    sheet = Path("a.csv").read_text("utf-8-sig").replace("für,,", "für,x,", 25).replace("für,,", "für,y,")
    Path("a.csv").write_text(sheet, "cp1252")
    with says("Save it again as CSV UTF-8"):
        run("train t.csv a.csv -o m")
    Path("a.csv").write_text(sheet, "utf-8-sig")
    assert "from 50 documents" in run("train t.csv a.csv -o m")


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
