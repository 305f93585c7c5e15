import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import howdah
from tests import samples
from tests.samples import EVERY_CHOICE, random_corpus


@given(st.sampled_from(EVERY_CHOICE), samples.corpora, samples.texts)
def test_the_words_and_the_constant_add_up_to_the_margin(choice, corpus, text):
    model, text = howdah.train(*corpus, weighting=choice[0], algorithm=choice[1]), f"a {text} unseen"
    explanation, (*_, second, first) = model.explain(text), sorted(model.scores([text])[0])
    assert explanation.label == model.predict([text])[0]
    assert explanation.constant + sum(weight for _, weight in explanation.words) == approx(first - second, abs=1e-9)
    assert explanation.constant + sum(weight for *_, weight in explanation.spans) == approx(
        explanation.margin, abs=1e-9
    )


def test_a_fitted_blend_adds_up_too():
    explanation = howdah.train(*random_corpus(300)).explain("w1 w2 w3 w7")
    assert explanation.constant != 0
    assert explanation.constant + sum(weight for _, weight in explanation.words) == approx(explanation.margin)


def test_words_are_found_in_the_text_as_it_was_written(base_model):
    text = "Straße… ＲＥＦＵＮＤ, cafe\u0301 股票 (Pass\u00adword) invoice"
    explanation = base_model.explain(text)
    found = {text[start:end]: weight for start, end, weight in explanation.spans}
    assert list(found) == ["Straße", "ＲＥＦＵＮＤ", "cafe\u0301", "股", "票", "Pass\u00adword", "invoice"]
    assert found["ＲＥＦＵＮＤ"] > 0 == found["Straße"] > found["Pass\u00adword"]
    assert "".join(piece for piece, _ in explanation.pieces()) == text


def test_unknown_texts_and_labels(base_model):
    assert (base_model.explain("zzz").label, base_model.explain("").words) == (None, ())
    with pytest.raises(howdah.HowdahError, match="no label 'x'"):
        base_model.explain("refund", label="x")


def test_the_command_shows_escape_codes_as_text(cli):
    output = cli("explain", "base.howdah", "--text", "refund \x1b[2J [red]card invoice")
    assert "refund \\x1b[2J [red]card" in output
    assert output.startswith("billing")
    assert cli.json("explain", "base.howdah", "--text", "parcel")[0]["words"][0]["term"] == "parcel"


def test_a_label_never_stands_against_itself(base_model):
    with pytest.raises(howdah.HowdahError, match="two different labels"):
        base_model.explain("refund", label="login", against="login")
    explanation = base_model.explain("refund", against="billing")
    assert explanation.label != explanation.runner_up == "billing"
    assert explanation.margin < 0
