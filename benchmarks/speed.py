"""Times training as a whole process, beside scikit-learn."""

from benchmarks.corpora import CACHE, newsgroups_times, suite
from benchmarks.measure import HOWDAH, markdown, peer, run

FIXED = ["--algorithm", "cbayes", "--alpha", "1", "--ngrams", "1"]


def main():
    rows = []
    for name, path in [("20 Newsgroups", suite("20ng", "train")), ("x10", newsgroups_times(10))]:
        for ngrams, options in [(1, FIXED), (2, [])]:
            ours = run([*HOWDAH, "train", path, "-o", CACHE / "model.howdah", *options], repeats=5)
            theirs = run(peer("scikit_learn", path, ngrams))
            figures = [f"{one.seconds:.2f} s, {one.megabytes:,.0f} MB" for one in (ours, theirs)]
            rows.append([name, ngrams, *figures, f"{theirs.seconds / ours.seconds:.1f}"])
    print(markdown(["corpus", "n-grams", "Howdah", "scikit-learn", "times faster"], rows))


if __name__ == "__main__":
    main()
