"""Howdah's own answers are never learned, and what people do with them is."""

import csv
import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import howdah
from benchmarks.weekly import TEAMS, three_weeks
from howdah.documents.corpus import Request
from howdah.documents.tally import UNCHECKED
from tests.samples import LABELS, TEXTS, random_corpus, rows_of, topic_corpus
from tests.workbooks import rows_in, save_rows, set_cells

OWN_ROWS = [[text, label] for text, label in zip(TEXTS, LABELS, strict=True)]
NEW_ROWS = [["my refund", None], ["late parcel", None], ["new password", None]]


def save(path, rows):
    if path.suffix == ".xlsx":
        return save_rows(path, rows)
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def load(path):
    if path.suffix == ".xlsx":
        return rows_in(path)
    return [[cell or None for cell in row] for row in csv.reader(path.read_text("utf-8-sig").splitlines())]


def filled(model, path, name="filled", threshold=0.0, **options):
    output = path.with_stem(name)
    model.predict_to(howdah.read(path, **options), output, fill=True, threshold=threshold)
    return output


@pytest.fixture(params=["csv", "xlsx"])
def sheet(request, base_model, tmp_path):
    return filled(base_model, save(tmp_path / f"in.{request.param}", [["text", "label"], *OWN_ROWS, *NEW_ROWS]))


def test_no_command_takes_them_for_truth(cli, sheet, base_model):
    assert howdah.train(howdah.read(sheet)).to_bytes() == base_model.to_bytes()
    for line in (
        ["train", sheet, "-o", "m"],
        ["update", "base.howdah", sheet, "-o", "m"],
        ["test", "base.howdah", sheet],
    ):
        (result,) = cli.json(*line)
        assert (result["documents"], result["skipped"]) == (6, {UNCHECKED: 3})
    assert f"Skipped 3: {UNCHECKED}" in cli.run("audit", sheet).stderr
    assert {own.text for own in howdah.suggest(howdah.read(sheet))} == {text for text, _ in NEW_ROWS}


def test_tune_and_unlabelled(tmp_path):
    texts, labels = topic_corpus(300)
    model = howdah.train(texts[:100], labels[:100])
    before = save(tmp_path / "in.csv", [["text", "label"], *zip(texts, labels[:100] + [None] * 200, strict=True)])
    after = filled(model, before)
    assert model.tune(howdah.read(after)).to_bytes() == model.tune(howdah.read(before)).to_bytes()
    pooled = (howdah.train(howdah.read(path), unlabelled=howdah.read(path)).to_bytes() for path in (before, after))
    assert len(set(pooled)) == 1


def test_a_changed_label_and_a_cleared_answer_are_the_users(sheet):
    rows = load(sheet)
    rows[7][1], rows[8][3] = "login", None
    assert rows_of(save(sheet, rows))[6:] == [("login", "my refund"), ("shipping", "late parcel")]


def test_a_second_fill_refreshes_only_its_own_rows(sheet):
    rows = load(sheet)
    rows[7][1] = "mine"
    other = howdah.train(["parcel refund", "invoice"], ["post", "money"])
    again = load(filled(other, save(sheet, rows), "again"))
    assert again[0] == ["text", "label", "probability", "label (Howdah answer)"]
    assert again[:8] == rows[:8]
    assert (again[8][1], again[8][3], again[9]) == ("post", "post", ["new password", None, None, None])


def test_two_columns_of_labels_and_a_probability_of_the_users_own(base_model, tmp_path):
    path = save(
        tmp_path / "in.csv",
        [["text", "Probability", "a", "b"], ["refund", "high", None, "billing"], ["parcel"] + [None] * 3],
    )
    for name, column in (("one", "a"), ("two", "b"), ("three", "a")):
        path = filled(base_model, path, name, label_column=column)
    header, first, _ = load(path)
    assert header[4:] == ["probability 2", "a (Howdah answer 2)", "probability 3", "b (Howdah answer 3)"]
    assert first[1] == "high"
    assert (rows_of(path, label_column="a"), rows_of(path, label_column="b")) == ([], [("billing", "refund")])


