"""Feeds damaged input to the kernels and the binary readers. tools/fuzz.sh runs it under AddressSanitizer.

Each fuzzer takes a seeded random source, tries one input, and may raise nothing but a HowdahError.
"""

import functools
import json
import random
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import xxhash

import howdah
from howdah.documents.remembered import ColumnNames, Remembered
from howdah.kernels.bag import Bag
from howdah.kernels.count import Table
from howdah.kernels.spell import spell
from howdah.kernels.texts import Texts
from howdah.kernels.wikitext import strip
from howdah.mahout import sequence_file
from howdah.model.file import from_bytes
from howdah.model.model import Model, state_of
from howdah.operations import inspect
from tests.samples import GOLDEN, LABELS, ROOT, TEXTS, random_corpus

PIECES = [
    *map(str.encode, "aZ9\u0301\u0338\u200dﷺ㌀가\u1100\u1161\u11a8水ำ😡🇫İȺß\U0010ffff"),
    *[b" ", b"\n", b"\0", b"\xff", b"\xc3", b"\xe2\x82", b"\xf4\x90\x80\x80", b"plain ASCII that fills a vector "],
    *b"{{ }} }}} [[ ]] | || [[File: [[Category: <ref> </ref> <nowiki> </nowiki> <!-- --> <a = > '' __A__ [http".split(),
    *[b"\n{|", b"\n|}", b"\n|-", b"\n!", b"<syntaxhighlight>"],
]
EXTREMES = np.array([2**63 - 1, -2], np.int64).tobytes()  # their difference wraps around
ODD_VALUES = [
    0,
    1,
    -1,
    3,
    8,
    2**31,
    2**63,
    10**30,
    0.5,
    float("nan"),
    None,
    "",
    "F64",
    "U8",
    "I64",
    [],
    [0],
    [1, 1],
    {},
]


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        place = chance.randrange(len(data))
        new = chance.choice([chance.randbytes(1), EXTREMES, b"\xff" * 8, bytes(8), b"\x7f", chance.randbytes(4)])
        data[place : place + len(new)] = new[: len(data) - place]
    return bytes(data)


def tokenizer(chance):
    def text():
        parts = (chance.choice(PIECES) * chance.choice([1, 1, 1, 3, 70]) for _ in range(chance.randrange(12)))
        return chance.randbytes(chance.randrange(80)) if chance.random() < 0.2 else b"".join(parts)

    documents = [text() for _ in range(chance.randint(1, 3))]
    data = np.frombuffer(b"".join(documents), np.uint8).copy()  # with nothing after its last byte
    texts, count = Texts(data, np.cumsum([0, *map(len, documents)])), len(documents)
    bag = Bag(chance.choice([1, 2, None]), chance.randint(1, 8), chance.randint(0, 8), True, "values")
    spell(bag, texts)
    assert all(token and " " not in token for tokens in bag.words(texts) for token in tokens)
    bag.feature_hashes(texts)
    if chance.random() < 0.1:
        table = Table(2.0**30, 1)
        table.add(bag, texts, np.arange(count + 1), np.zeros(count, np.uint32), np.ones(count))
        assert (np.diff(table.drain(np.zeros(1, np.uint32), map)["term_starts"]) > 0).all()
    assert len(strip(documents[0], b"category|", b"file|")[0]) <= len(documents[0])


@functools.cache
def sound_models():
    several = howdah.train(TEXTS, [[label, "all"] for label in LABELS], multi_label=True)
    plain = [howdah.train(TEXTS, LABELS, weighting=weighting) for weighting in ("log-tfidf", "mahout")]
    small = Model(
        replace(state_of(plain[0].compact("1MB")), remembered=Remembered(ColumnNames(("body",), ("team",)), "raw"))
    )
    tuned = howdah.train(*random_corpus(60, words=12), letters="on", unlabelled=TEXTS + random_corpus(30, words=12)[0])
    names = ("format-1/c*", "format-2/tuned", "format-2/multi-label")
    released = [path.read_bytes() for name in names for path in sorted(ROOT.glob(f"tests/data/{name}.howdah"))]
    return [*released, *(model.to_bytes() for model in (*plain, several, small, tuned))]


def replace_a_value(tree, chance):
    key = chance.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
    if isinstance(tree[key], dict | list) and tree[key] and chance.random() < 0.85:
        replace_a_value(tree[key], chance)
    else:
        tree[key] = chance.choice([*ODD_VALUES, *([tree[key] + 8, tree[key] - 1] if type(tree[key]) is int else [])])


def damaged_model(chance):
    data = chance.choice(sound_models())
    start = 8 + int.from_bytes(data[:8], "little")
    header, body = json.loads(data[8:start]), data[start:-8]
    match chance.randrange(4):
        case 0:
            replace_a_value(header, chance)
        case 1:
            replace_a_value(description := json.loads(header["__metadata__"]["model"]), chance)
            header["__metadata__"]["model"] = json.dumps(description)
        case _:
            body = mutated(body, chance)
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    data = len(text).to_bytes(8, "little") + text + body
    return data + xxhash.xxh3_64_digest(data)


