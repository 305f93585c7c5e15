from collections import Counter
from dataclasses import replace
from math import log, sqrt

import numpy as np
import pytest
from pytest import approx

import howdah
from howdah.core.state import State
from howdah.kernels.texts import Texts
from howdah.learning.channels.letters.leaving_out import LettersLeftOut
from howdah.learning.features import Features
from howdah.learning.fit.tuning import Tuned
from howdah.learning.weigh.algorithms import Formula
from howdah.model.file import from_bytes
from howdah.model.model import Model, state_of
from tests import reference
from tests.samples import LABELS, ROOT, TEXTS, left_out_of, multi_label_corpus, random_corpus, tickets


def runs(word):
    spelt = f"<{word}>" if len(word) > 1 else ""
    return [spelt[i : i + n] for n in (2, 4) for i in range(len(spelt) - n + 1)]


def letter_scores(texts, labels, query, alpha, documents):
    """Bayes on runs of letters, in plain Python."""
    sums, df = {label: Counter() for label in sorted(set(labels))}, Counter()
    for text, label in zip(texts, labels, strict=True):
        values = reference.unit_length({word: log(1 + n) for word, n in reference.bag(text, 1).items()})
        for word, value in values.items():
            for run in runs(word):
                sums[label][run] += value
                df[run] += 1
    idf = {run: log((1 + documents) / (1 + min(n, documents))) + 1 for run, n in df.items()}
    words = {w: n for w, n in reference.bag(query, 1).items() if any(len(x) == 4 and x in df for x in runs(w))}
    terms = [(run, log(1 + n) * idf[run]) for word, n in words.items() for run in runs(word) if run in df]
    length = sqrt(sum(value**2 for _, value in terms)) or 1
    totals = {label: sum(own[run] * idf[run] for run in own) + alpha * len(df) for label, own in sums.items()}
    return [sum(x * log((own[j] * idf[j] + alpha) / totals[k]) for j, x in terms) / length for k, own in sums.items()]


def letters_alone(texts, labels):
    """A model whose whole blend is Bayes on letters at alpha 0.1."""
    state = state_of(howdah.train(texts, labels, ngrams=1, letters="on"))
    coefficients = {
        name: float(name.startswith("letters/") and name.endswith("/bayes 0.1")) for name in state.tuning.coefficients
    }
    tuning = replace(state.tuning, coefficients=coefficients, offsets=0 * state.tuning.offsets)
    return State.of(Tuned(tuning, state.channels()), state.ledger)


def test_the_scores_of_letters_match_plain_python():
    texts, labels = [*TEXTS, "żółć banana a banana"], [*LABELS, "login"]
    queries = ["refnud invoce invoce", "żółćy parcel zzqx a", "bananas", "refund refund card"] * 2
    scores, _ = letters_alone(texts, labels).scoring.score(Texts.from_strings(queries))
    assert scores == approx(np.array([letter_scores(texts, labels, x, 0.1, len(texts)) for x in queries]), rel=1e-5)


def test_leaving_out_matches_retraining():
    texts, labels = (column[::14] for column in tickets())
    state = letters_alone(texts, labels)
    tried, without = left_out_of(Model(state), texts, labels)
    letters = LettersLeftOut(state.channels()[1].table, without)
    for place, scores in enumerate(letters.remainder.sums([Formula("bayes", 0.1)])[0].sum(axis=1)):
        rest = list(zip(*(row for row in zip(texts, labels, strict=True) if row[0] != tried[place]), strict=True))
        assert scores == approx(letter_scores(*rest, tried[place], 0.1, len(texts)), rel=1e-5)
        _, overlap = letters_alone(*rest).scorer.scoring(state.reading).score(Texts.from_strings([tried[place]]))
        assert np.ravel(overlap) == approx(np.array(letters.overlap(without.overlap))[:, place], rel=0.02)


@pytest.mark.parametrize("change", ["none", "saved", "compact", "update", "forget", "merge", "relabel"])
def test_a_new_word_spelt_like_known_ones_gets_an_answer(change):
    model, more = howdah.train(TEXTS, LABELS, letters="on"), (["late van", "charge twice"], ["shipping", "billing"])
    model = {
        "none": lambda: model,
        "saved": lambda: from_bytes(model.to_bytes(), "it"),
        "compact": lambda: from_bytes(model.compact("20KB").to_bytes(), "it"),
        "update": lambda: model.update(*more),
        "forget": lambda: model.update(*more).forget(*more),
        "merge": lambda: howdah.merge(model, howdah.train(*more, letters="on")),
        "relabel": lambda: model.relabel({"shipping": "a parcel"}),
    }[change]()
    assert model.predict(["refnud invoce", "pasword", "zzqx vvkp", "пароль"]) == ["billing", "login", None, None]


