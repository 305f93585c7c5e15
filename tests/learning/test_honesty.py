"""Near-copies, texts that belong to no label, and rare labels."""

import random

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

import howdah
from howdah.documents.memory import as_corpus
from howdah.learning.count.counting import count
from howdah.learning.features import Features
from howdah.learning.holdout.families import Kinship, with_families
from howdah.learning.holdout.family_sums import FamilySums, with_relatives
from howdah.learning.holdout.left_out import LeftOut, Relatives
from howdah.learning.weigh.algorithms import Formula
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.model.model import state_of
from howdah.settings import Settings
from howdah.sklearn import TextClassifier
from tests.samples import TICKETS, multi_label_corpus, random_corpus, rows_of, write_jsonl

COPIES = {
    "reply": lambda text, i: f"Re: {text}",
    "number": lambda text, i: f"Ticket {i + 40_000}: {text}",
    "signature": lambda text, i: f"{text} -- Kind regards from the help desk, sent from a phone",
}


def noise(documents, seed=0):
    """Texts that say nothing of their labels, so that only a copy can get one right."""
    chance = random.Random(seed)
    texts = [" ".join(f"w{chance.randrange(3000)}" for _ in range(15)) for _ in range(documents)]
    return texts, [chance.choice("ab") for _ in texts]


def doubled(texts, labels, copy=COPIES["reply"]):
    return texts + [copy(text, i) for i, text in enumerate(texts)], labels * 2


@pytest.mark.parametrize("refine", [False, True])
@pytest.mark.parametrize("copy", COPIES)
def test_near_copies_do_not_vouch_for_each_other(copy, refine):
    texts, labels = doubled(*noise(1000), COPIES[copy])
    model = howdah.train(texts, labels, refine=refine)
    assert model.estimated_accuracy == approx(0.5, abs=0.09)
    assert model.predict_proba(noise(200, seed=1)[0]).max(axis=1).mean() < 0.62
    assert howdah.train(texts[::-1], labels[::-1], refine=refine).to_bytes() == model.to_bytes()


@pytest.mark.parametrize("copy", COPIES)
def test_a_family_is_a_text_and_its_near_copies(copy):
    texts, _ = doubled(*noise(300), COPIES[copy])
    kinship = Kinship.of(Features(), [pa.array(texts)], 1)
    originals, copies = kinship.families[kinship.text_of].reshape(2, -1)
    assert (originals == copies).all()
    assert len(set(originals)) == 300


def test_a_family_left_out_equals_retraining():
    texts, labels = doubled(*noise(30))
    labels[0] = "a" if labels[0] == "b" else "b"  # a family under two labels
    given = {"weighting": "counts", "algorithm": "cbayes", "alpha": 0.1}
    counts, sample, _ = count(as_corpus(texts, labels).batches(), Settings(**given), Features(), 1)
    table, (sample, families) = WeightedTable(counts, WEIGHTINGS["counts"]), with_families(sample, Features(), 1)
    families = with_relatives(families)
    left_out = LeftOut(sample, table, Relatives(FamilySums.of_sample(table, sample, families), families))
    for text, scores in zip(
        sample.strings.to_pylist(), left_out.words.sums([Formula("cbayes", 0.1)])[0].sum(axis=1), strict=True
    ):
        rest = [row for row in zip(texts, labels, strict=True) if row[0].split()[-15:] != text.split()[-15:]]
        model = howdah.train(*zip(*rest, strict=True), **given)
        assert scores == approx(model.scores([text])[0] - state_of(model).scorer.words.biases, rel=1e-3)


def test_split_keeps_a_family_on_one_side(tmp_path):
    source = write_jsonl(tmp_path / "all.jsonl", *doubled(*noise(200)))
    howdah.split(source, tmp_path / "train.jsonl", tmp_path / "test.jsonl")
    train, test = (
        {text.removeprefix("Re: ") for _, text in rows_of(tmp_path / f"{x}.jsonl")} for x in ("train", "test")
    )
    assert not train & test
    assert len(test) == approx(40, abs=2)


def test_a_near_copy_does_not_hide_a_wrong_label():
    texts, labels = multi_label_corpus(600)
    texts, labels = (
        [f"{text} only{i}a only{i}b only{i}c" for i, text in enumerate(texts[::2])],
        [x[0] for x in labels[::2]],
    )
    longest = max(range(len(texts)), key=lambda i: len(texts[i]))
    labels[longest] = next(label for label in labels if label != labels[longest])
    assert longest in {suspect.id % len(texts) for suspect in howdah.audit(*doubled(texts, labels), top=10).suspects}