@pytest.mark.parametrize(
    "resave",
    [
        lambda frame, path: frame.to_parquet(path := path.with_suffix(".parquet")) or path,
        lambda frame, path: frame.to_json(path := path.with_suffix(".jsonl"), orient="records", lines=True) or path,
        lambda frame, path: frame.iloc[:, ::-1].to_csv(path, sep=";", decimal=",") or path,
        lambda frame, path: frame.rename(columns={"label": "Category"}).to_csv(path) or path,
        lambda frame, path: frame.rename(columns=lambda x: x.replace(" (", "..").upper()).to_csv(path) or path,
        lambda frame, path: frame.drop(columns="probability").to_csv(path) or path,
    ],
    ids=["parquet", "json", "reordered", "renamed", "as R names them", "no probability"],
)
def test_the_marks_outlive_other_tools(tmp_path, resave):
    model = howdah.train(["good", "bad"], [5, 1])
    path = filled(model, save(tmp_path / "in.csv", [["text", "label"], ["good", 5], ["bad one", None]]))
    assert rows_of(resave(pd.read_csv(path), tmp_path / "other.csv")) == [("5", "good")]


def test_a_table_without_a_header_gets_one(base_model, saved):
    path = filled(base_model, saved("billing\trefund card\n\tlate parcel\nlogin\tmy password\n", "in.tsv"))
    assert rows_of(path) == rows_of(path, header=False) == [("billing", "refund card"), ("login", "my password")]


@pytest.mark.parametrize(
    "own, expected", [("a,b", "a,b"), ("a; b", "a; b"), ("a", "a|b"), ("['a', 'b']", '["a", "b"]')]
)
def test_several_labels_are_written_as_the_sheet_writes_them(tmp_path, own, expected):
    model = howdah.train(["x", "y", "x y", "x x y"] * 5, [["a"], ["b"], ["a", "b"], ["a", "b"]] * 5, multi_label=True)
    rows = load(
        filled(model, save(tmp_path / "in.csv", [["text", "label"], ["x x y", None], ["x y", own]]), threshold=0.3)
    )
    assert sorted(rows[1][1]) == sorted(expected)
    rows[1][3] = None
    assert rows_of(save(tmp_path / "checked.csv", rows), multi_label=True)[0] == (["a", "b"], "x x y")


def test_a_pipe_is_filled(cli):
    cli("predict", "base.howdah", "--fill", "-o", "out.csv", input="text,label\nrefund,\n")
    assert load(cli.folder / "out.csv")[1][1] == "billing"


def test_update_counts_the_learned_rows_that_lost_their_label(base_model, tmp_path):
    rows = [["text", "label"], *OWN_ROWS[2:], [TEXTS[0], None], [TEXTS[1], None], [TEXTS[2], None], *NEW_ROWS]
    updated = base_model.update(howdah.read(save(tmp_path / "in.csv", rows)))
    assert (updated.revision.unlabelled, updated.documents) == (2, 6)  # the third is a repeat of a labelled row


@pytest.mark.parametrize("team", TEAMS)
def test_three_weeks(tmp_path, team):
    rows = list(zip(*topic_corpus(4_000, words=300), strict=True))
    for estimate, accuracy in three_weeks(rows, TEAMS[team], 0, tmp_path):
        assert estimate == pytest.approx(accuracy, abs=0.05)


@pytest.mark.parametrize("options", [{}, {"refine": True}, {"balance": True}, {"multi_label": True}], ids=str)
def test_corrections_are_learned_by_every_kind_of_model(tmp_path, options):
    texts, labels = topic_corpus(600, words=400)
    cells = [f"{own}|low" if "multi_label" in options and own < "topic2" else own for own in labels]
    path = save(tmp_path / "in.csv", [["text", "label"], *zip(texts, cells[:300] + [None] * 300, strict=True)])
    rows = load(filled(first := howdah.train(howdah.read(path), **options), path))
    wrong = [
        place for place in range(300, 600) if set((rows[place + 1][1] or "").split("|")) != set(cells[place].split("|"))
    ]
    for place in wrong:
        rows[place + 1][1] = cells[place]
    model = howdah.train(howdah.read(save(path, rows)), **options)
    assert model.documents == 300 + len(wrong) > 300
    assert model.estimated_accuracy > first.estimated_accuracy - 0.15
    assert first.evaluate(howdah.read(path)).has_picked_rows


