"""What every channel must do. A new one is tested by adding the settings that turn it on."""

import numpy as np
import pytest
from pytest import approx

import howdah
from howdah.kernels.texts import Texts
from howdah.learning.channels import CHANNELS
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.trials.running import score_left_out
from howdah.model.file import from_bytes
from howdah.model.model import state_of
from tests.samples import sample_of, tickets

TURNS_ON = {
    "words": {"letters": "off"},
    "letters": {"letters": "on"},
    "vectors": {"unlabelled": tickets()[0]},
    "embedding": {"encoder": "Xenova/all-MiniLM-L6-v2"},
    "fields": {"fields": ["size", "start"]},
}


def as_given(texts, with_fields):
    return [{"text": text, "size": len(text), "start": text[:20]} for text in texts] if with_fields else texts


def new_texts(model):
    return as_given(tickets("test")[0][:30], model.settings.fields)


@pytest.fixture(scope="module", params=[(name, several) for name in CHANNELS for several in (False, True)], ids=str)
def model(request):
    name, several = request.param
    if "encoder" in TURNS_ON[name]:
        request.getfixturevalue("encoder")
    texts, labels = (column[::5] for column in tickets())
    labels = (
        [[label, "long"][: 1 + (len(text) > 90)] for text, label in zip(texts, labels, strict=True)]
        if several
        else labels
    )
    model = howdah.train(as_given(texts, "fields" in TURNS_ON[name]), labels, multi_label=several, **TURNS_ON[name])
    assert name in state_of(model).scorer.channels
    return model


def test_the_terms_times_their_coefficients_are_the_scores(model):
    state, texts = state_of(model), new_texts(model)
    sample = sample_of(model, texts, [model.labels[:1] if model.settings.multi_label else model.labels[0]] * 30)
    channels = state.channels()
    terms, overlap, _ = score_left_out(LeftOut(sample.without_copies(), state.table()), channels)
    coefficients = [state.tuning.coefficients[term.name] for channel in channels for term in channel.terms]
    scores, expected_overlap = state.scoring.score(Texts.from_arrow(sample.strings))
    scores = scores - state.tuning.offsets
    if not model.settings.multi_label:
        scores -= scores[:, :1]
    assert np.einsum("tcl,c->tl", terms, coefficients) == approx(scores, abs=1e-3)
    assert np.array(overlap) == approx(np.array(expected_overlap), abs=1e-3)


def test_a_saved_model_explains_its_scores(model):
    text = new_texts(model)[0]
    loaded = from_bytes(model.to_bytes(), "it")
    told = loaded.explain(text)
    assert np.array_equal(loaded.scores([text]), model.scores([text]))
    assert told.constant + sum(weight for _, weight in told.words) == approx(told.margin, abs=1e-4)


@pytest.mark.parametrize("size", [None, "60KB"])
def test_a_rename_changes_no_answer(model, size):
    model, texts = model.compact(size) if size else model, new_texts(model)
    renamed = from_bytes(model.relabel({model.labels[0]: "z"}).to_bytes(), "it")
    assert renamed.predict_proba(texts) == approx(np.roll(model.predict_proba(texts), -1, axis=1))
