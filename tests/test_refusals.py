import re
from itertools import product

import numpy as np
import pytest
from pytest import approx

import howdah
from howdah import HowdahError, refusals
from howdah.mahout import import_model
from howdah.model.file import from_bytes
from howdah.refusals import REFUSALS
from tests.operations.test_refine import echoing_corpus
from tests.samples import GOLDEN, LABELS, ROOT, TEXTS, write_jsonl

# The manual's table names a model by the option that makes it, and has one word for the revisions.
MEANINGS = {
    "changed": ["update", "forget", "merge", refusals.JOIN],
    "--algorithm": [refusals.NAMED_ALGORITHM],
    "--weighting": [refusals.NAMED_WEIGHTING],
}
MADE_BY = {
    refusals.PRUNED: "--min-df",
    refusals.TWO_PASS: "--weighting twcnb",
    refusals.REFINED: "--refine",
    refusals.COMPACT: "compact",
    refusals.IMPORTED: "mahout import",
    refusals.UNCALIBRATED: "mahout import",
}


def test_the_manual_has_the_same_pairs():
    def named(cell):
        names = [quoted or word for quoted, word in re.findall(r"`(.+?)`|(changed)", cell) if quoted != "--min-count"]
        return [meant for name in names for meant in MEANINGS.get(name, [name])]

    section = (ROOT / "docs/guides/options.md").read_text().split("## Which option")[1].split("\n## ")[0]
    rows = [row.split("|") for row in re.findall(r"(?m)^\|(.*)\|$", section)]
    listed = {frozenset(pair) for row in rows for pair in product(named(row[1]), named(row[3] + row[4]))}
    refused = (pair for refusal in REFUSALS for pair in product(refusal.these, refusal.those))
    assert listed == {frozenset(MADE_BY.get(name, name) for name in pair) for pair in refused}


def test_no_other_code_words_such_a_refusal():
    sources = (path for path in (ROOT / "src").rglob("*.py") if path.name != "refusals.py")
    assert [path.name for path in sources if re.search(r"does not go with|Cannot use ", path.read_text())] == []


@pytest.mark.parametrize("kind", ["refined", "compact", "pruned", "two-pass", "imported"])
def test_any_model_can_be_renamed_but_not_joined(kind):
    corpus = echoing_corpus(400)
    model = {
        "refined": lambda: howdah.train(*corpus, refine=True),
        "compact": lambda: howdah.train(*corpus).compact("20KB"),
        "pruned": lambda: howdah.train(*corpus, min_df=2),
        "two-pass": lambda: howdah.train(*corpus, weighting="twcnb"),
        "imported": lambda: import_model(GOLDEN / "cbayes_ng1/model", "cbayes"),
    }[kind]()
    texts, last = [*corpus[0][:20], "late goal wins"], "z" if kind == "imported" else np.int64(9)
    renamed = from_bytes(model.relabel({model.labels[0]: last}).to_bytes(), "it")
    assert (renamed.kind, renamed.labels, renamed.estimated_accuracy) == (
        kind,
        [*model.labels[1:], last],
        model.estimated_accuracy,
    )
    for old, new in ((model, renamed), (model.without_refinement(), renamed.without_refinement())):
        assert new.predict_proba(texts) == approx(np.roll(old.predict_proba(texts), -1, axis=1))
    with pytest.raises(HowdahError, match="Cannot use a join of labels"):
        model.relabel({model.labels[0]: model.labels[1]})


def test_numpys_numbers_are_labels_too(tmp_path):
    model = howdah.train(["refund card", "parcel late"], [0, 1])
    source = howdah.read(write_jsonl(tmp_path / "in.jsonl", ["refund", "parcel"], [0, 1]))
    assert model.filter(source, tmp_path / "out.jsonl", keep=np.int64(1)).kept == 1
    assert model.filter(source, tmp_path / "out.jsonl", keep=np.array([0, 1])).kept == 2
    assert list(map(type, model.relabel({np.int64(0): np.int64(9)}).labels)) == [int, int]


def test_a_balanced_model_is_not_merged_with_a_plain_one(base_model):
    with pytest.raises(HowdahError, match="--balance"):
        howdah.merge(base_model, howdah.train(TEXTS, LABELS, balance=True))