def test_a_file_of_corrections_alone_says_nothing_of_usual_texts(tmp_path):
    texts, labels = random_corpus(1_500, words=100)
    model = howdah.train(texts[:1_000], labels[:1_000])
    rows = zip(texts[1_000:], labels[1_000:], model.predict_rows(texts[1_000:]), strict=True)
    wrong = [
        [text, label, f"{own['probability']:.4f}", own["label"]] for text, label, own in rows if own["label"] != label
    ]
    path = save(tmp_path / "in.csv", [["text", "label", "probability", "label (Howdah answer)"], *wrong])
    assert model.update(howdah.read(path)).estimated_accuracy == pytest.approx(model.estimated_accuracy)
    assert howdah.train(howdah.read(path)).estimated_accuracy is None


@given(st.lists(st.sampled_from(["a,x", "", ",", '"two\nlines",y', "text,label"]), max_size=12), st.integers(0, 2))
def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path_factory, lines, blank):
    records = [""] * blank + ["Our tickets", "", "text,label", "first,x", *lines]
    (path := tmp_path_factory.mktemp("rows") / "in.csv").write_text("\n".join(records) + "\n")
    expected = [number for number, line in enumerate(records, 1) if line.endswith((",x", ",y"))]
    for source in (path, save_rows(path.with_suffix(".xlsx"), list(csv.reader(records)))):
        batches = howdah.read(source).batches(Request(row_numbers=True))
        assert [row for batch in batches for row in batch.rows.to_pylist()] == expected


def test_the_numbers_go_on_over_blocks(tmp_path):
    path = save(tmp_path / "in.csv", [["text", "label"], *([f"{row} " + "x\n" * 500, "a"] for row in range(2, 6_000))])
    for batch in howdah.read(path).batches(Request(row_numbers=True, threads=2)):
        assert batch.rows.to_pylist() == [int(text.split()[0]) for text in batch.texts.to_pylist()]


@pytest.mark.parametrize("table, suspects", [("xlsx", "xlsx"), ("csv", "csv"), ("xlsx", "csv")])
def test_accepted_corrections_go_back(tmp_path, table, suspects):
    texts, labels = topic_corpus(200, words=10)
    typed = [
        "topic0" if place in (labels.index("topic1"), labels.index("topic2")) else own
        for place, own in enumerate(labels)
    ]
    path = save(
        tmp_path / f"in.{table}", [["Tickets", None], [None, None], ["text", "label"], *zip(texts, typed, strict=True)]
    )
    howdah.audit(howdah.read(path)).save(sheet := tmp_path / f"suspects.{suspects}")
    header, *found = load(sheet)
    assert header[-2:] == ["row", "accept"]
    assert {int(row[-2]) for row in found} == {labels.index("topic1") + 4, labels.index("topic2") + 4}
    save(sheet, [header, *([*row[:-1], "X" if row[2] == "topic1" else "no"] for row in found)])
    assert howdah.apply(path, sheet, tmp_path / f"out.{table}") == 1
    expected = load(path)
    expected[labels.index("topic1") + 3][1] = "topic1"
    assert [row for row in load(tmp_path / f"out.{table}") if any(row)] == [row for row in expected if any(row)]


def test_corrections_of_several_labels_go_back(tmp_path):
    rows = [
        [f"{text} w{chr(97 + number)}", label]
        for number in range(26)
        for text, label in [("x", "a"), ("y", "b"), ("z", "c"), ("x y", "b, a")]
    ]
    path = save(tmp_path / "in.csv", [["text", "label"], *rows, ["z", "a"]])
    howdah.audit(howdah.read(path), multi_label=True).save(sheet := tmp_path / "suspects.xlsx")
    set_cells(sheet, {"H2": "x"})
    howdah.apply(path, sheet, tmp_path / "out.csv")
    assert load(tmp_path / "out.csv")[-1] == ["z", "c"]


def test_the_labels_on_a_sheet_of_suggestions_go_back(sheet, tmp_path):
    suggestions = howdah.suggest(howdah.read(sheet))
    suggestions.save(chosen := tmp_path / "chosen.csv")
    header, *rows = load(chosen)
    save(
        chosen,
        [
            header,
            *(
                [*row[:2], "billing" if row[1] == "my refund" else None, *row[3:]]
                for row in random.Random(0).sample(rows, 3)
            ),
        ],
    )
    assert howdah.apply(sheet, [chosen], out := sheet.with_stem("out")) == 1
    assert rows_of(out)[6:] == [("billing", "my refund")]  # though Howdah had given the same
