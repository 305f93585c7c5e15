"""Advice on changing a model, on tuning it, and on its file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import howdah
from howdah.learning.sums import arithmetic
from howdah.mahout import export_model, import_model
from howdah.model.model import Model, state_of
from tests.advice.messages import cases, says
from tests.operations.test_refine import echoing_corpus
from tests.samples import LABELS, ROOT, TEXTS, plant, tickets, write_jsonl

MORE = ["walrus"], ["login"]
ALL = TEXTS + MORE[0], LABELS + MORE[1]
AS_MAHOUT = {"weighting": "mahout", "tokenizer": "whitespace"}
FORMAT_1 = ROOT / "tests/data/format-1/counts.howdah"


@pytest.fixture(scope="module")
def refined():
    return howdah.train(*echoing_corpus(400), refine=True, **AS_MAHOUT)


@pytest.fixture(scope="module")
def ticket_model():
    return howdah.train(*tickets())


@pytest.mark.parametrize("settings", [{"min_df": 2}, {"weighting": "twcnb"}])
def test_a_model_without_whole_sums_is_trained_again(settings):
    with says("Train again on all documents."):
        howdah.train(TEXTS, LABELS, **settings).update(*MORE)
    assert howdah.train(*ALL, **settings).documents == 7


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("update m new.jsonl", "from 401 documents"),
        ("forget m old.jsonl", "from 399 documents"),
        ("merge m m", "from 800 documents"),
        ("relabel m 0=1", "2 labels"),
    ],
)
def test_a_refinement_is_dropped(run, refined, line, printed):
    refined.save("m")
    write_jsonl(Path("old.jsonl"), *echoing_corpus(1))
    write_jsonl(Path("new.jsonl"), ["walrus"], [1])
    with says("Give --drop-refinement"):
        run(f"{line} -o n")
    assert printed in run(f"{line} -o n --drop-refinement")


def test_mahout_gets_a_model_without_refinement(refined, tmp_path):
    with says("Train without --refine."):
        export_model(refined, tmp_path / "model")
    export_model(plain := howdah.train(*echoing_corpus(400), **AS_MAHOUT), tmp_path / "model")
    assert import_model(tmp_path / "model", plain.settings.algorithm).features == plain.features


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("update {} base.jsonl -o n", "learned 6"),
        ("inspect {} --dump", "refund"),
        ("compact {} --size 9KB -o n", "Saved"),
    ],
)
def test_the_full_model_does_what_a_compact_one_cannot(run, line, printed):
    run("compact base.howdah --size 20KB -o small")
    with says("Start from the full model."):
        run(line.format("small"))
    assert printed in run(line.format("base.howdah"))


@pytest.mark.parametrize(("text", "label"), [("refund", "billing"), ("refund card", "login")])
def test_a_document_is_forgotten_as_it_was_learned(base_model, text, label):
    with says("with the whole text and the label"):
        base_model.forget([text], [label])
    assert base_model.forget(["refund card"], ["billing"]).documents == 5


def test_an_old_model_forgets_unchecked():
    model, text = howdah.load(FORMAT_1), "股票上涨 ฉันชอบ 😡 🇫🇷"
    with says("give --unchecked"):
        model.forget([text], ["login"])
    with says("Give each with the text and the label"):
        model.forget([text], ["billing"], unchecked=True)
    assert model.forget([text], ["login"], unchecked=True).documents == model.documents - 1


@cases(
    "theirs, refusal",
    [({"ngrams": 1}, says("The models count differently")), ({"letters": "off"}, says("cut these texts differently"))],
)
def test_models_are_trained_alike_or_updated(theirs, refusal):
    more = ["股票上涨了"], ["login"]
    first, second = (TEXTS, LABELS), (["ฉันชอบกินข้าว", *more[0]], ["billing", *more[1]])
    with refusal:
        howdah.merge(howdah.train(*first), howdah.train(*second, **theirs))
    assert howdah.merge(howdah.train(*first), howdah.train(*second)).documents == 8
    assert howdah.train(*first).update(*second).documents == 8


def test_a_label_is_spelt_alike_before_a_merge(run):
    howdah.train(["walrus", "otter"], ["Login", "billing"]).save("m")
    with says("Use `howdah relabel`"):
        run("merge base.howdah m -o n")
    run("relabel m Login=login -o m")
    assert "3 labels" in run("merge base.howdah m -o n")


def test_shared_texts_count_once_with_update(run):
    says("To count them once").check(run("merge base.howdah base.howdah -o m"))
    assert "from 6 documents" in run("update base.howdah base.jsonl -o m")


def test_labels_that_share_a_document_are_joined():
    texts, joined = ["one", "two", "three"], [["b"], ["b"], ["c"]]
    model = howdah.train(texts, [["a", "b"], ["b"], ["c"]], multi_label=True)
    with says("would then count twice"):
        model.relabel({"a": "b"})
    assert model.update(texts[:1], joined[:1]).labels == howdah.train(texts, joined).labels == ["b", "c"]


def test_a_label_is_written_as_the_models_are(run):
    howdah.train(["one", "two"], [1, 2]).save("m")
    plant(Path(), {"a.csv": "text,label\nthree,03\n", "b.csv": "text,label\nthree,3\n"})
    with says("Write it that way"):
        run("update m a.csv -o m")
    run("update m b.csv -o m")
    assert howdah.load("m").labels == [1, 2, 3]


def test_an_input_that_changed_is_read_again(base_model):
    class Changing(list):
        def __iter__(self):
            yield from super().__iter__()
            self[0] = "otter"

    texts = Changing(["walrus"])
    with says("changed while it was read"):
        base_model.update(texts, ["login"])
    assert base_model.update(texts, ["login"]).predict(["otter"]) == ["login"]


def test_a_sum_that_overflows_takes_fewer_documents(base_model, monkeypatch):
    monkeypatch.setattr(arithmetic, "MOST_UINT32", 4)
    with says("Train on fewer documents"):
        howdah.merge(*[base_model] * 3)
    assert howdah.merge(*[base_model] * 2).documents == 12


def test_one_of_threshold_and_precision_is_given(ticket_model):
    text = ["I was charged twice"]
    with says("--precision chooses the threshold"):
        ticket_model.predict(text, threshold=0.5, precision=0.9)
    assert ticket_model.predict(text, threshold=0.5) == ticket_model.predict(text, precision=0.9) == ["billing"]


def test_less_precision_is_asked_for(ticket_model):
    with says("Ask for less"):
        ticket_model.predict(["I was charged twice"], precision=1)
    assert ticket_model.predict(["I was charged twice"], precision=0.9) == ["billing"]


def test_a_sheet_is_filled_at_one_labels_precision(run, ticket_model):
    ticket_model.save("m")
    Path("a.csv").write_text("text,label\nI was charged twice,\n")
    with says("Give both, or neither"):
        run("predict m a.csv --fill -o b.csv --label billing")
    assert "filled: 1" in run("predict m a.csv --fill -o b.csv --label billing --precision 0.8")


def test_a_changed_model_is_tuned(ticket_model):
    renames = {ticket_model.labels[-1]: ticket_model.labels[-2]}
    model, (texts, labels) = ticket_model.relabel(renames), tickets()
    with says("measures it again from labelled rows"):
        model.predict(["I was charged twice"], precision=0.9)
    tuned = model.tune(texts, [renames.get(label, label) for label in labels])
    assert tuned.predict(["I was charged twice"], precision=0.9) == ["billing"]


def test_a_compact_model_is_tuned_on_new_rows(ticket_model):
    small = ticket_model.compact("12KB")
    says("measures that on rows that are new").check(" ".join(small.describe()))
    with says("Give rows that it has not learned"):
        small.tune(*tickets())
    assert small.tune(*tickets("test")).estimated_accuracy > 0.5


def test_tuning_takes_enough_texts(ticket_model):
    texts, labels = tickets("test")
    with says("Give at least {} different texts", detail="at least 20"):
        ticket_model.tune(texts[::12], labels[::12])
    assert ticket_model.tune(texts[::6], labels[::6]).estimated_accuracy > 0.5


def test_tuning_takes_the_models_labels(ticket_model):
    texts, labels = tickets("test")
    with says("Give those rows one of them"):
        ticket_model.tune([*texts, "my invoice"], [*labels, "invoices"])
    assert ticket_model.tune([*texts, "my invoice"], [*labels, "billing"]).estimated_accuracy > 0.5
    assert ticket_model.tune(texts, labels).estimated_accuracy > 0.5


def test_tuning_takes_a_few_learned_rows_of_a_missing_label(ticket_model):
    rows = [row for row in zip(*tickets("test"), strict=True) if row[1] != "billing"]
    with says("Give rows of every label"):
        ticket_model.tune(*zip(*rows, strict=True))
    rows += [row for row in zip(*tickets(), strict=True) if row[1] == "billing"][:3]
    assert ticket_model.tune(*zip(*rows, strict=True)).estimated_accuracy > 0.5


def test_a_model_from_mahout_is_tuned(tmp_path):
    export_model(howdah.train(*tickets(), algorithm="cbayes", ngrams=1, **AS_MAHOUT), tmp_path / "model")
    model = import_model(tmp_path / "model", "cbayes")
    says("`howdah tune` does that").check(" ".join(model.describe()))
    with says("Run `howdah tune` on some"):
        model.predict(["I was charged twice"], threshold=0.3)
    assert model.tune(*tickets("test")).predict(["I was charged twice"], threshold=0.3) == ["billing"]


def wrong_sums(state):
    return replace(state, counts=replace(state.counts, cell_labels=state.counts.cell_labels + 9))


def wrong_ledger(state):
    return replace(state, ledger=replace(state.ledger, entries=state.ledger.entries[::-1].copy()))


def wrong_rows(state):
    starts = np.where(np.arange(len(state.counts.row_starts)) % 2, 10**6, state.counts.row_starts)
    words = replace(state.scorer.words, row_starts=starts)
    return replace(state, scorer=replace(state.scorer, channels=state.scorer.channels | {"words": words}))


@cases(
    "damage, refusal",
    [
        (wrong_sums, says("its sums do not fit")),
        (wrong_ledger, says("its ledger is out of order")),
        (wrong_rows, says("its weights do not fit together")),
    ],
)
def test_a_model_that_is_damaged_inside_is_restored(base_model, damage, refusal):
    with refusal:
        Model(damage(state_of(base_model))).relabel({"login": "access"})
    assert base_model.relabel({"login": "access"}).predict(["password"]) == ["access"]


def test_a_damaged_file_is_trained_again(run):
    Path("m").write_bytes(Path("base.howdah").read_bytes()[:-9])
    with says("Restore it from a copy"):
        run("predict m --text refund")
    run("train base.jsonl -o m")
    assert "billing" in run("predict m --text refund")


@pytest.mark.posix
def test_a_file_that_was_written_over_is_loaded_again(base_model, tmp_path):
    base_model.save(path := tmp_path / "m")
    model = howdah.load(path, mapped=True)
    path.write_bytes(howdah.train(*ALL).to_bytes())
    with says("Load it again"):
        model.predict(["walrus"])
    assert howdah.load(path, mapped=True).predict(["walrus"]) == ["login"]


def test_models_of_mail_are_read_alike(tmp_path):
    folder = plant(tmp_path, {f"{x}/1": f"Received: by host\n\nword{x}" for x in "ab"})
    raw, decoded = (howdah.train(howdah.read(folder, format=format)) for format in ("folders", None))
    with says("One model reads mail with its headers"):
        howdah.merge(raw, decoded)
    assert howdah.merge(raw, howdah.train(howdah.read(folder, format="folders"))).documents == 4
