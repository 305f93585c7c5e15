from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import howdah
from howdah.evaluation.comparison import Comparison, Outcome
from tests.samples import multi_label_corpus, random_corpus, write_jsonl


@given(st.integers(0, 3_000), st.integers(0, 3_000))
def test_the_exact_test_is_scipys(new, old):
    comparison = Comparison(outcomes=Counter({Outcome(True, False): new, Outcome(False, True): old}))
    expected = binomtest(new, new + old).pvalue if new + old else 1
    assert comparison.p_value == pytest.approx(expected, rel=1e-6, abs=1e-200)


def test_by_hand():
    old = howdah.train(["x", "y", "z seen"], ["a", "b", "b"])
    new = howdah.train(["x y", "z"], ["a", "c"])
    texts, labels = ["x!", "y!", "z!", "z z", "z seen", "z", "unknown"], ["a", "b", "c", "c", "b", "c", "a"]
    assert new.evaluate(iter(texts), iter(labels), against=old).against.summary() == {
        "documents": 5,
        "left_out": 2,
        "accuracy": 3 / 5,
        "old_accuracy": 2 / 5,
        "only_new_right": 2,
        "only_old_right": 1,
        "p_value": 1.0,
        "is_beyond_chance": False,
        "worse_labels": [{"label": "b", "documents": 1, "recall": 0.0, "old_recall": 1.0}],
    }


def test_with_several_labels_the_first_counts():
    texts, labels = multi_label_corpus(900)
    old, new = (howdah.train(texts[:size], labels[:size], multi_label=True) for size in (10, 500))
    texts = [f"{text}!" for text in texts]  # so that none is learned
    comparison = new.evaluate(texts[500:], labels[500:], against=old).against
    assert comparison.left_out == 0
    assert [comparison.old_accuracy, comparison.accuracy] == [
        x.evaluate(texts[500:], labels[500:]).accuracy for x in (old, new)
    ]


def test_each_model_reads_its_own_columns(saved):
    old = howdah.train(howdah.read(saved("title,text,label\nx,k,a\ny,l,b\n"), text_column="title"))
    new = howdah.train(["k", "l"], ["a", "b"])
    comparison = new.evaluate(howdah.read(saved("title,text,label\nx x,l l,a\n")), against=old).against
    assert (comparison.old_accuracy, comparison.accuracy) == (1, 0)


@pytest.mark.posix
def test_the_command_and_the_report(cli):
    texts, labels = random_corpus(3_000, words=100)
    howdah.train(texts[:2_000], labels[:2_000]).save(cli.folder / "big.howdah")
    howdah.train(texts[:30], labels[:30]).save(cli.folder / "<b>.howdah")
    write_jsonl(cli.folder / "test.jsonl", texts[2_000:], labels[2_000:])
    assert "It is better than '<b>.howdah', beyond chance" in cli(
        "test", "big.howdah", "test.jsonl", "--against", "<b>.howdah"
    )
    printed = cli("test", "<b>.howdah", "test.jsonl", "--against", "big.howdah", "--report", "r.html")
    for shown in (printed, (cli.folder / "r.html").read_text()):
        assert "It is worse than" in shown and "Labels that got worse" in shown
    assert "may be chance" in cli("test", "big.howdah", "test.jsonl", "--against", "big.howdah")
    assert "has learned each of these texts" in cli("test", "big.howdah", "base.jsonl", "--against", "base.howdah")