def test_an_unfamiliar_text_gets_a_low_probability_and_a_reason(cli):
    model = howdah.train(howdah.read(TICKETS / "train.jsonl"))
    familiar, strange = (
        "please refund my invoice",
        "which baroque composer wrote twelve oboe sonatas about refund invoice",
    )
    sure, unsure = model.predict_proba([familiar, strange]).max(axis=1)
    assert unsure + 0.1 < sure
    assert model.predict([familiar]) == model.predict([strange])
    assert model.explain(familiar).unfamiliar is None
    model.save(cli.folder / "m.howdah")
    assert "unlike the training text" in cli("explain", "m.howdah", "--text", strange)


def lopsided(seed):
    """(texts, labels) in which label0 is ten times as common as label1; and the same with equal shares."""
    texts, labels = random_corpus(4000, labels=2, seed=seed)
    kept = [i for i, label in enumerate(labels) if label == "label0" or i % 10 == 0]
    return ([texts[i] for i in kept], [labels[i] for i in kept]), random_corpus(1000, labels=2, seed=seed + 1)


def test_a_missed_label_is_named_and_balance_finds_it():
    train, test = lopsided(0)
    plain, balanced = howdah.train(*train), howdah.train(*train, balance=True)
    said = " ".join(plain.describe())
    assert f"commonest label would give {train[1].count('label0') / len(train[1]):.0%}" in said
    assert "Mostly missed: " in said and "label1" in said and "alpha" not in said
    assert plain.evaluate(*test).per_label["label1"].recall < 0.25
    assert balanced.evaluate(*test).per_label["label1"].recall > 0.45
    assert balanced.estimated_accuracy == approx(balanced.evaluate(*test).accuracy, abs=0.06)


def test_sample_weights_count_in_tuning():
    (texts, labels), test = lopsided(0)
    fitted = TextClassifier().fit(texts, labels, np.where(np.array(labels) == "label1", 10.0, 1.0))
    assert fitted.model_.evaluate(*test).per_label["label1"].recall > 0.4


def test_there_is_no_estimate_from_one_example_of_each_label():
    model = howdah.train(noise(40)[0], list(range(40)))
    assert model.estimated_accuracy is None
    assert "only one text" in " ".join(model.describe())


def rude_and_kind():
    chance, words = random.Random(0), {"insult": "fool idiot clown", "threat": "hurt destroy crush"}
    labels = [[[], [], ["insult"], ["threat"], ["insult", "threat"]][i % 5] for i in range(400)]
    said = [" ".join(chance.choice(words[label].split()) for label in own) or "thank kindly" for own in labels]
    return [f"you {text} w{chance.randrange(50)} v{chance.randrange(50)}" for text in said], labels


@pytest.mark.parametrize("change", ["none", "refine", "compact", "update", "merge", "zeros"])
def test_a_model_that_has_seen_no_label_apply_can_answer_with_none(change, saved):
    texts, labels = rude_and_kind()
    model = howdah.train(texts, labels, multi_label=True, refine=change == "refine")
    first, second = (howdah.train(texts[x::2], labels[x::2], multi_label=True) for x in (0, 1))
    if change == "zeros":
        rows = (f"{text},{+('insult' in own)},{+('threat' in own)}\n" for text, own in zip(texts, labels, strict=True))
        path = saved("text,insult,threat\n" + "".join(rows))
        model = howdah.train(howdah.read(path, label_column=["insult", "threat"]), multi_label=True)
    elif change in ("update", "merge"):
        model = (
            first.update(texts[1::2], labels[1::2], repeats=True) if change == "update" else howdah.merge(first, second)
        )
    elif change == "compact":
        model = model.compact("50KB")
    assert model.predict(["thank you kindly", "you fool"]) == [[], ["insult"]]
    assert model.documents == model.evaluate(texts, labels).documents == 400


def test_documents_with_no_label_are_forgotten_and_missing_ones_skipped():
    texts, labels = rude_and_kind()
    model = howdah.train([*texts, "you there"], [*labels, None], multi_label=True)
    bare = [text for text, own in zip(texts, labels, strict=True) if not own]
    forgotten = model.forget(bare, [[]] * len(bare))
    assert (model.documents, forgotten.documents) == (400, 240)
    assert forgotten.predict(["you w1"]) != [[]]
