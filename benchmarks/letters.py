"""The accuracy benchmark's tables on letters: small corpora in many languages, typos, and what they cost."""

import itertools
import random
import re
from functools import partial
from statistics import fmean

import howdah
from benchmarks import peers
from benchmarks.corpora import data_folder, read_jsonl, suite
from benchmarks.measure import markdown, timed

PEERS = {
    "SVM with letters": partial(peers.linear_svm, letters=True),
    "fastText with subwords": partial(peers.FastText, epochs=100, subwords=True),
}


def accuracy(model, texts, labels):
    return fmean(answer == label for answer, label in zip(model.predict(texts), labels, strict=True))


def small():
    rows = {}
    for train in sorted(data_folder().glob("small/*.train.jsonl.gz")):
        test = read_jsonl(str(train).replace(".train.", ".test."))
        result, plain = (
            howdah.train(howdah.read(train)).evaluate(*test),
            howdah.train(howdah.read(train), letters="off"),
        )
        others = (accuracy(model, *test) for model in (plain, *(fit(train) for fit in PEERS.values())))
        rows[train.name.split(".")[0]] = [result.accuracy, result.calibration_error, *others]
    rows["**mean**"] = list(map(fmean, zip(*rows.values(), strict=True)))
    table = [[name, *(f"{100 * share:.1f}" for share in row)] for name, row in rows.items()]
    return markdown(["corpus", "Howdah", "calibration error", "--letters off", *PEERS], table)


def with_typos(texts):
    """A letter is dropped, doubled or swapped in every third word of five letters or more."""
    chance, turns = random.Random(0), itertools.cycle([True, False, False])

    def slip(match):
        word, at = match[0], chance.randrange(1, len(match[0]) - 1)
        middle = chance.choice([word[at + 1], word[at] * 2 + word[at + 1], word[at + 1] + word[at]])
        return word[:at] + middle + word[at + 2 :] if next(turns) else word

    return [re.sub(r"[^\W\d_]{5,}", slip, text) for text in texts]


def typos():
    train, (texts, labels), rows = suite("banking77", "train"), read_jsonl(suite("banking77", "test")), []
    models = {
        "Howdah": howdah.train(howdah.read(train)),
        "--letters off": howdah.train(howdah.read(train), letters="off"),
        "fastText with subwords": peers.FastText(train, subwords=True),
    }
    for name, model in models.items():
        if isinstance(model, howdah.Model):
            time = timed(partial(model.predict, texts * 50, threads=1), 3)
        else:  # it gets its words ready cut
            time = timed(partial(model.model.predict, [" ".join(peers.words(text)) for text in texts] * 50), 3)
        shares = (f"{100 * accuracy(model, own, labels):.1f}" for own in (texts, with_typos(texts)))
        rows.append([name, *shares, f"{50 * len(texts) / time:,.0f}"])
    return markdown(["banking77", "accuracy", "with typos", "texts a second, one thread"], rows)
