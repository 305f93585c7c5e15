import re
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import howdah
from howdah import HowdahError
from howdah.mahout import import_model
from howdah.model.model import state_of
from tests import samples
from tests.samples import FORMULAS, GOLDEN, LABELS, ROOT, TEXTS, random_corpus, write_jsonl

STEP_NAMES = ["update", "repeat", "correct", "merge", "forget", "relabel"]
STEPS = st.lists(st.tuples(st.sampled_from(STEP_NAMES), samples.corpora, st.randoms()), max_size=6)
ANCHORS = [("first anchor", "p"), ("second anchor", "q")]  # they stay, so that there are always two labels


def sums_of(model):
    state = state_of(model)
    parts = [state.counts, state.counts.total or state.counts, *state.scorer.channels.values(), state.ledger]
    return [
        np.asarray(x, object).tolist()
        for part in parts
        for name, x in vars(part).items()
        if name not in ("total", "texts")
    ]


@given(st.sampled_from([pair for pair in FORMULAS if pair[0] != "twcnb"]), STEPS)
def test_any_steps_equal_training_from_scratch(formula, steps):
    def trained(rows):
        return howdah.train(*zip(*rows, strict=True), weighting=formula[0], algorithm=formula[1], alpha=0.5)

    model, rows = trained(ANCHORS), []
    for number, (step, corpus, chance) in enumerate(steps):
        new = [(f"{text} secret{number}x{len(text)}z", label) for text, label in zip(*corpus, strict=True)]
        if step == "update":  # the same sheet, grown
            rows += new
            model = model.update(*zip(*rows, strict=True))
        elif step == "repeat":
            model, rows = model.update(*zip(*rows[:2], *new, strict=True), repeats=True), rows + rows[:2] + new
        elif step == "merge":
            model, rows = howdah.merge(trained(new), model), rows + new
        elif step == "correct" and rows:  # the same sheet, with some labels changed
            rows = [(text, chance.choice([label, label, *"xyz"])) for text, label in rows]
            model = model.update(*zip(*rows, strict=True))
        elif step == "relabel" and rows:
            old, name = chance.choice(rows)[1], chance.choice("xyzw")
            model, rows = model.relabel({old: name}), [(text, name if label == old else label) for text, label in rows]
        elif gone := [rows.pop(place) for place in reversed(range(len(rows))) if chance.random() < 0.5]:
            model = model.forget(*zip(*gone, strict=True))
    assert sums_of(model) == sums_of(trained(ANCHORS + rows))
    kept = {text.split()[-1].encode() for text, _ in rows}
    assert set(re.findall(rb"secret\d+x\d+z", model.to_bytes())) == kept


def test_an_update_with_a_new_label(base_model):
    first = howdah.train(TEXTS[:5], LABELS[:5])
    updated = first.update(TEXTS[5:], LABELS[5:])
    assert (first.labels, updated.labels) == (["billing", "login"], ["billing", "login", "shipping"])
    assert np.array_equal(updated.predict_proba(TEXTS), base_model.predict_proba(TEXTS))
    assert np.array_equal(updated.update(TEXTS, LABELS).predict_proba(TEXTS), base_model.predict_proba(TEXTS))


def test_forgetting_leaves_no_word_and_works_once(base_model):
    rest = base_model.forget(TEXTS[5:], LABELS[5:])
    assert rest.predict(["parcel"]) == [None]
    assert not any(word in rest.to_bytes() for word in (b"shipping", b"parcel", b"courier"))
    with pytest.raises(HowdahError, match=r"never learned.*'shipping'"):
        rest.forget(TEXTS[5:], LABELS[5:])


@pytest.mark.parametrize(("text", "label"), [("refund card", "login"), ("card", "billing"), ("", "shipping")])
def test_forgetting_what_was_never_learned(base_model, text, label):
    with pytest.raises(HowdahError, match="never learned"):
        base_model.forget([text], [label])


@pytest.mark.parametrize("settings", [{}, {"algorithm": "bayes"}])
def test_a_merge_is_the_same_in_any_order(settings):
    models = [howdah.train(*random_corpus(100 * n, labels=n + 1, seed=n), **settings) for n in (1, 2, 3)]
    assert len({howdah.merge(*order).to_bytes() for order in permutations(models)}) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ngrams": 1}, "--ngrams is 2 in one and 1"),
        ({"tokenizer": "whitespace"}, "--tokenizer"),
        ({"weighting": "counts"}, "--weighting"),
        ({"weighting": "twcnb"}, "twcnb"),
        ({"min_df": 2}, "pruned"),
    ],
)
def test_models_that_cannot_be_merged(base_model, settings, message):
    with pytest.raises(HowdahError, match=message):
        howdah.merge(base_model, howdah.train(TEXTS, LABELS, **settings))


def test_an_imported_model_cannot_be_updated():
    with pytest.raises(HowdahError, match="keeps no counts"):
        import_model(GOLDEN / "bayes_ng1/model", "bayes").update(["a"], ["b"])


