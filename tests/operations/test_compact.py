import numpy as np
import pytest
from pytest import approx

import howdah
from howdah import HowdahError
from tests.samples import multi_label_corpus, random_corpus


@pytest.mark.parametrize("settings", [{}, {"weighting": "mahout"}, {"algorithm": "cbayes"}, {"multi_label": True}])
def test_a_compact_model_fits_predicts_and_explains(tmp_path, settings):
    texts, labels = multi_label_corpus(3000)
    model = howdah.train(texts, labels if "multi_label" in settings else [own[0] for own in labels], **settings)
    small = model.compact("9KB")
    small.save(tmp_path / "m")
    loaded = howdah.load(tmp_path / "m")
    assert 8500 < (tmp_path / "m").stat().st_size <= 9000
    assert np.array_equal(loaded.scores(texts), small.scores(texts))
    assert np.mean(loaded.scores(texts).argmax(axis=1) == model.scores(texts).argmax(axis=1)) > 0.7
    explanation = loaded.explain(texts[0])
    assert explanation.constant + sum(weight for _, weight in explanation.words) == approx(explanation.margin)
    assert texts[0].split()[-1] in dict(explanation.words)


def test_with_room_for_every_feature_little_changes():
    texts, labels = random_corpus(1000)
    model = howdah.train(texts, labels)
    assert model.compact("1MB").predict_proba(texts) == approx(model.predict_proba(texts), abs=0.1)


@pytest.mark.parametrize(("size", "message"), [(100, "larger --size"), ("big", "such as 500KB")])
def test_bad_sizes(base_model, size, message):
    with pytest.raises(HowdahError, match=message):
        base_model.compact(size)


def test_the_command_and_what_a_compact_model_cannot_do(cli):
    assert "cannot be updated" in cli("compact", "base.howdah", "-o", "small", "--size", "2MB")
    assert "billing" in cli("predict", "small", "--text", "refund")
    assert "billing" in cli("inspect", "small")
    assert "is compact" in cli.error("update", "small", "base.jsonl", "-o", "m")
    assert "also an input" in cli.error("compact", "base.howdah", "-o", "base.howdah", "--size", "2MB")
