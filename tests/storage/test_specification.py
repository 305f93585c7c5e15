"""Scores a saved model from docs/internals/model-file.md alone, without any of Howdah's code."""

import json
import re
from collections import Counter
from functools import reduce
from itertools import pairwise
from math import isqrt, log1p, sqrt

import numpy as np
import pytest
from safetensors import safe_open

import howdah
from howdah.model.model import state_of
from tests import reference
from tests.kernels.test_written import by_the_specification
from tests.samples import LABELS, ROOT, TEXTS, payments

WORD = 2**64 - 1
A, B, C, D, E, F = (isqrt(prime << 128) & WORD | 1 for prime in (2, 3, 5, 7, 11, 13))


def mix(a, b):
    return a * b >> 64 ^ a * b & WORD


def token_hash(token):
    data, state = token.encode(), 0
    for start in range(0, len(data), 16):
        x, y = (int.from_bytes(data[at : at + 8], "little") for at in (start, start + 8))
        state = (mix(state, C) if start else 0) ^ mix(x ^ A, y ^ B)
    return mix(state ^ C, D ^ 2 * len(data))


def feature_hash(term):
    hashes = list(map(token_hash, term.split(" ")))
    return reduce(lambda ngram, token: mix(ngram ^ A, token ^ B), hashes) & ~7 | len(hashes) - 1


def run_hashes(word):
    letters = [32, *(int.from_bytes(letter.encode(), "big") for letter in word[:40]), 32] if len(word) > 1 else []
    pairs = [first << 32 | second for first, second in pairwise(letters)]
    runs = [(pair, 0) for pair in pairs] + list(zip(pairs, pairs[2:], strict=False))
    return [mix(mix(p ^ E, q ^ F), E) & ~7 | (q > 0) for p, q in runs]


def scores_of(terms, arrays):
    """`terms` are pairs of a hash and a count."""
    places = {own: place for place, own in enumerate(arrays["hashes"].tolist())}
    query = [(own, log1p(count) * float(arrays["query_idf"][places[own]])) for own, count in terms if own in places]
    sums, length = np.zeros(len(arrays["biases"])), sqrt(sum(value**2 for _, value in query))
    for own, value in query:
        weights, cells = arrays["label_terms"][own & 7].copy(), slice(*arrays["row_starts"][places[own] :][:2])
        weights[arrays["cell_labels"][cells]] += arrays["cell_terms"][cells]
        sums += value / length * weights
    return arrays["biases"] + arrays["label_scales"] * sums


def test_a_file_is_scored_from_its_specification(tmp_path):
    long = "Donaudampfschifffahrtsgesellschaftskapitänsmütze"
    model = howdah.train([*TEXTS, f"İptal ΟΔΟΣ 股票 {long}"], [*LABELS, "login"])
    model.save(tmp_path / "model")
    with safe_open(tmp_path / "model", "numpy") as file:
        assert "letters/4/size" in json.loads(file.metadata()["model"])["tuning"]["coefficients"]
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    words, letters = (
        {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(sections)}
        for sections in (("sums.", "words."), "letters.")
    )
    for section in (words, letters):
        section["row_starts"] = np.append(0, np.cumsum(section["row_starts"], dtype=np.int64))
    long_runs = {own for own in letters["hashes"].tolist() if own & 7}
    for text in ["refund card, refund invoce zzqx", f"iptal οδός 股票 {long}"]:
        spelt = [(run_hashes(word), count) for word, count in Counter(reference.tokens(text)).items()]
        scores = scores_of([(feature_hash(term), count) for term, count in reference.bag(text, 2).items()], words)
        scores += scores_of([(run, count) for runs, count in spelt if long_runs & set(runs) for run in runs], letters)
        assert model.scores([text])[0] == pytest.approx(scores, abs=1e-5)


def test_the_vectors_in_the_specification():
    rows = re.findall(
        r"\| `(.+)` \| `(.+)` \| `([0-9a-f]{16})` \|", (ROOT / "docs/internals/model-file.md").read_text()
    )
    assert len(rows) > 3
    for text, feature, digits in rows:
        assert (" ".join(reference.tokens(text)), feature_hash(feature)) == (feature, int(digits, 16))


def test_the_ledger_lists_a_text_by_its_specification():
    texts, expected = ["Refund,  please!", " Cafe\u0301 股票 " + "long " * 9], []
    for text in texts:
        state = 0
        for token in reference.tokens(text):
            state = ((state << 23 | state >> 41) * D + token_hash(token)) & WORD
        expected.append(mix(state ^ A, B) ^ by_the_specification(text))
    assert state_of(howdah.train(texts, ["a", "b"])).ledger.texts.tolist() == sorted(expected)


def test_fields_are_scored_and_listed_by_their_specification(tmp_path):
    (model := howdah.train(*payments(600), fields=["amount"])).save(tmp_path / "model")
    with safe_open(tmp_path / "model", "numpy") as file:
        own = {name[7:]: file.get_tensor(name) for name in file.keys() if name.startswith("fields.")}  # noqa: SIM118
    starts = np.append(0, np.cumsum(own["row_starts"], dtype=np.int64))
    tokens = [feature_hash(f"00{token}") for token in ("c-333.3", "n-", "n-2", "n-2b", "f-2:3", "f-2:33")]
    rows, added = np.flatnonzero(np.isin(own["feature_hashes"], np.array(tokens, np.uint64))), np.zeros(4)
    for row in rows:
        terms, cells = np.full(4, own["feature_terms"][row]), slice(*starts[row:][:2])
        terms[own["cell_labels"][cells]] += own["cell_terms"][cells]
        added += terms / sqrt((own["groups"][rows] == own["groups"][row]).sum())
    scores = model.scores([{"text": "card", "amount": amount} for amount in (-333.3, None)])
    assert len(rows) >= 4
    assert scores[0] - scores[1] == pytest.approx(added, abs=1e-4)

    state, tail = token_hash("card"), "\ufdd15"
    for byte in tail.encode():
        state = ((state << 23 | state >> 41) * C + byte) & WORD
    listed = state_of(model.update([{"text": "card", "amount": 5}], ["refund"])).ledger.texts.tolist()
    assert mix(state ^ A, B) ^ by_the_specification(f"card{tail}") in listed
