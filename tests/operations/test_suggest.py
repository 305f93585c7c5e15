import csv
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import howdah
from howdah import HowdahError
from howdah.learning.holdout import sample
from tests.samples import multi_label_corpus, plant, rows_of, templates, texts_of, tickets, topic_corpus, write_jsonl

POOL, LABELS = topic_corpus(400)


def known(labels, rows):
    return [label if row in rows else None for row, label in enumerate(labels)]


def table(path, header, rows, encoding="utf-8", separator=","):
    with open(path, "w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows] if header else rows)
    return path


def fill(path, label_of):
    """As a colleague would."""
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for row in book.active.iter_rows(min_row=2):
            row[2].value = label_of(row[1].value)
        book.save(path)
    elif path.suffix == ".jsonl":
        rows = map(json.loads, path.read_text().splitlines())
        path.write_text("".join(json.dumps(row | {"label": label_of(row["text"])}) + "\n" for row in rows))
    else:
        header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
        table(path, header, [[id, text, label_of(text), *rest] for id, text, _, *rest in rows], "utf-8-sig")


def test_with_no_labels_each_group_gets_a_row():
    pool, labels = topic_corpus(1500, shares=(1,) * 12)
    chosen = howdah.suggest(pool, count=12)
    assert len({labels[row.id] for row in chosen}) == 12
    assert all((row.text, row.suggested, row.probability) == (pool[row.id], None, None) for row in chosen)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_label_that_nobody_has_used_turns_up(seed):
    pool, labels = topic_corpus(3000, shares=(33, 33, 33, 1), words=30, seed=seed)
    labelled = [row for row in range(60) if labels[row] != "topic3"]
    assert "topic3" in {labels[row.id] for row in howdah.suggest(pool, known(labels, labelled), count=10)}


def test_the_guesses_are_those_of_the_model_that_train_makes():
    labels = [None if label is None else int(label[-1]) for label in known(LABELS, range(30))]
    chosen, model = howdah.suggest(POOL, labels, count=15), howdah.train(POOL, labels, unlabelled=POOL)
    assert (len(chosen), chosen.labelled) == (15, 30)
    assert min(row.id for row in chosen) >= 30
    assert [row.suggested for row in chosen] == model.predict([row.text for row in chosen])
    assert [row.probability for row in chosen] == pytest.approx(
        model.predict_proba([x.text for x in chosen]).max(axis=1)
    )


def test_later_rows_are_ones_that_the_model_doubts():
    texts, labels = tickets()
    labelled = range(0, len(texts), 4)
    chosen = howdah.suggest(texts, known(labels, labelled))
    model = howdah.train(texts, known(labels, labelled), unlabelled=texts)
    usual = model.predict_proba([text for row, text in enumerate(texts) if row not in labelled]).max(axis=1)
    assert np.mean([row.probability for row in chosen]) < usual.mean() - 0.1


@pytest.mark.parametrize("kinds", [3, 12, 100])
def test_no_two_are_near_copies_and_none_is_one_of_a_labelled_row(kinds):
    chance, bodies = random.Random(0), templates(kinds, 14)
    kind_of = [row % kinds for row in range(1200)]
    endings = ("", " thanks", " kind regards")
    pool = [f"ticket {row} {bodies[kind]}{chance.choice(endings)}" for row, kind in enumerate(kind_of)]
    chosen = howdah.suggest(pool, known(["a", "b"] * 600, [0, 1]), count=150)
    assert Counter(kind_of[row.id] for row in chosen) == Counter(range(2, kinds))


def test_a_long_footer_makes_no_near_copies():
    (footer,) = templates(1, 150)
    pool, labels = topic_corpus(600, shares=(1,) * 5)
    chosen = howdah.suggest([f"{text} {footer}" for text in pool], count=20)
    assert len(chosen) == 20 and len({labels[row.id] for row in chosen[:8]}) == 5


@pytest.mark.parametrize("most_texts", [150, sample.MOST_TEXTS])
def test_the_same_rows_in_any_order_give_the_same_choice(monkeypatch, most_texts):
    monkeypatch.setattr(sample, "MOST_TEXTS", most_texts)
    rows, results = list(zip(POOL, known(LABELS, range(20)), strict=True)), []
    for threads in (1, 3):
        texts, labels = zip(*random.Random(threads).sample(rows, len(rows)), strict=True)
        chosen = howdah.suggest(iter(texts), iter(labels), count=20, threads=threads)
        assert all(texts[row.id] == row.text for row in chosen)
        results.append([(row.text, row.suggested, row.probability) for row in chosen])
    assert results[0] == results[1]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.text("ab é股1.", max_size=12), st.sampled_from([None, None, "x", "y"])), max_size=12))
