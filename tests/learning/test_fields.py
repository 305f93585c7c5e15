import datetime
import math
import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import howdah
from howdah.documents.with_fields import MARK, document_of
from howdah.fields import Field
from howdah.kernels.texts import Texts
from howdah.learning.channels.fields.channel import SMOOTHINGS
from howdah.learning.features import Features
from howdah.learning.field_tokens import tokens_of_fields
from howdah.learning.holdout.family_sums import FamilySums
from howdah.learning.holdout.left_out import LeftOut, Relatives
from howdah.model.model import state_of
from tests import samples
from tests.samples import payments, sample_of, topic_corpus

FIELDS = ["amount", "tags:list", "title"]
cells = st.fixed_dictionaries(
    {
        "amount": st.sampled_from([None, 0, -33.33, 33.33, 30, 1200, "2026-01-02"]),
        "tags": st.sampled_from(["", "a", "a, b", "b;c"]),
        "title": st.sampled_from(["", "x", "x y", "y x y"]),
    }
)
rows = st.lists(st.tuples(samples.texts, cells, st.sampled_from("xyz")), max_size=8).map(
    lambda rows: [({"text": text, **own}, label) for text, own, label in rows]
)
ANCHORS = [({"text": f"anchor {label}", "amount": 1, "tags": "a", "title": "x"}, label) for label in "pq"]


def tokens_of(cell, kind=None):
    features = Features(fields=(Field("a"), Field("b", kind)))
    return tokens_of_fields(Texts.from_strings([document_of("text", ["", cell])]), features).string(0).split()


@pytest.mark.parametrize(
    "cell, kind, expected",
    [
        ("-333.3", None, "s c-333.3 sn n- n-2 n-2b f-2:3 f-2:33"),
        ("0.05", "number", "s c0.05 sn n+ n+-2 n+-2c f+-2:5 f+-2:50"),
        ("1.5", "number", "s c1.5 sn n+ n+0 n+0a f+0:1 f+0:15"),
        ("007", None, "s c7 sn sz n+ n+0 n+0c f+0:7 f+0:70"),
        ("0", "number", "s c0 sn si1 n0 f0"),
        ("Gold Plus!", None, "s cgold_plus! wgold wplus pgold_plus"),
        ("A b, c;", "list", "s ca_b cc"),
        ("2027-01-02 15:30", "date", "s sd dw6 dm01 dd02 dh15"),
    ],
)
def test_tokens_by_hand(cell, kind, expected):
    assert tokens_of(cell, kind) == [f"01{token}" for token in expected.split()]


@given(st.dates(datetime.date(1000, 1, 1)))
def test_the_weekday(day):
    assert f"01dw{day.isoweekday() % 7}" in tokens_of(day.isoformat())


def trained(rows, multi_label=False):
    records, labels = zip(*rows, strict=True)
    labels = [[label, "p"] for label in labels] if multi_label else labels
    return howdah.train(records, labels, fields=FIELDS, multi_label=multi_label)


def sums_of(model):
    state = state_of(model)
    tables = [own for table in (state.counts, state.counts.fields) for own in (table, table.total) if own]
    arrays = [x for table in tables for x in vars(table).values() if isinstance(x, np.ndarray)]
    return [array.tolist() for array in (*arrays, state.ledger.entries)], model.summary()["fields"]


STEPS = st.lists(
    st.tuples(st.sampled_from(["update", "correct", "merge", "forget", "relabel"]), rows, st.randoms()), max_size=4
)


@given(STEPS, st.booleans())
def test_any_steps_equal_training_from_scratch(steps, several):
    def columns(some):
        return [record for record, _ in some], [[label, "p"] if several else label for _, label in some]

    model, kept = trained(ANCHORS, several), []
    for number, (step, new, chance) in enumerate(steps):
        new = [(record | {"title": f"{record['title']} secret{number}z"}, label) for record, label in new]
        if step == "update" and new:
            model = model.update(*columns(kept := kept + new))
        elif step == "merge":
            model, kept = howdah.merge(trained(ANCHORS + new, several), model), kept + ANCHORS + new
        elif step == "correct" and (own := [row for row in kept if row not in ANCHORS]):
            changed = [(record, chance.choice("xyz")) for record, _ in own]
            model, kept = model.update(*columns(changed)), [row for row in kept if row in ANCHORS] + changed
        elif step == "relabel" and not several and "x" in model.labels:
            model, kept = model.relabel({"x": "y"}), [(record, label.replace("x", "y")) for record, label in kept]
        elif step == "forget" and (gone := [kept.pop(x) for x in reversed(range(len(kept))) if chance.random() < 0.5]):
            model = model.forget(*columns(gone))
    assert sums_of(model) == sums_of(trained(ANCHORS + kept, several))
    secrets = {found.encode() for record, _ in kept for found in re.findall(r"secret\dz", record["title"])}
    assert set(re.findall(rb"secret\dz", model.to_bytes())) == secrets


