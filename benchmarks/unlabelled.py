"""Starting with no labels: accuracy against the number of labels, the estimates, and the speed of `suggest`."""

import random
from collections import defaultdict
from statistics import fmean

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import howdah
from benchmarks import peers
from benchmarks.corpora import CACHE, POOLS, cached, pool_of, read_jsonl, short_rows, suite
from benchmarks.meaning import ENCODER, vectors_of
from benchmarks.measure import HOWDAH, ROOT, markdown, run, run_in_turn
from howdah.learning.features import Features
from howdah.settings import Settings

SEEDS = (1, 2, 3)
SIZES = (50, 100, 200)
ROUND = 50
CHOSEN, RANDOM, PLAIN = "Howdah, chosen rows", "Howdah, random rows", "Howdah without --unlabelled, random rows"
WITH_ENCODER = "Howdah --encoder, chosen rows"


def only(labels, rows):
    known = set(rows)
    return [label if row in known else None for row, label in enumerate(labels)]


def by_suggest(texts, labels, **options):
    rows = []
    while len(rows) < max(SIZES):
        rows += [row.id for row in howdah.suggest(texts, only(labels, rows), count=ROUND, **options)]
    return rows


def by_uncertainty(vectors, labels, test_vectors, test_labels, first):
    """Logistic regression. After a random round, it asks for the rows with the smallest margins."""
    rows, labels = list(first), np.array(labels)
    while len(rows) <= max(SIZES):
        model = LogisticRegression(C=10, max_iter=500).fit(vectors[rows], labels[rows])
        if len(rows) in SIZES:
            yield len(rows), model.score(test_vectors, test_labels)
        margins = np.diff(np.sort(model.predict_proba(vectors))[:, -2:]).ravel()
        margins[rows] = np.inf
        rows += np.argsort(margins, kind="stable")[:ROUND].tolist()


def trials(name, seed, features):
    """Each is a method, a number of labels, the accuracy, and Howdah's model."""
    (texts, labels), test = pool_of(name, seed)
    at_random = random.Random(seed).sample(range(len(texts)), max(SIZES))
    for method, rows, options in [
        (CHOSEN, by_suggest(texts, labels), {"unlabelled": texts}),
        (RANDOM, at_random, {"unlabelled": texts}),
        (PLAIN, at_random, {}),
        (WITH_ENCODER, by_suggest(texts, labels, encoder=ENCODER), {"unlabelled": texts, "encoder": ENCODER}),
    ]:
        vectors_of(features, test[0] if "encoder" in options else [])  # so that each is encoded once
        for size in SIZES:
            model = howdah.train(texts, only(labels, rows[:size]), **options)
            yield method, size, model.evaluate(*test).accuracy, model
    words = TfidfVectorizer(analyzer=peers.words, sublinear_tf=True).fit(texts)
    encoders = {"scikit-learn": words.transform, "MiniLM": lambda some: np.array(vectors_of(features, some))}
    for peer, encode in encoders.items():
        for size, accuracy in by_uncertainty(encode(texts), labels, encode(test[0]), test[1], at_random[:ROUND]):
            yield f"{peer}, uncertain rows", size, accuracy, None


def draw(means):
    figure = Figure(figsize=(8.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for method, values in sorted(means.items(), key=lambda item: -item[1][-1]):
        axes.plot(SIZES, values, "o-" if method.startswith("Howdah") else "s--", label=method)
    axes.set(xlabel="labelled rows", ylabel="accuracy, % (mean of seven corpora)", xticks=SIZES)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside right center")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "howdah"}):
        figure.savefig(ROOT / "docs/pictures/labels.svg", metadata={"Date": None, "Creator": None})


def curves():
    accuracies, errors, precisions = defaultdict(list), defaultdict(list), defaultdict(list)
    features = Features.of(Settings(encoder=ENCODER))
    for name, seed in ((name, seed) for name in POOLS for seed in SEEDS):
        for method, size, accuracy, model in trials(name, seed, features):
            for corpus in (name, "all"):
                accuracies[method, size, corpus].append(100 * accuracy)
            if method in (CHOSEN, RANDOM) and model.estimated_accuracy is not None:
                errors[method, size].append(100 * (model.estimated_accuracy - accuracy))
                if model.summary()["estimated_coverage"]:
                    result = model.evaluate(*pool_of(name, seed)[1], precision=0.95)
                    precisions[method, size].append(100 * result.precision)
    methods = list(dict.fromkeys(method for method, _, _ in accuracies))
    means = {method: [fmean(accuracies[method, size, "all"]) for size in SIZES] for method in methods}
    print(markdown(["labels", *SIZES], [[method, *(f"{x:.1f}" for x in own)] for method, own in means.items()]))
    draw(means)

    def both(method, name):
        return " / ".join(f"{fmean(accuracies[method, size, name]):.1f}" for size in (50, 200))

    columns = PLAIN, RANDOM, CHOSEN
    print(markdown(["at 50 / 200 labels", *columns], [[name, *(both(x, name) for x in columns)] for name in POOLS]))
    rows = []
    for (method, size), own in sorted(errors.items()):
        met = precisions[method, size]
        on_precision = f"{len(met)}: {fmean(met):.1f}, at least {min(met):.1f}" if met else 0
        rows.append([f"{method}, {size}", len(own), f"{fmean(map(abs, own)):.1f}", f"{max(own):+.1f}", on_precision])
    print(markdown(["", "runs with an estimate", "mean error", "highest", "right at --precision 0.95"], rows))


def full_size():
    rows = []
    for name in (*POOLS, "mr", "wisesight"):
        train, test = (howdah.read(suite(name, part)) for part in ("train", "test"))
        plain, both = (100 * howdah.train(train, unlabelled=pool).evaluate(test).accuracy for pool in (None, train))
        rows.append([name, f"{plain:.1f}", f"{both:.1f}"])
    print(markdown(["all rows labelled", "without --unlabelled", "with"], rows))


def speed():
    def partly(name, texts, labels):
        return cached(f"{name}.partly.jsonl", lambda: zip(texts, only(labels, range(100)), strict=True))

    model, rows = CACHE / "model.howdah", []
    for name in ("banking77", "trec"):
        some = random.Random(1).sample(list(zip(*read_jsonl(suite(name, "train")), strict=True)), 5_000)
        suggest = [*HOWDAH, "suggest", partly(name, *zip(*some, strict=True))]
        seconds = run_in_turn([suggest, [*HOWDAH, "train", cached(f"{name}.5000.jsonl", some.copy), "-o", model]], 5)
        rows.append([name, *(f"{x:.2f}" for x in seconds)])
    print(markdown(["5,000 rows", "suggest, s", "train on all, s"], rows))
    rows = []
    for size in (50_000, 1_000_000):
        path = partly(f"short{size}", *short_rows(size))
        commands = ["suggest", path], ["train", path, "--unlabelled", path, "-o", model], ["predict", model, path]
        runs = [run([*HOWDAH, *command], 3, quiet=True) for command in commands]
        rows.append([f"{size:,}", *(f"{own.seconds:.1f} ({own.megabytes:.0f})" for own in runs)])
    print(markdown(["short rows", "suggest, s (peak MB)", "train --unlabelled", "predict with that model"], rows))


if __name__ == "__main__":
    speed()
    full_size()
    curves()