def test_any_small_table_gives_unlabelled_rows_or_a_clear_error(rows):
    texts, labels = [text for text, _ in rows], [label for _, label in rows]
    try:
        chosen = howdah.suggest(texts, labels, count=5)
    except HowdahError as error:
        assert "There is no text" in str(error)
    else:
        assert len({row.text for row in chosen}) == len(chosen) <= 5
        assert all(labels[row.id] is None and texts[row.id] == row.text for row in chosen)


def test_several_labels_for_a_text():
    texts, labels = multi_label_corpus(200)
    chosen = howdah.suggest(texts, known(labels, range(60)), count=10, multi_label=True)
    assert len(chosen) == 10 and all(row.id >= 60 and row.suggested.startswith("label") for row in chosen)


def test_an_encoder_changes_the_choice(encoder):
    texts = tickets()[0][::3]
    plain, by_meaning = (howdah.suggest(texts, count=12, encoder=name) for name in (None, str(encoder)))
    assert len(by_meaning) == 12 and {row.id for row in plain} != {row.id for row in by_meaning}


def test_inputs_with_no_place_for_a_label(tmp_path):
    plant(tmp_path, {f"folder/{row}.txt": text for row, text in enumerate(POOL[:60])})
    plant(tmp_path, {f"box/cur/{1700000000 + row}.M{row}.host:2,S": f"Subject: \n\n{POOL[row]}" for row in range(60)})
    plant(tmp_path, {"lines.txt": "\n".join(POOL[:60])})
    table(tmp_path / "one.csv", ["text"], [[text] for text in POOL[:60]])
    table(tmp_path / "numbered.csv", ["ticket no", "text"], enumerate(POOL[:60]))
    table(tmp_path / "wide.csv", ["text", "sent", "owner"], [[text, "May", "north"] for text in POOL[:60]])
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in POOL[:60]))
    expected = [row.text for row in howdah.suggest(POOL[:60], count=8)]
    for path in tmp_path.iterdir():
        assert [row.text.strip() for row in howdah.suggest(howdah.read(path), count=8)] == expected, path


def test_a_label_column_of_any_name_is_found_as_train_finds_it(tmp_path):
    path = table(tmp_path / "t.csv", ["text", "team"], zip(POOL, known(LABELS, range(30)), strict=True))
    assert howdah.suggest(howdah.read(path)).labelled == howdah.train(howdah.read(path)).documents == 30


LAYOUTS = {
    "no label column": (["text"], lambda text: [text], {}, []),
    "an empty one": (["id", "text", "label"], lambda text: [text[:9], text, ""], {}, []),
    "named and joined columns": (
        ["Betreff", "Inhalt", "Team"],
        lambda text: [*text.split(" ", 1), ""],
        {"encoding": "cp1252", "separator": ";"},
        ["--text-column", "Betreff", "--text-column", "Inhalt", "--label-column", "Team", "--encoding", "cp1252"],
    ),
    "no header": (
        None,
        lambda text: [text, ""],
        {"separator": "|"},
        ["--no-header", "--separator", "|", "--text-column", "1", "--label-column", "2"],
    ),
}


