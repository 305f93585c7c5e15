"""Accuracy against the number of examples: with an encoder, without, and beside two peers."""

import random
import time
from collections import defaultdict
from pathlib import Path

from matplotlib import pyplot
from sklearn.linear_model import LogisticRegression

import howdah
from benchmarks import peers
from benchmarks.corpora import cached, read_jsonl, suite
from benchmarks.measure import markdown
from howdah.encoder.running import UNIT
from howdah.kernels.texts import Texts
from howdah.learning.channels.embedding.from_encoder import encoded
from howdah.learning.features import Features
from howdah.parallel import map_in_threads, thread_count
from howdah.settings import Settings

ENCODER = "Xenova/all-MiniLM-L6-v2"
SIZES = (8, 32, 128, None)
TESTED = 1000
NAMES = ("Howdah --encoder", "Howdah", "logistic regression on the vectors", "fastText")


def vectors_of(features, texts):
    def encode(text):
        return encoded(features, Texts.from_strings([text]), remember=True)[0] / UNIT

    return list(map_in_threads(encode, texts, thread_count(None)))


def measured(fit, test, labels):
    start, model = time.perf_counter(), fit()
    seconds = time.perf_counter() - start
    return 100 * sum(x == y for x, y in zip(model.predict(test), labels, strict=True)) / len(labels), seconds


def curve(name, features):
    """A text is encoded once, so each size adds the time that its vectors took."""
    chance, by_label = random.Random(0), defaultdict(list)
    rows, test = (list(zip(*read_jsonl(suite(name, part)), strict=True)) for part in ("train", "test"))
    for row in chance.sample(rows, len(rows)):
        by_label[row[1]].append(row)
    asked, truths = map(list, zip(*chance.sample(test, TESTED), strict=True))
    asked_vectors, encoding = vectors_of(features, asked), 0
    for size in SIZES:
        some = [row for own in by_label.values() for row in own[:size]]
        path, start = cached(f"{name}-{size}.jsonl", some.copy), time.perf_counter()
        vectors = vectors_of(features, [text for text, _ in some])
        encoding += time.perf_counter() - start
        fits = [
            (lambda path=path: howdah.train(howdah.read(path), encoder=ENCODER), asked, encoding),
            (lambda path=path: howdah.train(howdah.read(path)), asked, 0),
            (
                lambda x=vectors, rows=some: LogisticRegression(C=10, max_iter=500).fit(x, [y for _, y in rows]),
                asked_vectors,
                encoding,
            ),
            (lambda path=path: peers.FastText(path), asked, 0),
        ]
        results = [(measured(fit, own, truths), more) for fit, own, more in fits]
        yield size, len(some), encoding, [(accuracy, seconds + more) for (accuracy, seconds), more in results]


def main():
    features, table = Features.of(Settings(encoder=ENCODER)), []
    figure, charts = pyplot.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
    for name, chart in zip(("banking77", "20ng"), charts, strict=True):
        points = list(curve(name, features))
        for size, _, encoding, results in points:
            table.append([f"{name}, {size or 'all'}", *(f"{x:.1f} ({t:.1f})" for x, t in results), f"{encoding:.1f}"])
        for place, title in enumerate(NAMES):
            chart.plot([point[1] for point in points], [point[3][place][0] for point in points], "o-", label=title)
        chart.set(title=name, xscale="log", xlabel="training examples")
    charts[0].set_ylabel("accuracy, %")
    charts[0].legend(frameon=False)
    pyplot.rcParams.update({"svg.hashsalt": "howdah", "svg.fonttype": "none"})
    figure.savefig(Path(__file__).parent.parent / "docs/pictures/curve.svg", metadata={"Date": None, "Creator": None})
    print(markdown(["examples a label", *NAMES, "encoding alone, s"], table))


if __name__ == "__main__":
    main()