def model_loader(chance):
    with suppress(howdah.HowdahError), warnings.catch_warnings(action="ignore"):
        model = from_bytes(damaged_model(chance), "fuzzed")
        model.predict(pa.array(TEXTS))
        list(model.predict_rows(TEXTS, top=2, scores=True))
        step = chance.choice(
            [
                lambda: model.explain(" ".join(TEXTS)),
                lambda: (model.strongest_words(), list(inspect.dump(state_of(model))), model.describe()),
                lambda: model.update(TEXTS[::-1], LABELS),
                lambda: model.forget(TEXTS[:1], LABELS[:1]),
                lambda: model.compact("1MB"),
                lambda: model.tune(*random_corpus(60, words=12, seed=1)),
                lambda: model.relabel({model.labels[0]: "renamed"}),
            ]
        )
        # Only a forged file gets this far. Nonsense in it may raise any error, but must not misuse memory.
        try:
            step()
        except MemoryError:
            raise
        except Exception:
            pass


@functools.cache
def sound_parts():
    return [path.read_bytes() for path in sorted((GOLDEN / "bayes_ng1/model").rglob("part-*"))]


def sequence_files(chance):
    data = mutated(chance.choice(sound_parts()), chance)
    with suppress(howdah.HowdahError):
        list(sequence_file.parse(data[: chance.randrange(len(data))] if chance.random() < 0.2 else data, "fuzzed"))


@functools.cache
def small_model():
    return howdah.train(TEXTS, LABELS)


def read_damaged(chance, name, sound, marks):
    data = bytearray(sound)
    for _ in range(chance.choice([1, 2, 6])):
        place = chance.randrange(len(data) + 1)
        data[place : place + chance.choice([0, 0, 1, 5])] = chance.choice(
            [*marks, b"", b"\n", b"\r", b" ", b"\0", b"\xff"]
        )
    options = {"skip_bad": chance.random() < 0.5}
    if name.endswith("sv"):
        options["quotes"] = chance.choice([None, None, "csv", "backslash", "plain"])
    has_no_labels = name.endswith((".mbox", ".wet"))
    with tempfile.TemporaryDirectory() as folder, suppress(howdah.HowdahError):
        (path := Path(folder, name)).write_bytes(data)
        corpus = howdah.read(from_={"a": path}, **options) if has_no_labels else howdah.read(path, **options)
        if name.endswith((".wet", ".jsonl", ".csv")) and chance.random() < 0.3:
            small_model().filter(howdah.read(path, **options), Path(folder, f"b{name}"), drop=LABELS[0])
        howdah.convert(corpus, Path(folder, chance.choice(["b.csv", "b.jsonl", "b.parquet"])), keep_columns=True)


def csv_reader(chance):
    name, separator = chance.choice([("a.csv", b","), ("a.tsv", b"\t")])
    sound = b'Title\nid,label,text\n1,a,"one, ""two""\nthree"\r\n2,b,5" disk\n'.replace(b",", separator)
    read_damaged(chance, name, sound, [b'"', b'""', b"\\", b",", b"\t", b";", b"sep=;\n"])


def json_reader(chance):
    rows = [b'{"id": 1, "text": "a\\"\\u00e9", "label": ["x"], "m": {"k": [1.5, null]}}', b'{"text": "b", "label": 2}']
    name, sound = chance.choice([("a.jsonl", b"\n".join(rows)), ("a.json", b"[%b]" % b",\n".join(rows))])
    read_damaged(
        chance, name, sound, [*(bytes([mark]) for mark in b'"\\{}[],:'), b"null", b"\\ud83d", b"9" * 30, b"NaN"]
    )


def mail_reader(chance):
    sound = (
        b"From a Mon Jan  1 00:00:00 2024\nSubject: =?utf-8?b?w6k=?= x\nContent-Type: multipart/mixed; boundary=b\n\n"
        b"--b\nContent-Type: text/html; charset=latin-1\nContent-Transfer-Encoding: quoted-printable\n\n<p>=E9&lt;\n"
        b"--b\nContent-Transfer-Encoding: base64\n\nb25l\n--b--\n\n"
    )
    markup = b"<! <![ &# <table> <svg> <select> <template> <frameset> <b hidden> <meta charset=".split()
    read_damaged(chance, "a.mbox", sound * 2, [b"=?", b"?=", b"--b", *markup, b"From ", b";", b"*=", b"'"])


def wet_reader(chance):
    record = b"WARC/1.0\r\nWARC-Type: %b\r\nWARC-Record-ID: <urn:1>\r\nContent-Length: 7\r\n\r\none\ntwo\r\n\r\n"
    sound = b"".join(record % kind for kind in (b"warcinfo", b"conversion", b"conversion"))
    read_damaged(chance, "a.wet", sound, [b"\r\n", b"WARC/1.0\r\n", b":", b"-", b"9", b"9" * 30, b"\x1f\x8b"])


READERS = (sequence_files, csv_reader, json_reader, mail_reader, wet_reader)
FUZZERS = {x.__name__: x for x in (tokenizer, model_loader, *READERS)}

if __name__ == "__main__":
    name, seconds, seed = sys.argv[1], float(sys.argv[2]), 0
    try:
        while time.process_time() < seconds:
            FUZZERS[name](random.Random(seed := seed + 1))
    finally:
        print(f"{name}: up to seed {seed:,}, with the kernels in {howdah.__path__[0]}")
