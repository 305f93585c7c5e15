"""A model's figures stay true while it is corrected and reused, or else it gives none."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import howdah
from howdah import HowdahError
from howdah.learning.channels.letters import channel as letters
from howdah.model.model import state_of
from tests.samples import ROOT, TICKETS, lopsided_corpus, random_corpus, tickets, write_jsonl

STEPS = st.lists(st.sampled_from(["add", "repeat", "correct", "forget", "merge", "rename", "join", "tune"]), max_size=6)
SETTINGS = st.sampled_from(
    [{}, {"balance": True}, {"algorithm": "cbayes"}, {"weighting": "mahout"}, {"multi_label": True}]
)


def columns(rows):
    return map(list, zip(*rows, strict=True))


@settings(max_examples=40)
@given(STEPS, SETTINGS, st.integers(0, 999))
def test_after_any_revisions_an_update_with_all_documents_gives_the_bytes_of_train(steps, chosen, seed):
    chance, several = random.Random(seed), "multi_label" in chosen

    def as_given(label, text):
        return [label, "long"][: 1 + (len(text) > 20)] if several else label

    def fresh(count):
        texts, labels = random_corpus(count, labels=4, words=60, length=12, seed=chance.random())
        return [(text, as_given(label, text)) for text, label in zip(texts, labels, strict=True)]

    def renamed(old, new):
        if several:
            return [(text, [new if label == old else label for label in labels]) for text, labels in rows]
        return [(text, new if label == old else label) for text, label in rows]

    rows = fresh(120)
    model = howdah.train(*columns(rows), **chosen)
    for number, step in enumerate(steps):
        if step == "add":
            more = [(f"{text} Added{number}!", label) for text, label in fresh(20)]
            model, rows = model.update(*columns(more)), rows + more
        elif step == "repeat":
            more = chance.sample(rows, 10)
            model, rows = model.update(*columns(more), repeats=True), rows + more
        elif step == "merge":
            more = fresh(40)
            model, rows = howdah.merge(model, howdah.train(*columns(more), **chosen)), rows + more
        elif step == "forget":
            gone = [rows.pop(chance.randrange(len(rows))) for _ in range(10)]
            model = model.forget(*columns(gone))
        elif step == "correct":
            texts = [text for text, _ in rows]
            places = chance.sample([place for place, text in enumerate(texts) if texts.count(text) == 1], 10)
            for place in places:
                rows[place] = texts[place], as_given(f"label{chance.randrange(4)}", texts[place])
            model = model.update(*columns(rows[place] for place in places))
        elif step == "tune":
            model = model.tune(*columns(chance.sample(rows, len(rows) // 2)))
        else:
            old, other = [label for label in model.labels if label != "long"][:2]
            new = other if step == "join" and len(model.labels) > 3 else f"name{number}"
            model, rows = model.relabel({old: new}), renamed(old, new)
    chance.shuffle(rows)
    assert model.update(*columns(rows)).to_bytes() == howdah.train(*columns(rows[::-1]), **chosen).to_bytes()


def spoilt(count):
    """The sample tickets with some wrong labels, and which those are."""
    (texts, labels), chance = tickets(), random.Random(0)
    places = chance.sample(range(len(texts)), count)
    for place in places:
        labels[place] = chance.choice(sorted(set(labels) - {labels[place]}))
    return texts, labels, places


def test_an_update_with_the_clean_file_gives_the_model_of_the_clean_file(cli):
    cli("train", write_jsonl(cli.folder / "spoilt.jsonl", *spoilt(84)[:2]), "-o", "m")
    assert "Added 0, corrected 84, already learned 336." in cli("update", "m", TICKETS / "train.jsonl", "-o", "m")
    cli("train", TICKETS / "train.jsonl", "-o", "clean")
    assert (cli.folder / "m").read_bytes() == (cli.folder / "clean").read_bytes()


def revised(change):
    (texts, labels), (_, wrong, places) = tickets(), spoilt(170 if change == "spoil" else 84)
    some = [texts[place] for place in places]
    if change == "spoil":
        return howdah.train(texts, labels).update(some, [wrong[place] for place in places])
    if change == "correct":
        return howdah.train(texts, wrong).update(some, [labels[place] for place in places])
    if change == "forget the wrong":
        return howdah.train(texts, wrong).forget(some, [wrong[place] for place in places])
    if change == "forget most":
        return howdah.train(texts, labels).forget(texts[100:], labels[100:])
    if change == "join":
        return howdah.train(texts, labels).relabel({"returns": "shipping"})
    if change == "merge":
        return howdah.merge(*(howdah.train(texts[part::3], labels[part::3]) for part in range(3)))
    rows = sorted(zip(texts, labels, strict=True), key=lambda row: row[1])
    model = howdah.train(*columns(rows[:140]))
    for start in range(140, len(rows), 35):
        model = model.update(*columns(rows[start : start + 35]))
    return model


@pytest.mark.parametrize("change", ["spoil", "correct", "forget the wrong", "forget most", "join", "merge", "sort"])
def test_a_model_that_has_changed_much_gives_no_figures_until_it_is_tuned(change):
    model, (texts, labels) = revised(change), tickets("test")
    labels = ["shipping" if change == "join" and label == "returns" else label for label in labels]
    assert (model.estimated_accuracy, model.summary()["estimated_coverage"]) == (None, None)
    assert "`howdah tune`" in model.describe()[-1]
    with pytest.raises(HowdahError, match="howdah tune"):
        model.predict(texts, precision=0.8)
    tuned = model.tune(texts, labels)
    assert tuned.estimated_accuracy == approx(tuned.evaluate(texts, labels).accuracy, abs=0.06)
    assert tuned.evaluate(texts, labels, precision=0.8).precision >= 0.8


def test_a_few_corrections_keep_the_estimate():
    (texts, labels), (_, wrong, places) = tickets(), spoilt(12)
    model = howdah.train(texts, wrong).update([texts[place] for place in places], [labels[place] for place in places])
    assert model.estimated_accuracy == approx(howdah.train(texts, labels).estimated_accuracy, abs=0.05)


def test_many_small_corrections_add_up():
    texts, wrong, places = spoilt(84)
    model, labels = howdah.train(texts, wrong), tickets()[1]
    for place in places[:30]:
        model = model.update([texts[place]], [labels[place]])
    assert model.estimated_accuracy is None


def test_a_new_label_is_found_and_does_not_crowd_out_the_others():
    (texts, labels), test = tickets(), tickets("test")
    old, new = ([row for row in zip(texts, labels, strict=True) if (row[1] == "returns") == x] for x in (False, True))
    result = howdah.train(*columns(old)).update(*columns(new)).evaluate(*test)
    assert result.accuracy > howdah.train(texts, labels).evaluate(*test).accuracy - 0.04
    assert result.per_label["returns"].f1 > 0.7


def test_a_balanced_model_stays_balanced_through_updates_of_single_rows():
    rows = list(zip(*lopsided_corpus(1000), strict=True))
    model = howdah.train(*columns(rows[:300]), balance=True, letters="off")
    for text, label in rows[300:]:
        model = model.update([text], [label])
    test = lopsided_corpus(4000, seed=1)
    found, whole = (
        x.evaluate(*test).per_label["rare"].recall for x in (model, howdah.train(*columns(rows), balance=True))
    )
    assert found == approx(whole, abs=0.1)
    assert found > howdah.train(*columns(rows)).evaluate(*test).per_label["rare"].recall + 0.25


@pytest.mark.filterwarnings("error")
def test_an_update_with_only_a_near_copy_warns_of_nothing():
    texts, labels = tickets()
    model, longest = howdah.train(texts, labels), max(range(len(texts)), key=lambda place: len(texts[place]))
    updated = model.update([f"Re: {texts[longest]}"], [labels[longest]])
    assert updated.estimated_accuracy == approx(model.estimated_accuracy)


def test_a_ledger_of_format_2_keeps_its_rule_for_what_it_lists():
    old = howdah.load(ROOT / "tests/data/format-2/columns.howdah")
    assert old.update(["Refund, card!"], ["billing"]).revision.already_learned == 1
    assert old.forget(["Refund, card!"], ["billing"]).documents == old.documents - 1
    grown = old.update(["C++ developer"], ["login"]).update(["C# developer"], ["billing"])
    assert (grown.revision.added, grown.revision.corrected) == (1, 0)

    both = howdah.merge(old, howdah.train(["refund card", "late"], ["billing", "shipping"]))
    assert both.update(["refund card"] * 2, ["billing"] * 2).revision.already_learned == 2
    without = both.forget(["refund card"] * 2, ["billing"] * 2)
    assert without.evaluate(["refund card"], ["billing"]).already_learned == 0


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/data/format-*/[rtm]*.howdah")), ids=lambda x: x.as_posix()[-24:]
)
def test_the_tuned_numbers_of_a_released_model_come_through(path):
    state = state_of(howdah.load(path).without_refinement())
    again = state.tuning.scorer(state.channels())
    for name, weights in state.scorer.channels.items():
        for key, array in weights.arrays().items():
            assert np.allclose(again.channels[name].arrays()[key], array, rtol=1e-5, atol=1e-6), key


def spelled(count, seed=0):
    """Only the ending of a word tells the label, and no word comes twice."""
    chance = random.Random(seed)
    labels = chance.choices(["tion", "ness"], k=count)
    return ["".join(chance.choices("bcdfghjklm", k=8)) + label for label in labels], labels


def test_a_model_that_outgrows_a_channel_does_not_keep_its_estimate(monkeypatch):
    model = howdah.train(*spelled(600))
    assert model.estimated_accuracy > 0.95
    monkeypatch.setattr(letters, "_are_worth_trying", lambda counts: False)
    assert model.update(*spelled(5, seed=1)).estimated_accuracy is None


def test_a_merge_keeps_the_channels_of_the_largest_model():
    chance = random.Random(0)
    labels = chance.choices(["tion", "ness"], k=600)
    cues = [label if chance.random() < 0.7 else "none" for label in labels]
    texts = [" ".join([*chance.choices("bcdfghjklm", k=8), cue]) for cue in cues]
    without_letters = howdah.train(texts, labels)
    assert state_of(without_letters).tuning.channels == {"words"}
    merged = howdah.merge(without_letters, howdah.train(*spelled(3000)))
    assert merged.evaluate(*spelled(300, seed=1)).accuracy > 0.95


def test_a_small_new_label_that_was_not_tried_ends_the_estimate():
    model = howdah.train(*random_corpus(2000, labels=3, words=12, length=60))
    updated = model.update([f"other{number} thing" for number in range(50)], ["other"] * 50)
    with pytest.raises(HowdahError, match="a label that came after it was tuned"):
        updated.predict(["thing"], precision=0.9)


def test_small_updates_find_the_thresholds_of_several_labels():
    texts, labels = random_corpus(600, labels=3, words=12)
    labels = [[label, "some"] if row % 3 == 0 else [label] for row, label in enumerate(labels)]
    model = howdah.train(texts[:15], labels[:15], multi_label=True)
    for start in range(15, 600, 15):
        model = model.update(texts[start : start + 15], labels[start : start + 15])
    at_once = state_of(howdah.train(texts, labels, multi_label=True)).tuning.thresholds
    assert at_once.max() < 0.45
    assert state_of(model).tuning.thresholds == approx(at_once, abs=0.04)


def test_a_merge_with_a_released_model_says_that_it_cannot_see_shared_texts():
    released = howdah.load(ROOT / "tests/data/format-2/tuned.howdah")
    merged = howdah.merge(released, howdah.train(*random_corpus(60, words=12)))
    assert (merged.revision.shared, merged.revision.unchecked) == (0, 60)