def test_integer_labels(tmp_path):
    model = howdah.train(["a", "b"], [0, 2])
    with pytest.raises(HowdahError, match="mixed types"):
        model.update(["c"], ["2"])
    assert model.update(howdah.read(write_jsonl(tmp_path / "a", ["c", "d"], ["2", "5"]))).predict(["c", "d"]) == [2, 5]
    with pytest.raises(HowdahError, match="'007' is not"):
        model.update(howdah.read(write_jsonl(tmp_path / "a", ["c"], ["007"])))


def test_the_commands(cli):
    write_jsonl(cli.folder / "new.jsonl", ["app crashes"], ["bug"])
    assert "bug" in cli.json("update", "base.howdah", "new.jsonl", "-o", "m")[0]["labels"]
    assert cli.json("merge", "m", "base.howdah", "-o", "m")[0]["documents"] == 13
    assert "bug" not in cli.json("forget", "m", "new.jsonl", "-o", "m")[0]["labels"]
    before = (cli.folder / "m").read_bytes()
    assert "never learned" in cli.error("forget", "m", "new.jsonl", "-o", "m")
    assert (cli.folder / "m").read_bytes() == before


def test_models_that_spell_a_label_differently_are_not_merged(base_model):
    with pytest.raises(HowdahError, match="'Billing', 'billing'"):
        howdah.merge(base_model, howdah.train(["a", "b"], ["Billing", "other"]))


def test_a_tuned_alpha_is_tuned_again_and_a_given_one_is_not(tmp_path):
    small, large = random_corpus(30), random_corpus(3000, words=60, seed=1)
    howdah.train(*small, algorithm="cbayes").save(tmp_path / "m")
    model, whole = (
        howdah.load(tmp_path / "m"),
        howdah.train(small[0] + large[0], small[1] + large[1], algorithm="cbayes"),
    )
    assert model.update(*large).settings.alpha == whole.settings.alpha != model.settings.alpha
    assert howdah.train(*small, **vars(model.settings)).update(*large).settings.alpha == model.settings.alpha


def test_a_sheet_that_grows_is_learned_once(cli):
    texts, labels = random_corpus(500, length=8)
    howdah.train(texts[:200], labels[:200]).save(cli.folder / "m")
    for rows in (300, 400, 500, 500):
        (done,) = cli.json("update", "m", write_jsonl(cli.folder / "a.jsonl", texts[:rows], labels[:rows]), "-o", "m")
        assert done["documents"] == rows == done["added"] + done["already_learned"]
    whole = howdah.train(texts, labels)
    assert done["added"] == 0
    assert done["estimated_accuracy"] == approx(whole.estimated_accuracy, abs=0.08)
    assert np.array_equal(state_of(howdah.load(cli.folder / "m")).counts.cell_sums, state_of(whole).counts.cell_sums)
    assert "Added 500," in cli("update", "m", "a.jsonl", "-o", "m", "--repeats")


@pytest.mark.parametrize(("copies", "rows"), [(1, 1), (500, 1), (5, 3), (2, 3)])
def test_a_row_under_a_new_label_moves_one_copy_at_most(copies, rows):
    named = {"algorithm": "bayes", "alpha": 1}
    model = howdah.train([*TEXTS, *["lost box"] * copies], [*LABELS, *["login"] * copies], **named)
    moved, corrected = model.update(iter([" lost\tbox"] * rows), iter(["shipping"] * rows)), min(copies, rows)
    assert (moved.revision.added, moved.revision.corrected) == (rows - corrected, corrected)
    labels = ["login"] * (copies - corrected) + ["shipping"] * rows
    assert sums_of(moved) == sums_of(howdah.train([*TEXTS, *["lost box"] * len(labels)], [*LABELS, *labels], **named))


@pytest.mark.parametrize(
    ("old", "new"),
    [("C++ developer", "C# developer"), ("good :)", "good :("), ("+1", "-1"), ("US", "us"), ("x²", "x2")],
)
def test_a_text_that_is_written_differently_is_another_text(old, new):
    model = howdah.train([*TEXTS, old, old], [*LABELS, "old", "old"])
    updated = model.update([new], ["new"])
    assert (updated.revision.added, updated.revision.corrected, updated.documents) == (1, 0, 9)
    assert model.evaluate([old, new], ["old", "old"]).already_learned == 1
    with pytest.raises(HowdahError, match="never learned"):
        model.forget([new], ["old"])


def test_a_text_with_several_labels_is_moved_whole():
    named = {"multi_label": True, "algorithm": "bayes", "alpha": 1}
    model = howdah.train(["one", "two", "three"], [["a", "b"], ["b"], ["c"]], **named)
    moved = model.update(["one"], [["c", "a"]])
    assert sums_of(moved) == sums_of(howdah.train(["one", "two", "three"], [["a", "c"], ["b"], ["c"]], **named))
    with pytest.raises(HowdahError, match="count twice"):
        model.relabel({"a": "b"})
    joined = howdah.train(["one", "two", "three"], [["a", "b"], ["b"], ["a"]], **named)
    assert sums_of(model.relabel({"c": "a"})) == sums_of(joined)


