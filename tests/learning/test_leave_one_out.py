import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import howdah
from howdah.documents.memory import as_corpus
from howdah.learning.count.counting import count
from howdah.learning.features import Features
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.weigh.algorithms import Formula
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.model.model import state_of
from howdah.settings import Settings
from tests import reference, samples
from tests.samples import random_corpus


def left_out_scores(texts, labels, **given):
    """Each distinct text, with its scores and the corpus without it."""
    settings = Settings(**given)
    counts, sample, _ = count(as_corpus(texts, labels).batches(), settings, Features.of(settings), 1)
    left_out = LeftOut(sample, WeightedTable(counts, WEIGHTINGS[settings.weighting]))
    scores = left_out.words.sums([Formula(settings.algorithm, settings.alpha)])[0].sum(axis=1)
    for text, row in zip(sample.strings.to_pylist(), scores, strict=True):
        rest = [(other, label) for other, label in zip(texts, labels, strict=True) if other != text]
        if {label for _, label in rest} == set(labels):
            yield text, row, tuple(map(list, zip(*rest, strict=True)))


@pytest.mark.parametrize("algorithm", ["bayes", "cbayes"])
@given(samples.corpora, st.sampled_from([0.01, 1.0]), st.integers(1, 2))
def test_raw_counts_equal_retraining(algorithm, corpus, alpha, ngrams):
    settings = {"weighting": "counts", "algorithm": algorithm, "alpha": alpha, "ngrams": ngrams}
    for text, scores, rest in left_out_scores(*corpus, **settings):
        model = howdah.train(*rest, **settings)
        assert scores == approx(model.scores([text])[0] - state_of(model).scorer.words.biases, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("weighting", ["log-tfidf", "classic"])
@pytest.mark.parametrize("algorithm", ["bayes", "cbayes"])
@given(samples.corpora, st.sampled_from([0.01, 1.0]), st.integers(1, 2))
def test_an_idf_equals_retraining_with_the_number_of_documents_held_fixed(weighting, algorithm, corpus, alpha, ngrams):
    settings = {"weighting": weighting, "algorithm": algorithm, "alpha": alpha, "ngrams": ngrams}
    for text, scores, rest in left_out_scores(*corpus, **settings):
        expected = reference.scores(*rest, text, **settings, documents=len(corpus[0]))
        assert scores == approx(expected, rel=5e-7, abs=1e-6)  # a cell term has single precision, as in a model's file


@pytest.mark.parametrize("weighting", ["log-tfidf", "classic", "mahout"])
def test_what_is_held_fixed_matters_little(weighting):
    settings = {"weighting": weighting, "algorithm": "bayes", "alpha": 0.3, "ngrams": 2}
    for text, scores, rest in left_out_scores(*random_corpus(100, labels=3), **settings):
        retrained = howdah.train(*rest, **settings).scores([text])[0]
        assert np.abs(scores - retrained).max() <= 0.01 * np.abs(retrained).max()
