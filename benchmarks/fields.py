"""Learning from other columns: three tasks beside joined columns and a linear SVM, and mail beside bogofilter."""

import csv
import random
import re
import subprocess
from statistics import fmean

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import howdah
from benchmarks.corpora import CACHE, data_folder, mail, read_jsonl
from benchmarks.everyday import BOGOFILTER_TRAINS
from benchmarks.measure import markdown, timed_in_turn

SEEDS = range(1, 11)
USELESS = ("ticket", "colour", "weight", "day", "remark")
HAMS_TAKEN = 5


def reviews():
    with open(data_folder() / "as-saved/clothing-reviews.csv", encoding="utf-8", newline="") as file:
        return [row | {"text": row["ReviewText"]} for row in csv.DictReader(file) if row["ClassName"]]


def posts():
    def split(post, label):
        head, _, body = post.partition("\n\n")
        headers = dict(re.findall(r"(?m)^(Subject|From|Organization): *(.*)", head))
        return {"text": body, "label": label, "Subject": "", "From": "", "Organization": ""} | headers

    rows = list(zip(*read_jsonl(data_folder() / "suite/20ng.train.jsonl.gz"), strict=True))
    return [split(*row) for row in random.Random(0).sample(rows, 5_000)]


# Each has its rows, the column of its labels, and its fields.
TASKS = {
    "is a review's item recommended": (reviews, "Recommended IND", ["Title", "Rating", "DepartmentName"]),
    "the class of a review's item": (reviews, "ClassName", ["Title", "DivisionName", "DepartmentName"]),
    "the newsgroup of a post": (posts, "label", ["Subject", "From", "Organization"]),
}


def parts(task, seed):
    """Three fifths of the rows to learn from, and the rest, each with its labels. All have five useless columns too."""
    make_rows, label, _ = TASKS[task]
    chance, words = random.Random(seed), [f"word{number}" for number in range(300)]
    rows = chance.sample(rows := make_rows(), len(rows))
    for number, row in zip(chance.sample(range(10**6, 10**7), len(rows)), rows, strict=True):
        day = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        cells = f"T-{number}", chance.choice(words[:8]), f"{chance.lognormvariate(3, 1):.2f}", day
        row.update(zip(USELESS, (*cells, " ".join(chance.choices(words, k=4))), strict=True))
    cut = 3 * len(rows) // 5
    return [(some, [row[label] for row in some]) for some in (rows[:cut], rows[cut:])]


def with_fields(train, test, fields):
    return howdah.train(*train, fields=fields, text_column="text").evaluate(*test).accuracy


def joined(train, test, columns):
    (rows, labels), (test_rows, test_labels) = train, test
    texts, test_texts = ([" ".join(row[name] for name in columns) for row in some] for some in (rows, test_rows))
    return howdah.train(texts, labels).evaluate(test_texts, test_labels).accuracy


def linear_svm(train, test, columns):
    words = {"sublinear_tf": True, "ngram_range": (1, 2), "token_pattern": r"\w+"}
    by_column = make_column_transformer(*((TfidfVectorizer(**words), place) for place in range(len(columns))))
    table, test_table = (
        np.array([[row[name] for name in columns] for row in rows], object) for rows, _ in (train, test)
    )
    return make_pipeline(by_column, LinearSVC()).fit(table, train[1]).score(test_table, test[1])


def accuracies(task, seed):
    (train, test), fields = parts(task, seed), TASKS[task][2]
    yield from (joined(train, test, ["text"]), joined(train, test, ["text", *fields]))
    yield linear_svm(train, test, ["text", *fields])
    yield from (with_fields(train, test, fields), with_fields(train, test, [*fields, *USELESS]))


def spam_found(probabilities, is_spam):
    """The accuracy at 0.5, and the spams above the threshold that takes five hams."""
    threshold = np.sort(probabilities[~is_spam])[-HAMS_TAKEN - 1]
    return f"{100 * np.mean((probabilities > 0.5) == is_spam):.2f}", int((probabilities[is_spam] > threshold).sum())


def mail_filters():
    test = sorted(path for path in (mail() / "test").rglob("*") if path.is_file())
    is_spam = np.array([path.parent.name == "spam" for path in test])
    model = howdah.train(howdah.read(mail() / "train"))
    yield "Howdah", *spam_found(model.predict_proba(howdah.read(test))[:, 1], is_spam)
    subprocess.run(["sh", "-c", BOGOFILTER_TRAINS, mail() / "train", CACHE / "bogofilter"], check=True)
    command, names = ["bogofilter", "-d", CACHE / "bogofilter", "-TT", "-b"], "".join(f"{path}\n" for path in test)
    lines = subprocess.run(command, input=names, capture_output=True, text=True).stdout.splitlines()
    chances = dict(line.split()[:: len(line.split()) - 1] for line in reversed(lines))
    yield "bogofilter", *spam_found(np.array([float(chances[str(path)]) for path in test]), is_spam)


def speed():
    (train, test), fields = parts("the newsgroup of a post", 1), TASKS["the newsgroup of a post"][2]
    jobs = [lambda: with_fields(train, test, fields), lambda: joined(train, test, ["text"])]
    return timed_in_turn([*jobs, lambda: linear_svm(train, test, ["text", *fields])], 3)


def main():
    means = {
        task: [100 * fmean(x) for x in zip(*(accuracies(task, seed) for seed in SEEDS), strict=True)] for task in TASKS
    }
    means["mean"] = list(map(fmean, zip(*means.values(), strict=True)))
    headings = ["accuracy", "text alone", "columns joined", "linear SVM", "`--field`", "and five useless fields"]
    print(markdown(headings, [[task, *(f"{value:.1f}" for value in own)] for task, own in means.items()]))
    print(
        markdown(
            ["posts, train and test", "`--field`", "text alone", "linear SVM"],
            [["seconds", *(f"{x:.2f}" for x in speed())]],
        )
    )
    print(markdown(["mail", "accuracy", "of 950 spams, found while 5 hams are taken"], list(mail_filters())))


if __name__ == "__main__":
    main()