def test_forget_needs_the_whole_text():
    secret = "close my account 4000123412341234"
    model = howdah.train([*TEXTS, secret, "close my account now", "please close my account"], [*LABELS, *["login"] * 3])
    for unchecked in (False, True):
        with pytest.raises(HowdahError, match=r"never learned 1 of these.*'close my account' under 'login'"):
            model.forget(["close my account"], ["login"], unchecked=unchecked)
    assert b"4000123412341234" not in model.forget([secret], ["login"]).to_bytes()


def test_past_the_ledgers_bound_forget_needs_the_flag(monkeypatch):
    monkeypatch.setattr("howdah.learning.sums.ledger.MOST_TEXTS", 50)
    monkeypatch.setattr("howdah.learning.count.listing.FEWEST_TO_ADD_UP", 20)
    monkeypatch.setattr("howdah.documents.memory.BATCH_BYTES", 900)
    texts, labels = [f"text {n}" for n in range(200)], ["a", "b"] * 100
    model = howdah.train(texts, labels)
    halves = howdah.train(texts[:100], labels[:100]), howdah.train(texts[100:], labels[100:])
    assert len(state_of(model).ledger.entries) == model.evaluate(texts, labels).already_learned == 50
    assert model.to_bytes() == howdah.train(texts[::-1], labels[::-1]).to_bytes()
    assert sums_of(howdah.merge(*halves))[-5:] == sums_of(model)[-5:]
    assert model.update(texts, labels).revision.unchecked == 150
    with pytest.raises(HowdahError, match="--unchecked"):
        model.forget(texts[:100], labels[:100])
    assert model.forget(texts[:100], labels[:100], unchecked=True).documents == 100


def test_a_model_of_format_1_knows_what_it_learns_from_now_on():
    model = howdah.load(ROOT / "tests/data/format-1/tuned.howdah")
    updated = model.update(["walrus"], ["label0"])
    texts, _ = random_corpus(50, words=12, seed=1)
    assert updated.predict_proba(texts) == approx(model.predict_proba(texts), abs=0.03)
    assert updated.update(["walrus"], ["label0"]).revision.already_learned == 1
    assert updated.forget(["walrus"], ["label0"]).documents == model.documents


def test_a_test_on_learned_texts_says_so(cli):
    assert "has learned all 6 of these texts" in (output := cli("test", "base.howdah", "base.jsonl"))
    assert "Accuracy 100" not in output
    write_jsonl(cli.folder / "mixed.jsonl", [*TEXTS, "refund", "refund now"], [*LABELS, "billing", "login"])
    (result,) = cli.json("test", "base.howdah", "mixed.jsonl")
    assert (result["already_learned"], result["accuracy"], result["new_accuracy"]) == (6, 7 / 8, 0.5)


def test_relabel_and_merge_on_the_command_line(cli):
    (done,) = cli.json("relabel", "base.howdah", "login=account", "shipping=account", "-o", "m")
    assert (done["labels"], done["documents"]) == (["account", "billing"], 6)
    assert "The labels are 'account', 'billing'" in cli.error("relabel", "m", "login=x", "-o", "m")
    assert "only one label" in cli.error("relabel", "m", "account=billing", "-o", "m")
    assert "share 6 texts" in cli("merge", "m", "base.howdah", "-o", "m")


def test_renaming_changes_no_answer():
    texts, labels = random_corpus(400)
    model = howdah.train(texts, labels)
    swapped = model.relabel({"label0": "z"})
    assert swapped.predict_proba(texts) == approx(np.roll(model.predict_proba(texts), -1, axis=1))
    assert swapped.estimated_accuracy == model.estimated_accuracy


def streamed(rows, first, step):
    model = howdah.train(*zip(*rows[:first], strict=True))
    for start in range(first, len(rows), step):
        model = model.update(*zip(*rows[start : start + step], strict=True))
    return model


@pytest.mark.parametrize(("is_sorted", "step"), [(False, 7), (False, 200), (True, 7), (True, 200)])
def test_tuning_keeps_up_with_a_stream(is_sorted, step):
    rows = list(zip(*random_corpus(1400, labels=3, words=60), strict=True))
    rows.sort(key=lambda row: row[1] * is_sorted)
    test, whole = random_corpus(2000, labels=3, words=60, seed=1), howdah.train(*zip(*rows, strict=True))
    result = streamed(rows, 500 if is_sorted else 30, step).evaluate(*test)
    assert result.accuracy > whole.evaluate(*test).accuracy - 0.04
    assert result.calibration_error < (0.15 if is_sorted else 0.05)


def test_a_few_odd_rows_hardly_move_a_large_models_numbers():
    texts, labels = random_corpus(3000, words=60)
    model, odd = howdah.train(texts, labels), random_corpus(20, words=60, seed=1)[0]
    assert model.update(odd, ["label0"] * 20).predict_proba(texts).max(axis=1).mean() == approx(
        model.predict_proba(texts).max(axis=1).mean(), abs=0.01
    )
