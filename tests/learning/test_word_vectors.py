"""Learning from unlabelled rows."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import howdah
from howdah import HowdahError
from howdah.encoder.running import UNIT
from howdah.kernels.neighbours import nearest
from howdah.kernels.texts import Texts
from howdah.kernels.vectors import DIMENSIONS, TILE_COLUMNS, dense_product
from howdah.learning.channels.embedding.from_words import summed
from howdah.learning.holdout import sample
from howdah.learning.pool import tfidf
from howdah.learning.pool.matrix import Matrix
from howdah.model.file import from_bytes
from howdah.model.model import state_of
from tests.samples import tickets, topic_corpus, write_jsonl

POOL, LABELS = topic_corpus(800, seed=2)
FEW = POOL[:24], LABELS[:24]
TEST = topic_corpus(500, seed=1)


@pytest.fixture(scope="module")
def model():
    return howdah.train(*FEW, unlabelled=POOL)


def vectors_of(model):
    return state_of(model).features.word_vectors


def has_vector(model, phrase):
    hashes = state_of(model).features.bag().feature_hashes(Texts.from_strings([phrase]))
    return hashes[0] in vectors_of(model).hashes


def same_sums(one, other):
    dense = [state_of(own).counts.dense for own in (one, other)]
    return dense[0].keys() == dense[1].keys() and all(np.array_equal(dense[0][key], dense[1][key]) for key in dense[0])


def random_matrix(seed, height, width):
    chance = np.random.default_rng(seed)
    dense = (chance.random((height, width)) + 0.1) * (chance.random((height, width)) < 0.3)
    rows, columns = dense.nonzero()
    return dense, Matrix.of_cells(rows, columns, dense[rows, columns], dense.shape)


@given(st.integers(0, 1000), st.integers(1, 30), st.integers(1, 30))
def test_sparse_products_are_numpys(seed, height, width):
    dense, matrix = random_matrix(seed, height, width)
    table = np.random.default_rng(seed).normal(size=(height, DIMENSIONS))
    assert matrix.transpose().times(table, 2) == approx(dense.T @ table, abs=1e-4)


@given(st.integers(0, 1000), st.integers(5, 30), st.integers(1, 30))
def test_the_nearest_rows_are_those_with_the_largest_products(seed, height, width):
    dense, matrix = random_matrix(seed, height, width)
    products = dense @ dense.T * (1 - np.eye(height))
    others, found = nearest(matrix, matrix.transpose(), 0, height, 4, 10**6)
    assert found == approx(-np.sort(-products)[:, :4], abs=1e-4)
    assert np.take_along_axis(products, others, 1) * (found > 0) == approx(found, abs=1e-4)


@given(st.integers(0, 9), st.integers(1, 20), st.integers(1, 3))
def test_dense_products_are_numpys(texts, dimensions, tiles):
    chance = np.random.default_rng(texts)
    vectors = chance.integers(-UNIT, UNIT, (texts, dimensions), np.int16)
    table = chance.normal(size=(tiles, dimensions, TILE_COLUMNS))
    assert dense_product(vectors, table) == approx(vectors @ np.hstack(list(table)))


def test_a_texts_vector_is_the_weighted_sum_of_its_features(model):
    features, own = state_of(model).features, vectors_of(model)
    words = [*POOL[0].split(), *POOL[0].split()[:2]]
    occurrences = Counter([*words, *map(" ".join, pairwise(words))])
    table = dict(zip(own.hashes.tolist(), own.codes * own.scales[:, None].astype(float), strict=True))
    hashes = features.bag().feature_hashes(Texts.from_strings(list(occurrences))).tolist()
    total = sum(table.get(hash, 0) * np.log1p(n) for hash, n in zip(hashes, occurrences.values(), strict=True))
    (vector,) = summed(own, features, Texts.from_strings([" ".join(words)]))
    assert vector == approx(total * UNIT / np.linalg.norm(total), abs=0.51)


def test_a_few_labels_reach_words_that_only_unlabelled_rows_have(model):
    assert howdah.train(*FEW).evaluate(*TEST).accuracy < 0.8
    assert model.evaluate(*TEST).accuracy > 0.95


def test_a_misspelt_word_stands_for_its_letters(model):
    unseen = [text.split()[0] for text in POOL[100:200]]
    assert np.mean(np.array(model.predict([word + "s" for word in unseen])) == LABELS[100:200]) > 0.9


@pytest.mark.parametrize("most_texts", [300, sample.MOST_TEXTS])
def test_the_order_of_the_rows_and_the_threads_change_nothing(monkeypatch, most_texts):
    monkeypatch.setattr(sample, "MOST_TEXTS", most_texts)
    pool = POOL + [text.upper() + "!" for text in POOL[:50]] + POOL[:50]
    orders = [random.Random(threads).sample(pool, len(pool)) for threads in (1, 3)]
    assert (
        len({howdah.train(*FEW, unlabelled=x, threads=n).to_bytes() for n, x in zip((1, 3), orders, strict=True)}) == 1
    )


def test_the_vectors_are_bounded_and_hold_no_text(monkeypatch, model):
    unlabelled_only = set(" ".join(POOL).split()) - set(" ".join(FEW[0]).split())
    assert all(has_vector(model, word) for word in sorted(unlabelled_only)[:5])
    assert not any(word.encode() in model.to_bytes() for word in unlabelled_only)
    monkeypatch.setattr(tfidf, "MOST_PHRASES", 100)
    monkeypatch.setattr(tfidf, "MOST_SPELLINGS", 20)
    assert len(vectors_of(howdah.train(*FEW, unlabelled=POOL)).hashes) == 120


def test_labels_in_the_unlabelled_file_are_not_read(tmp_path, model):
    mixed = [["A", "a", None, ["b", "c"]][row % 4] for row in range(len(POOL))]
    (tmp_path / "tabbed.txt").write_text("".join(f"{y}\t{x}\n" for x, y in zip(POOL, LABELS, strict=True)))
    (tmp_path / "tags.txt").write_text("".join(f"__label__{y} {x}\n" for x, y in zip(POOL, LABELS, strict=True)))
    (tmp_path / "lines.txt").write_text("\n".join(POOL))
    write_jsonl(tmp_path / "rows.jsonl", POOL, mixed)
    for path in tmp_path.iterdir():
        assert howdah.train(*FEW, unlabelled=howdah.read(path)).to_bytes() == model.to_bytes(), path


@pytest.mark.parametrize("cut", [1, 10, 23])
def test_update_and_merge_give_the_sums_of_training_at_once(model, cut):
    more = POOL[24 : 24 + cut], LABELS[24 : 24 + cut]
    updated = from_bytes(model.to_bytes(), "it").update(*more)
    assert same_sums(updated, howdah.train(POOL[: 24 + cut], LABELS[: 24 + cut], unlabelled=POOL))
    other = howdah.train(POOL[50:80], LABELS[50:80], unlabelled=POOL)
    assert same_sums(howdah.merge(updated, other), updated.update(POOL[50:80], LABELS[50:80]))


def test_an_update_with_all_rows_keeps_the_vectors(model):
    assert vectors_of(model.update(POOL[:30], LABELS[:30])) == vectors_of(model)


def test_forgetting_drops_the_vectors_of_words_that_leave(model):
    secret = [f"{POOL[0]} zebra", f"zebra {POOL[1]}"], LABELS[:2]
    whole = howdah.train(FEW[0] + secret[0], FEW[1] + secret[1], unlabelled=POOL + secret[0])
    forgotten = from_bytes(whole.forget(*secret).to_bytes(), "it")
    assert has_vector(whole, "zebra") and whole.predict(["zebras"]) != [None]
    assert not has_vector(forgotten, "zebra") and forgotten.predict(["zebra", "zebras"]) == [None, None]
    assert same_sums(forgotten, howdah.train(*FEW, unlabelled=POOL + secret[0]))
    assert same_sums(forgotten.update(POOL[30:35], LABELS[30:35]).forget(POOL[30:35], LABELS[30:35]), forgotten)
    other = howdah.train(POOL[50:80], LABELS[50:80], unlabelled=POOL + secret[0])
    assert not has_vector(howdah.merge(forgotten, other), "zebra")


def test_all_vectors_may_be_forgotten():
    texts, labels = ["red fox", "red hen", "cow", "pig"], ["a", "b", "a", "b"]
    model = howdah.train(texts, labels, unlabelled=texts).forget(texts[:2], labels[:2])
    assert from_bytes(model.to_bytes(), "it").update(["owl"], ["c"]).predict(["red", "cow"]) == [None, "a"]


def test_a_compact_model_keeps_what_the_vectors_gave(model):
    small = model.compact("40KB")
    assert len(small.to_bytes()) <= 40_000 < len(model.to_bytes()) / 5
    assert from_bytes(small.to_bytes(), "it").evaluate(*TEST).accuracy > 0.9


def test_an_explanation_names_a_word_that_no_labelled_row_has(model):
    text, label = next(row for row in zip(*TEST, strict=True) if row[0].split()[0] not in " ".join(FEW[0]))
    told = model.explain(text)
    assert told.label == label and dict(told.words)[text.split()[0]] > 0


def test_filter_and_refine_work_with_vectors(model, tmp_path):
    source = howdah.read(write_jsonl(tmp_path / "in.jsonl", *TEST))
    kept = model.filter(source, tmp_path / "out.jsonl", keep="topic0").kept
    assert kept == model.predict(TEST[0]).count("topic0")
    assert howdah.train(POOL[:300], LABELS[:300], unlabelled=POOL, refine=True).evaluate(*TEST).accuracy > 0.95


def test_an_encoder_stands_beside_the_vectors(encoder):
    texts, labels = tickets()
    model = howdah.train(texts[::10], labels[::10], unlabelled=texts, encoder="Xenova/all-MiniLM-L6-v2")
    assert {"vectors", "embedding"} <= set(state_of(from_bytes(model.to_bytes(), "it")).scorer.channels)
    assert (
        model.evaluate(*tickets("test")).accuracy
        > howdah.train(texts[::10], labels[::10]).evaluate(*tickets("test")).accuracy
    )


def test_the_estimate_is_the_mean_probability_where_nearly_all_rows_are_unlabelled():
    pool, labels = topic_corpus(1500, words=1500)
    model = howdah.train(pool[:200], labels[:200], unlabelled=pool)
    assert model.estimated_accuracy == approx(model.predict_proba(pool[200:]).max(axis=1).mean(), abs=0.05)
    assert model.estimated_accuracy == approx(model.evaluate(pool[200:], labels[200:]).accuracy, abs=0.07)
    assert "like the unlabelled rows" in " ".join(model.describe())


def test_the_baseline_goes_by_the_unlabelled_rows_too():
    pool, labels = topic_corpus(1500, shares=(9, 1))
    rows = [row for label in set(labels) for row in np.flatnonzero(np.array(labels) == label)[:40]]
    model = howdah.train([pool[row] for row in rows], [labels[row] for row in rows], unlabelled=pool)
    assert model.summary()["baseline_accuracy"] == approx(0.9, abs=0.05)


def test_hard_rows_that_come_by_update_do_not_pull_the_estimate_down():
    pool, labels = topic_corpus(1500, words=600)
    model = howdah.train(pool[:200], labels[:200], unlabelled=pool)
    hard = 200 + np.argsort(model.predict_proba(pool[200:]).max(axis=1))
    first = model.update([pool[row] for row in hard[:40]], [labels[row] for row in hard[:40]])
    assert first.estimated_accuracy == approx(model.estimated_accuracy)
    second = first.update([pool[row] for row in hard[40:200]], [labels[row] for row in hard[40:200]])
    assert second.estimated_accuracy is None
    with pytest.raises(HowdahError, match="no fair sample"):
        second.predict(pool, precision=0.9)
    assert second.tune(pool[-200:], labels[-200:]).estimated_accuracy is not None
