"""A team's sheet: how long --fill takes, and how true the estimates stay over three weeks of corrections."""

import csv
import random
from statistics import fmean

import xlsxwriter

import howdah
from benchmarks.corpora import CACHE, read_jsonl, short_rows, suite
from benchmarks.measure import HOWDAH, markdown, run

CORPORA = ("banking77", "20ng", "r8", "trec", "mr", "imdb", "thucnews-titles")
ROWS_A_WEEK, HELD_BACK, SEEDS = 400, 1_500, 3
# Each says whether a row with this probability is looked at, and whether a right answer is then confirmed.
TEAMS = {
    "corrects all mistakes": (lambda chance, probability: True, False),
    "corrects 40% of them": (lambda chance, probability: chance.random() < 0.4, False),
    "corrects 10%": (lambda chance, probability: chance.random() < 0.1, False),
    "corrects those under 0.6": (lambda chance, probability: probability < 0.6, False),
    "confirms or corrects 40% of the rows": (lambda chance, probability: chance.random() < 0.4, True),
}


def workbook(rows):
    if not (path := CACHE / f"sheet{rows}.xlsx").exists():
        with xlsxwriter.Workbook(path) as book:
            sheet, date = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
            sheet.write_row(0, 0, ["text", "label", "id", "amount", "day"])
            for row, (text, label) in enumerate(zip(*short_rows(rows), strict=True), 1):
                sheet.write_row(row, 0, [text, label if row <= 5_000 else None, row, 0.37 * row])
                sheet.write_number(row, 4, 45_000 + row % 900, date)
    return path


def filling():
    model = CACHE / "weekly.howdah"
    for rows in (200_000, 1_000_000):
        run([*HOWDAH, "train", workbook(rows), "-o", model])
        predict = [*HOWDAH, "predict", model, workbook(rows)]
        runs = [run(line, 3, quiet=True) for line in (predict, [*predict, "--fill", "-o", CACHE / "filled.xlsx"])]
        yield [f"{rows:,}", *(f"{own.seconds:.1f} s, {own.megabytes:.0f} MB" for own in runs)]


def three_weeks(rows, team, seed, folder=CACHE):
    """Each week's estimate and accuracy. `rows` are texts with their labels."""
    (looks, confirms), chance = team, random.Random(seed)
    rows = [(text[:1_500].strip(" \n\t'=+-@"), label) for text, label in rows]
    rows = chance.sample(sorted(dict(rows).items()), HELD_BACK + 4 * ROWS_A_WEEK)
    held_back, truths, path = list(map(list, zip(*rows[:HELD_BACK], strict=True))), dict(rows), folder / "weekly.csv"

    def saved(sheet):
        with open(path, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(sheet)
        return howdah.read(path)

    first, *weeks = (rows[start : start + ROWS_A_WEEK] for start in range(HELD_BACK, len(rows), ROWS_A_WEEK))
    model = howdah.train(saved(sheet := [("text", "label"), *first]))
    for week in weeks:
        sheet += [[text] + [""] * (len(sheet[0]) - 1) for text, _ in week]
        model.predict_to(saved(sheet), folder / "filled.csv", fill=True)
        with open(folder / "filled.csv", encoding="utf-8-sig", newline="") as file:
            sheet = list(csv.reader(file))
        for row in sheet[1:]:
            text, label, probability, answer = row
            if answer and label == answer and looks(chance, float(probability)):
                row[1], row[3] = truths[text], "" if confirms and label == truths[text] else answer
        model = model.update(saved(sheet))
        yield model.estimated_accuracy, model.evaluate(*held_back).accuracy


def estimates():
    corpora = [list(zip(*read_jsonl(suite(name, "train")), strict=True)) for name in CORPORA]
    for name, team in TEAMS.items():
        runs = [list(three_weeks(rows, team, seed)) for rows in corpora for seed in range(SEEDS)]
        gaps = [100 * (estimate - accuracy) for weeks in runs for estimate, accuracy in weeks]
        within = f"{sum(abs(gap) <= 5 for gap in gaps)} of {len(gaps)}"
        last = 100 * fmean(weeks[-1][1] for weeks in runs)
        yield [name, f"{last:.1f}", f"{fmean(map(abs, gaps)):.1f}", within, f"{min(gaps):+.1f} to {max(gaps):+.1f}"]


def main():
    print(markdown(["rows", "`predict`", "`predict --fill`"], list(filling())))
    print(
        markdown(
            ["each week, the team", "accuracy in week 3", "estimate off by", "within 5 points", "range"],
            list(estimates()),
        )
    )


if __name__ == "__main__":
    main()