def test_explain_credits_a_word_with_its_letters():
    told = howdah.train(*tickets()).explain("my pasword, my pasword was rejectd at login")
    assert told.constant + sum(weight for _, weight in told.words) == approx(told.margin, abs=1e-5)
    assert dict(told.words)["pasword"] > 0


@pytest.mark.parametrize("settings", [{}, {"refine": True}, {"multi_label": True}, {"memory": "1MB"}])
def test_the_bytes_are_the_same_in_any_order(settings):
    texts, labels = multi_label_corpus(300) if "multi_label" in settings else tickets()
    model = howdah.train(texts, labels, letters="on", **settings, threads=1)
    assert "letters" in state_of(from_bytes(model.to_bytes(), "it")).scorer.channels
    settings.pop("memory", None)
    assert howdah.train(texts[::-1], labels[::-1], letters="on", **settings, threads=3).to_bytes() == model.to_bytes()


def test_auto_drops_letters_that_gain_nothing_and_such_models_still_merge():
    texts, labels = random_corpus(3000)[0], random_corpus(3000, seed=1)[1]
    large, small = (howdah.train(texts, labels), howdah.train(texts[:50], labels[:50]))
    merged = howdah.merge(large, small)
    assert ["letters" in state_of(model).scorer.channels for model in (large, small, merged)] == [False, True, False]
    assert merged.estimated_accuracy == approx(large.estimated_accuracy, abs=0.02)


def test_a_named_formula_has_no_letters():
    assert howdah.train(TEXTS, LABELS, algorithm="cbayes").predict(["pasword"]) == [None]
    with pytest.raises(howdah.HowdahError, match="Leave out --algorithm"):
        howdah.train(TEXTS, LABELS, weighting="counts", letters="on")


def test_only_the_start_of_a_huge_word_is_spelt():
    word = "".join(np.random.default_rng(0).choice(list("abcdefghé"), 1_000_000))
    model = howdah.train([word, "other"], ["long", "short"], letters="on")
    assert len(state_of(model).scorer.channels["letters"].hashes) < 100
    assert model.predict([word[:-1]]) == ["long"]


def test_alphabets_without_spaces_get_longer_runs():
    def longest(text, **settings):
        counts = state_of(howdah.train([text, "x"], ["a", "b"], **settings)).counts
        return max(len(counts.term(place).split()) for place in range(len(counts.hashes)))

    assert [longest("อาหารอร่อย"), longest("อา x รอ a b"), longest("球队赢得比赛")] == [4, 2, 2]
    assert longest("อาหารอร่อย", algorithm="bayes") == 2
    told = howdah.train(["อาหารอร่อย", "ราคาแพง"], ["a", "b"]).explain("อาหารแพง")
    assert told.constant + sum(weight for _, weight in told.words) == approx(told.margin, abs=1e-5)


@pytest.mark.parametrize(
    ("plain", "written"),
    [
        ("iptal kırık", ["İptal KIRIK", "I\u0307PTAL kirik"]),
        ("كتاب جميل", ["كِتَاب جمـــيل", "کتاب جمیل"]),
        ("أحمد مدرسة 12", ["احمد مدرسه ١٢"]),
        ("שלום", ["שָׁלוֹם"]),
        ("οδός", ["ΟΔΟΣ", "ὁδὸς", "οδο\u0301ς"]),
        ("refund", ["re\u200bfund", "re\u2060fund"]),
    ],
)
def test_ways_to_write_one_word(plain, written):
    (expected, *others), old = (
        Features(tables=tables).bag().words(Texts.from_strings([plain, *written])) for tables in (2, 1)
    )
    assert others == [expected] * len(written)
    assert old[0] != old[1]


def test_a_model_of_format_1_cuts_as_it_did_after_an_update():
    old = howdah.load(ROOT / "tests/data/format-1/tuned.howdah")
    updated = old.update(["kırık"], [old.labels[0]])
    assert updated.predict(["kırık", "KIRIK"]) == [old.labels[0], None]
    with pytest.raises(howdah.HowdahError, match="cut these texts differently"):
        howdah.merge(updated, howdah.train(["kırık", "x"], old.labels[:2]))
