"""Howdah beside every peer on 20 Newsgroups: the table, and docs/pictures/comparison.svg."""

import json
import time

from benchmarks.corpora import CACHE, suite
from benchmarks.measure import HOWDAH, ROOT, markdown, peer, run

PEERS = {
    "scikit-learn, Complement Bayes": ["scikit_learn", 2],
    "scikit-learn, linear SVM": ["linear_svm"],
    "fastText": ["FastText"],
    "Vowpal Wabbit": ["VowpalWabbit"],
    "Spark MLlib, Complement Bayes": ["MLlib"],
}


def draw(results):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 2.8), layout="constrained")
    colours = ["#d95f02" if name.startswith("Howdah") else "#9aa5b1" for name in results]
    panels = [("Seconds to train", 0, "{:.1f}"), ("Peak memory, MB", 1, "{:,.0f}"), ("Test errors, %", 3, "{:.1f}")]
    for axes, (title, column, form) in zip(figure.subplots(1, 3, sharey=True), panels, strict=True):
        values = [100 * (1 - row[column]) if column == 3 else row[column] for row in results.values()]
        axes.bar_label(axes.barh(list(results), values, color=colours), fmt=form, padding=3)
        axes.set(xticks=[], xlim=(0, 1.25 * max(values)), ylim=(len(results) - 0.5, -0.5))
        axes.set_title(title, loc="left", fontsize=11)
        axes.tick_params(left=False)
        axes.spines[:].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "howdah"}):
        figure.savefig(ROOT / "docs/pictures/comparison.svg", metadata={"Date": None, "Creator": None})


def main():
    train, test, model, results = suite("20ng", "train"), suite("20ng", "test"), CACHE / "model.howdah", {}
    for name, options in [("Howdah", []), ("Howdah --refine", ["--refine"])]:
        seconds, megabytes, _ = run([*HOWDAH, "train", train, "-o", model, *options], repeats=3)
        accuracy = json.loads(run([*HOWDAH, "test", model, test, "--json"]).output)["accuracy"]
        results[name] = seconds, megabytes, model.stat().st_size / 1e6, accuracy
    for name, (function, *arguments) in PEERS.items():
        output = run(peer("compared", function, time.time(), train, test, *arguments)).output
        results[name] = tuple(map(float, output.splitlines()[-1].split()))
    rows = [[name, f"{a:.1f}", f"{b:,.0f}", f"{c:,.0f}", f"{100 * d:.1f}"] for name, (a, b, c, d) in results.items()]
    print(markdown(["", "seconds", "peak MB", "model MB", "accuracy"], rows))
    draw(results)


if __name__ == "__main__":
    main()