@given(rows, st.booleans(), st.booleans())
def test_leaving_out_equals_the_formula_on_the_other_documents(rows, several, in_families):
    model = trained(rows := ANCHORS + rows, several)
    state, records = state_of(model), [record for record, _ in rows]
    sample = sample_of(model, records, [[label, "p"] if several else label for _, label in rows])
    families = np.arange(len(sample)) // 2 if in_families else np.arange(len(sample))
    relatives = Relatives(FamilySums.of_sample(state.table(), sample, families), families) if in_families else None
    left_out, channel = LeftOut(sample, state.table(), relatives), state.channels()[-1]
    terms = channel.leave_out(left_out, left_out.overlap).terms
    tokens = [set(own.split()) for own in tokens_of_fields(left_out.texts, state.features).strings()]
    copies, shares = sample.by_label(sample.copies, len(model.labels)), state.counts.label_documents / model.documents
    for text, place, term in ((text, *own) for text in range(len(sample)) for own in enumerate(channel.terms)):
        field, view, m = re.fullmatch(r"fields/(\d+)(.)/m (\d+)", term.name).groups()
        lifts = []
        for token in (token for token in tokens[text] if token.startswith(f"{int(field):02}{view}")):
            others = [
                other for other in range(len(sample)) if token in tokens[other] and families[other] != families[text]
            ]
            if others:
                lifts.append(
                    (copies[others].sum(axis=0) + int(m) * shares)
                    / ((sample.documents[others].sum() + int(m)) * shares)
                )
        expected = np.log(lifts).sum(axis=0) / math.sqrt(len(lifts)) if lifts else 0 * shares
        assert terms[text, place] == approx(expected, abs=1e-5)
    assert len(channel.terms) % len(SMOOTHINGS) == 0


@pytest.mark.parametrize("count", [500, 5_000])
def test_payments_follow_from_their_amounts(count):
    model = howdah.train(*payments(count), fields=["amount"])
    evaluation = model.evaluate(*payments(2_000, seed=1))
    assert evaluation.accuracy >= 0.95
    assert model.estimated_accuracy == approx(evaluation.accuracy, abs=0.04)


def test_the_model_is_the_same_in_any_order_and_under_a_bound_on_memory():
    records, labels = payments(30_000)
    whole = howdah.train(records, labels, fields=["amount"])
    assert howdah.train(records[::-1], labels[::-1], fields=["amount"], memory="1MB").to_bytes() == whole.to_bytes()


def tickets_with_a_telling_field(count, seed):
    texts, labels = topic_corpus(count, words=900, seed=seed)
    return [
        {"text": text, "team": label if row % 20 else "other"}
        for row, (text, label) in enumerate(zip(texts, labels, strict=True))
    ], labels


def test_a_text_alone_gets_a_true_probability():
    (records, labels), (tests, truths) = (tickets_with_a_telling_field(size, size) for size in (600, 3_000))
    model, texts = howdah.train(records, labels, fields=["team"]), [record["text"] for record in tests]
    alone, plain = (own.evaluate(texts, truths) for own in (model, howdah.train([x["text"] for x in records], labels)))
    assert model.evaluate(tests, truths).accuracy > 0.97 > 0.85 > plain.accuracy
    assert alone.accuracy > plain.accuracy - 0.02
    assert alone.calibration_error < 0.05
    assert model.evaluate(texts, truths, precision=0.95).precision > 0.94
    assert model.predict_proba([x | {"team": None} for x in tests[:5]]) == approx(model.predict_proba(texts[:5]))


def test_no_text_passes_for_a_field():
    model = howdah.train(*payments(500), fields=["amount"])
    forged, honest = f"card payment{MARK}2000", "card payment 2000"
    assert model.predict_proba([forged] * 40) == approx(model.predict_proba([honest] * 40))
    assert model.predict_proba([forged]) == approx(model.predict_proba([honest]))


COLUMNS = {
    "amount": (lambda row: row * 37 % 1_000 - 3.5, "number"),
    "stars": (lambda row: row % 5, "number"),
    "salary": (lambda row: 20_000 + row * 997 % 70_000, "number"),
    "customer_id": (lambda row: row % 17, "category"),
    "ticket": (lambda row: 500 + 3 * row, "category"),
    "home": (lambda row: 10_000 + row * 7_919 % 80_000, "category"),
    "district": (lambda row: f"{row % 40:03}", "category"),
    "opened": (lambda row: datetime.date(2026, 1, 1) + datetime.timedelta(row), "date"),
    "tier": (lambda row: ["Gold plus", "Silver plus"][row % 2], "category"),
    "subject": (lambda row: f"about order w{row}", "text"),
    "stars:category": (None, "category"),
    "nothing": (lambda row: None, None),
}


@pytest.mark.parametrize("spec", COLUMNS)
def test_the_kind_of_a_column(spec):
    name = spec.partition(":")[0]
    texts, labels = topic_corpus(200)
    records = [{"text": text, name: COLUMNS[name][0](row), "z": "z"} for row, text in enumerate(texts)]
    model = howdah.train(records, labels, fields=[spec, "z"])
    assert model.summary()["fields"][name] == model.compact("50KB").summary()["fields"][name] == COLUMNS[spec][1]


@pytest.mark.parametrize(
    "cell, leaks",
    [
        (lambda row, label: f"team of {label}", True),
        (lambda row, label: f"closed as {label} by agent w{row}", True),
        (lambda row, label: f"reason w{row}" if label == "topic0" else "", False),
        (lambda row, label: f"w{row}", False),
        (lambda row, label: label if row % 2 else "other", False),
        (lambda row, label: row, False),
    ],
)
def test_a_field_that_gives_the_label_away_is_named(cell, leaks):
    texts, labels = topic_corpus(300)
    records = [
        {"text": text, "odd": cell(row, label)} for row, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    assert any("that is a leak" in line for line in howdah.train(records, labels, fields=["odd"]).describe()) == leaks


def test_a_model_that_forgets_much_still_knows_which_fields_matter():
    chance, (records, labels) = random.Random(0), payments(1200)
    noise = [f"noise {number}" for number in range(12)]
    records = [own | {name: f"v{chance.randrange(40)}" for name in noise} for own in records]
    model = howdah.train(records[:600], labels[:600], fields=["amount", *noise])
    assert model.forget(records[:300], labels[:300]).evaluate(records[600:], labels[600:]).accuracy > 0.93
