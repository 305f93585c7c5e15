"""Test accuracy on the nine corpora of the suite, beside the peers. `--alone` leaves the peers out."""

import sys
from statistics import fmean

import howdah
from benchmarks import letters, messy, peers
from benchmarks.corpora import data_folder, read_jsonl, suite
from benchmarks.measure import markdown

CORPORA = ["20ng", "r8", "mr", "banking77", "trec", "sms", "imdb", "thucnews-titles", "wisesight"]
PEERS = {"scikit-learn CNB": peers.scikit_learn, "fastText": peers.FastText, "linear SVM": peers.linear_svm}


def figures(name):
    train, (texts, labels) = suite(name, "train"), read_jsonl(suite(name, "test"))
    model = howdah.train(howdah.read(train))
    result = model.evaluate(texts, labels)
    row = {
        "Howdah": result.accuracy,
        "its estimate": model.estimated_accuracy,
        "calibration error": result.calibration_error,
    }
    try:
        answered = [(x, y) for x, y in zip(model.predict(texts, precision=0.95), labels, strict=True) if x is not None]
    except howdah.HowdahError:
        answered = []
    row["answered at --precision 0.95"] = len(answered) / len(texts)
    row["right"] = fmean(x == y for x, y in answered) if answered else None
    refined = howdah.train(howdah.read(train), refine=True).evaluate(texts, labels)
    row |= {"--refine": refined.accuracy, "its calibration error": refined.calibration_error}
    for title, fit in {} if "--alone" in sys.argv else PEERS.items():
        row[title] = fmean(answer == label for answer, label in zip(fit(train).predict(texts), labels, strict=True))
    return row


def multi_label():
    rows = []
    for name, ending in [("reuters", "jsonl.gz"), ("cooking", "txt")]:
        train, test = (howdah.read(data_folder() / f"multilabel/{name}.{part}.{ending}") for part in ("train", "test"))
        for refine in (False, True):
            result = howdah.train(train, multi_label=True, refine=refine).evaluate(test)
            shares = result.micro_f1, result.macro_f1, result.precision_at[1], result.calibration_error
            rows.append([name + ", --refine" * refine, *(f"{100 * share:.1f}" for share in shares)])
    return markdown(["corpus", "micro F1", "macro F1", "precision at 1", "calibration error"], rows)


def compact():
    model, test = howdah.train(howdah.read(suite("20ng", "train"))), howdah.read(suite("20ng", "test"))
    rows = []
    for small in [model, *map(model.compact, ["10MB", "2MB", "500KB"])]:
        result = small.evaluate(test)
        shares = (f"{100 * share:.1f}" for share in (result.accuracy, result.calibration_error))
        loss = small.summary()["estimated_loss"]
        expected = "" if small is model else "cannot tell" if loss is None else f"{100 * loss:.1f}"
        rows.append([f"{len(small.to_bytes()) / 1e6:.1f}", f"{small.features:,}", *shares, expected])
    return markdown(["20ng model, MB", "features", "accuracy", "calibration error", "loss that it expects"], rows)


def main():
    print(multi_label(), compact(), sep="\n\n", end="\n\n")
    print(messy.repeats(), messy.tuned_on_later_posts(), messy.streams(CORPORA), sep="\n\n", end="\n\n")
    if "--alone" not in sys.argv:
        print(messy.off_topic(), messy.near_copies(), letters.small(), letters.typos(), sep="\n\n", end="\n\n")
    rows = {name: figures(name) for name in CORPORA}
    columns = list(rows[CORPORA[0]])
    rows["**mean**"] = {
        column: fmean(row[column] for row in rows.values() if row[column] is not None) for column in columns
    }
    print(
        markdown(
            ["corpus", *columns],
            [[name, *("" if x is None else f"{100 * x:.1f}" for x in row.values())] for name, row in rows.items()],
        )
    )


if __name__ == "__main__":
    main()
