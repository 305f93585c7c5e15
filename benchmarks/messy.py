"""The accuracy benchmark's tables on data as people have it: off-topic texts, near-copies, repeats and streams."""

import random
from pathlib import Path
from statistics import fmean

import numpy as np

import howdah
from benchmarks import peers
from benchmarks.corpora import cached, read_jsonl, suite
from benchmarks.measure import markdown
from tests.samples import log_lines, templates

TICKETS = Path(__file__).parent.parent / "examples" / "tickets"
SIGNATURE = " -- Kind regards, Customer Desk. Sent from my phone."
CLASSIFIERS = {
    "Howdah": lambda path: howdah.train(howdah.read(path)),
    "scikit-learn CNB": peers.scikit_learn,
    "fastText": peers.FastText,
}


def rows_of(name, part):
    return list(zip(*read_jsonl(suite(name, part)), strict=True))


def columns(rows):
    return map(list, zip(*rows, strict=True))


def accuracy(model, rows):
    texts, labels = columns(rows)
    return 100 * fmean(answer == label for answer, label in zip(model.predict(texts), labels, strict=True))


def off_topic():
    others, rows = {name: read_jsonl(suite(name, "test"))[0] for name in ("trec", "mr", "sms")}, []
    corpora = {
        "tickets": (TICKETS / "train.jsonl", TICKETS / "test.jsonl"),
        "banking77": (suite("banking77", "train"), suite("banking77", "test")),
    }
    for name, (train, test) in corpora.items():
        for title, fit in CLASSIFIERS.items():
            model, asked = fit(train), [read_jsonl(test)[0], *others.values()]
            shares = (np.mean(np.max(model.predict_proba(texts), axis=1) >= 0.8) for texts in asked)
            rows.append([f"{name}, {title}", *(f"{100 * share:.1f}" for share in shares)])
    return markdown(["% given 0.8 or more", "its own test set", *others], rows)


def near_copies():
    chance, test, rows = random.Random(0), rows_of("mr", "test"), []
    plain = chance.sample(rows_of("mr", "train"), 2000)
    copies = {
        "none": [],
        "replies": [(f"Re: {text}" if i % 2 else f"{text} #{i + 70_000}", y) for i, (text, y) in enumerate(plain)],
        "a fifth": [(f"Re: {text}", label) for text, label in plain[::5]],
        "signed": [(text + SIGNATURE, label) for text, label in plain],
    }
    for number, (name, more) in enumerate(copies.items()):
        corpus = chance.sample(plain + more, len(plain + more))
        path, cut = cached(f"copies{number}.jsonl", corpus.copy), len(corpus) // 5
        model = howdah.train(howdah.read(path))
        result = model.evaluate(*columns(test))
        figures = [100 * share for share in (result.accuracy, model.estimated_accuracy, result.calibration_error)]
        for fit in (peers.scikit_learn, peers.FastText):  # their estimate is from a random fifth, held back
            rest = cached(f"copies{number}-rest.jsonl", corpus[cut:].copy)
            figures += accuracy(fit(path), test), accuracy(fit(rest), corpus[:cut])
        rows.append([name, *(f"{figure:.1f}" for figure in figures)])
    titles = ["Howdah", "its estimate", "calibration error", "scikit-learn CNB", "held back", "fastText", "held back"]
    return markdown(["near-copies", *titles], rows)


def repeats():
    alerts, others = ((templates(500, 5, seed), ["alert", "ok", "ok", "ok", "ok"] * 100) for seed in (0, 1))
    reviews = list(columns(random.Random(0).sample(rows_of("mr", "train"), 2000)))
    corpora = {
        "5,000 log lines from 100 templates": (log_lines(5000), log_lines(2000, 1), log_lines(2000, 1, 1)),
        "500 texts ten times, a fifth `alert`": ([column * 10 for column in alerts], alerts, others),
        "2,000 mr texts three times": (
            [column * 3 for column in reviews],
            reviews,
            list(columns(rows_of("mr", "test"))),
        ),
    }
    rows = []
    for name, (train, *tests) in corpora.items():
        model, cells = howdah.train(*train), []
        for test, key in zip(tests, ("estimated_repeat_accuracy", "estimated_accuracy"), strict=True):
            cells += with_error(model.evaluate(*test)), f"{100 * model.summary()[key]:.1f}"
        rows.append([name, *cells])
    return markdown(["trained on", "repeats", "their estimate", "new texts", "their estimate"], rows)


def with_error(result):
    return f"{100 * result.accuracy:.1f} ({100 * result.calibration_error:.1f})"


def tuned_on_later_posts():
    model, later = howdah.train(howdah.read(suite("20ng", "train"))), rows_of("20ng", "test")
    random.Random(0).shuffle(later)
    quarter, rest = later[: len(later) // 4], list(columns(later[len(later) // 4 :]))
    rows = []
    for name, own in {"as trained": model, "after `tune`": model.tune(*columns(quarter))}.items():
        sure = own.evaluate(*rest, precision=0.95)
        shares = own.estimated_accuracy, 1 - sure.unknown / sure.documents, sure.precision
        rows.append([name, with_error(own.evaluate(*rest)), *(f"{100 * share:.1f}" for share in shares)])
    return markdown(["20ng", "accuracy", "its estimate", "answered at --precision 0.95", "right"], rows)


def streams(names):
    def streamed(rows, step):
        first = next(end for end in range(step, len(rows) + step, step) if len({y for _, y in rows[:end]}) > 1)
        model = howdah.train(*columns(rows[:first]))
        for start in range(first, len(rows), step):
            model = model.update(*columns(rows[start : start + step]))
        return model

    table = []
    for name in names:
        rows, test = random.Random(0).sample(rows_of(name, "train"), 3000), list(columns(rows_of(name, "test")))
        models = howdah.train(*columns(rows)), streamed(rows, 50), streamed(sorted(rows, key=lambda row: row[1]), 500)
        tuned = models[-1].tune(*columns(rows[:1000]))
        table.append([name, *(with_error(model.evaluate(*test)) for model in (*models, tuned))])
    return markdown(["corpus", "at once", "shuffled, by 50", "sorted by label, by 500", "then `tune` on 1,000"], table)
