"""Test accuracy on the nine corpora of the suite, beside the peers. `--alone` leaves the peers out."""

import sys
from statistics import fmean

import howdah
from benchmarks import peers
from benchmarks.corpora import read_jsonl, suite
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
    for title, fit in {} if "--alone" in sys.argv else PEERS.items():
        row[title] = fmean(answer == label for answer, label in zip(fit(train).predict(texts), labels, strict=True))
    return row


def main():
    rows = {name: figures(name) for name in CORPORA}
    columns = list(rows[CORPORA[0]])
    rows["**mean**"] = {column: fmean(row[column] for row in rows.values()) for column in columns}
    print(
        markdown(
            ["corpus", *columns], [[name, *(f"{100 * x:.1f}" for x in row.values())] for name, row in rows.items()]
        )
    )


if __name__ == "__main__":
    main()