@pytest.mark.parametrize(
    ("layout", "ending"),
    [*((name, "csv") for name in LAYOUTS), ("named and joined columns", "xlsx"), ("no label column", "jsonl")],
)
def test_two_rounds_of_sheets_beside_the_first_file(cli, layout, ending):
    header, cells, how, flags = LAYOUTS[layout]
    label_of = {f"={text} für": label for text, label in zip(POOL, LABELS, strict=True)}
    inputs = [table(cli.folder / "all.csv", header, map(cells, label_of), **how).name]
    for name in ("first", "second"):
        cli("suggest", *inputs, "--count", 15, "-o", f"{name}.{ending}", *flags)
        inputs.append(f"{name}.{ending}")
        fill(cli.folder / inputs[-1], lambda text: label_of[text.removeprefix("'")])
    (summary,) = cli.json("train", *inputs, "--unlabelled", "all.csv", "-o", "m.howdah", *flags)
    assert (summary["documents"], summary["skipped"]) == (30, {"no label": 400})
    model = howdah.load(cli.folder / "m.howdah")
    evaluation = model.evaluate(list(label_of), LABELS)
    assert evaluation.already_learned == 30 and evaluation.accuracy > 0.9
    reading = [flag for flag in flags if layout == "no header" or flag in ("--encoding", "cp1252")]
    assert [row["label"] for row in cli.json("predict", "m.howdah", "all.csv", *reading)] == model.predict(
        list(label_of)
    )


def test_the_command_prints_json_or_safe_lines(cli):
    write_jsonl(cli.folder / "t.jsonl", [f"{text}\n\x1b[2J" for text in POOL], known(LABELS, range(20)))
    rows, lines = cli.json("suggest", "t.jsonl", "--count", 5), cli("suggest", "t.jsonl", "--count", 5).splitlines()
    assert [list(row) for row in rows] == [["id", "text", "suggested", "probability"]] * 5
    assert [line.split("\t")[:2] for line in lines] == [[str(row["id"]), row["suggested"]] for row in rows]
    assert "\x1b" not in "".join(lines)
    piped = cli.json("suggest", "-", "--count", 5, input=Path(cli.folder / "t.jsonl").read_text())
    assert piped == rows


def test_rows_that_were_left_empty_do_not_come_again_and_ids_stay(tmp_path):
    source = table(tmp_path / "all.csv", ["text"], [[text] for text in POOL])
    (first := howdah.suggest(howdah.read(source), count=20)).save(tmp_path / "first.csv")
    second = howdah.suggest(howdah.read(source, tmp_path / "first.csv"), count=20)
    assert len({row.id for row in first + second}) == 40
    assert all(POOL[row.id] == row.text for row in second)


@pytest.mark.parametrize(
    "header", ["id,text,Kategorie,suggested,probability", "id,text,label,suggested,probability,mine"]
)
def test_no_file_is_overwritten_that_someone_may_have_worked_on(tmp_path, header):
    (tmp_path / "sheet.csv").write_text(content := f"{header}\n1,late parcel,,,{',post' * header.endswith('mine')}\n")
    with pytest.raises(HowdahError, match="overwrite"):
        howdah.suggest(POOL, count=3).save(tmp_path / "sheet.csv")
    assert (tmp_path / "sheet.csv").read_text() == content


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_a_blank_sheet_is_written_again(tmp_path, ending):
    for count in (3, 5):
        howdah.suggest(POOL, count=count).save(tmp_path / f"sheet.{ending}")
    assert len(texts_of(tmp_path / f"sheet.{ending}")) == 5


def test_an_empty_string_is_no_label():
    labels = [label or "" for label in known(LABELS, range(30))]
    assert howdah.suggest(POOL, labels).labelled == howdah.train(POOL, np.array(labels)).documents == 30


def test_a_plain_table_of_words_stands_beside_named_columns(cli):
    table(cli.folder / "all.csv", ["Said", "Day", "Place"], [[text, "May", "north"] for text in POOL])
    table(cli.folder / "words.csv", ["label", "text"], zip(LABELS[:30], POOL, strict=False))
    assert len(cli.json("suggest", "all.csv", "words.csv", "--text-column", "Said")) == 50
    cli("train", "words.csv", "--unlabelled", "all.csv", "--text-column", "Said", "-o", "m.howdah")
    assert len(cli.json("predict", "m.howdah", "all.csv")) == len(POOL)


def test_a_sheet_is_known_with_its_columns_moved_and_in_another_case(tmp_path):
    source = table(tmp_path / "all.csv", ["Said"], [[text] for text in POOL])
    rows = [[LABELS[row], "", POOL[row], "", "", row] for row in range(30)]
    sheet = table(tmp_path / "s.csv", ["Label", "Notes", "TEXT", "suggested", "probability", "ID"], rows, separator=";")
    assert rows_of(source, sheet, text_column="Said", separator=",") == list(zip(LABELS[:30], POOL, strict=False))
