"""Prints a checksum of the sums of several models, to compare between platforms."""

import os
from collections.abc import Iterator
from pathlib import Path

import safetensors.numpy
import xxhash

import howdah
from tests.samples import ROOT, TICKETS, WEIGHTINGS, multi_label_corpus, payments, random_corpus

SUMS = ("sums", "total", "field_sums", "field_total", "ledger")
REAL = ("suite/r8.train.jsonl.gz", "suite/thucnews-titles.train.jsonl.gz", "suite/wisesight.train.jsonl.gz")


def models() -> Iterator[tuple[str, howdah.Model]]:
    yield "tickets", howdah.train(howdah.read(TICKETS / "train.jsonl"))
    yield "languages", howdah.train(howdah.read(ROOT / "examples/languages/sentences.tsv"))
    yield "several labels", howdah.train(*multi_label_corpus(200), multi_label=True)
    yield "fields", howdah.train(*payments(200), fields=["amount"])
    for weighting in WEIGHTINGS:  # in long texts, so that some words occur hundreds of times
        yield weighting, howdah.train(*random_corpus(60, words=300, length=6000), weighting=weighting)
    for name in REAL if "HOWDAH_DATA" in os.environ else ():
        yield name, howdah.train(howdah.read(Path(os.environ["HOWDAH_DATA"], name)), algorithm="bayes", alpha=1)


for name, model in models():
    checksum = xxhash.xxh3_64()
    for key, array in sorted(safetensors.numpy.load(model.to_bytes()).items()):
        if key.partition(".")[0] in SUMS:
            checksum.update(array.tobytes())
    print(name, checksum.hexdigest())
