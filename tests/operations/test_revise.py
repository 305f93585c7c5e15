from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import howdah
from howdah import HowdahError
from howdah.mahout import import_model
from howdah.model.model import state_of
from tests import samples
from tests.samples import FORMULAS, GOLDEN, LABELS, TEXTS, random_corpus, write_jsonl

STEPS = st.lists(st.tuples(st.sampled_from(["update", "merge", "forget"]), samples.corpora, st.randoms()), max_size=5)


@given(st.sampled_from([pair for pair in FORMULAS if pair[0] != "twcnb"]), samples.corpora, STEPS)
def test_any_steps_equal_training_from_scratch(formula, corpus, steps):
    settings = {"weighting": formula[0], "algorithm": formula[1], "alpha": 0.5}
    model, rows = howdah.train(*corpus, **settings), list(zip(*corpus, strict=True))[::-1]
    for step, (texts, labels), chance in steps:
        if step == "forget":
            gone = [rows.pop(place) for place in range(len(rows) - 1, 1, -1) if chance.random() < 0.5]
            model = model.forget(*zip(*gone, strict=True)) if gone else model
            continue
        other = howdah.train(texts, labels, **settings)
        model = model.update(texts, labels) if step == "update" else howdah.merge(other, model)
        rows += zip(texts, labels, strict=True)
    scratch = howdah.train(*zip(*rows, strict=True), **settings)
    for ours, theirs in [
        (state_of(model).counts, state_of(scratch).counts),
        (state_of(model).scorer, state_of(scratch).scorer),
    ]:
        assert all(np.array_equal(array, getattr(theirs, name)) for name, array in vars(ours).items())


def test_an_update_with_a_new_label(base_model):
    first = howdah.train(TEXTS[:5], LABELS[:5])
    updated = first.update(TEXTS[5:], LABELS[5:])
    assert (first.labels, updated.labels) == (["billing", "login"], ["billing", "login", "shipping"])
    assert np.array_equal(updated.predict_proba(TEXTS), base_model.predict_proba(TEXTS))
    assert updated.estimated_accuracy is None


def test_tuned_numbers_are_kept_unless_the_new_documents_tell_more():
    small, large = random_corpus(100), random_corpus(1000, seed=1)
    model = howdah.train(*large)
    kept = state_of(model.update([*small[0], "new words"], [*small[1], "new"])).recipe
    assert (kept.parts, kept.calibration) == (state_of(model).recipe.parts, state_of(model).recipe.calibration)
    assert np.array_equal(kept.offsets, np.pad(state_of(model).recipe.offsets, ((0, 0), (0, 1))))
    assert state_of(howdah.train(*small).update(*large)).recipe.texts_left_out > 900


def test_a_growing_model_is_tuned_again_on_a_fair_batch_of_new_texts():
    def batch(seed, size=150):
        return random_corpus(size, labels=40, seed=seed)

    model = howdah.train(*batch(0))
    assert model.update(*batch(1)).estimated_accuracy is not None
    texts, labels = batch(2, 2000)
    lopsided = [(text, label) for text, label in zip(texts, labels, strict=True) if label < "label11"]
    for unfit in (batch(0), batch(1, 40), zip(*lopsided, strict=True)):
        assert state_of(model.update(*unfit)).recipe.parts == state_of(model).recipe.parts


def test_a_model_says_when_it_has_outgrown_its_tuning():
    model = howdah.train(*random_corpus(50))
    for seed in range(1, 9):
        model = model.update(*random_corpus(20, seed=seed))
        assert ("outgrown the 50 texts" in model.describe()[-1]) == (model.documents > 200)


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
    slopes = [state_of(model).recipe.calibration.slope for model in models]
    assert state_of(howdah.merge(*models)).recipe.calibration.slope == pytest.approx(
        np.average(slopes, weights=[1, 2, 3])
    )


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
