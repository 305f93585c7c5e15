import pytest

import howdah
from howdah.documents import memory
from howdah.operations.audit import auditing
from tests.samples import multi_label_corpus, tickets, write_jsonl


def corpus():
    texts = [f"{topic} {topic}{i % 7} number{i}" for i in range(100) for topic in ("cat", "dog")]
    return texts, ["cats", "dogs"] * 100


def test_wrong_labels_come_first_even_with_copies():
    texts, labels = corpus()
    labels[4] = "dogs"
    result = howdah.audit(iter([*texts, *["dog dog1 again"] * 5]), iter([*labels, *["cats"] * 5]), top=50)
    found = {(suspect.id, suspect.suggested) for suspect in result.suspects}
    assert found == {(4, "cats"), *((id, "dogs") for id in range(200, 205))}
    assert result.conflicts == []


def test_identical_texts_with_different_labels(cli):
    texts, labels = corpus()
    texts, labels = [*texts, "Odd one", "odd one!", "", "?"], [*labels, *["cats", "dogs"] * 2]
    (conflict,) = howdah.audit(texts, labels).conflicts
    assert conflict.documents == [(200, "cats"), (201, "dogs")]
    write_jsonl(cli.folder / "a.jsonl", texts, labels)
    (row,) = cli.json("audit", "a.jsonl", "--top", "1")
    assert (row["id"], row["suggested"], row["same_text_as"]) == (200, "dogs", [{"id": 201, "label": "dogs"}])
    assert "dogs (201), cats (200)" in cli("audit", "a.jsonl")


def test_screening_keeps_the_worst_suspects(monkeypatch):
    texts, labels = multi_label_corpus(3000)
    texts, labels = [f"{text} own{i}" for i, text in enumerate(texts[::2])], [own[0] for own in labels[::2]]
    labels[:10] = ["label0" if label != "label0" else "label1" for label in labels[:10]]
    texts, labels = [*texts, "same words", "Same words"], [*labels, "label0", "label1"]
    exact = howdah.audit(texts, labels, top=10)
    monkeypatch.setattr("howdah.operations.audit.screening.AMPLE_CELLS", 1)
    assert howdah.audit(texts, labels, top=10) == exact
    assert {suspect.id for suspect in exact.suspects} == set(range(10))


@pytest.mark.parametrize("is_screened", [False, True])
def test_several_labels(cli, monkeypatch, is_screened):
    if is_screened:
        monkeypatch.setattr("howdah.operations.audit.screening.AMPLE_CELLS", 1)
    kinds = [("cat", ["cats"]), ("dog", ["dogs"]), ("owl", ["owls"]), ("cat dog", ["cats", "dogs"])]
    texts = [f"{kinds[i % 4][0]} own{i}" for i in range(400)]
    labels = [kinds[i % 4][1] for i in range(400)]
    labels[0], labels[1], labels[3] = ["cats", "owls"], ["owls"], ["cats"]
    found = {suspect.id: suspect.suggested for suspect in howdah.audit(texts, labels, multi_label=True, top=5).suspects}
    assert found == {0: ["cats"], 1: ["dogs"], 3: ["cats", "dogs"]}
    write_jsonl(cli.folder / "a.jsonl", texts, labels)
    assert "cats|owls" in cli("audit", "a.jsonl", "--multi-label", "-o", "suspects.xlsx")


def test_an_input_that_does_not_fit_in_memory_gives_the_same(monkeypatch):
    texts, labels = tickets()
    whole = howdah.audit(texts, labels)
    monkeypatch.setattr(auditing, "MOST_KEPT_BYTES", 100)
    monkeypatch.setattr(memory, "BATCH_BYTES", 5_000)
    assert howdah.audit(iter(texts), iter(labels)).suspects == whole.suspects != []
