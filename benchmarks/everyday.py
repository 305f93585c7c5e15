"""The jobs that people run most: small corpora, mail, and what audit, --refine and --share cost beside plain runs."""

import shutil
import sys

from benchmarks.corpora import CACHE, cached, mail, newsgroups_times, read_jsonl, short_rows, small_files, suite
from benchmarks.measure import HOWDAH, markdown, peer, run, run_in_turn

MODEL, OUT = CACHE / "everyday.howdah", CACHE / "everyday.jsonl"
# Each gets a list of files on standard input, and so is one process.
BOGOFILTER_TRAINS = """rm -rf "$1" && mkdir "$1" &&
find "$0/ham" -type f | bogofilter -d "$1" -n -b && find "$0/spam" -type f | bogofilter -d "$1" -s -b"""
BOGOFILTER_PREDICTS = """find "$0" -type f | bogofilter -d "$1" -T -b; test $? -le 2"""  # the status is an answer


def train(source, *flags):
    return [*HOWDAH, "train", source, "-o", MODEL, *flags]


def small_corpora():
    for name in ("banking77", "mr", "trec"):
        path = suite(name, "train")
        ours, theirs = run_in_turn([train(path), peer("scikit_learn", path, 1)], 5)
        yield [name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"]


def beside_bogofilter():
    words = CACHE / "bogofilter"
    tasks = {
        "train": (train(mail() / "train"), ["sh", "-c", BOGOFILTER_TRAINS, mail() / "train", words]),
        "predict": (
            [*HOWDAH, "predict", MODEL, mail() / "test"],
            ["sh", "-c", BOGOFILTER_PREDICTS, mail() / "test", words],
        ),
    }
    for name, commands in tasks.items():
        ours, theirs = run_in_turn(commands, 5)
        yield [name, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"]


def dearer_jobs():
    short = cached("short.jsonl", lambda: zip(*short_rows(500_000), strict=True))
    sources = {"x10": newsgroups_times(10), "500,000 short rows": short, "5,000 small files": small_files(5_000)}
    pairs = {f"`audit` and `train`, {name}": ([*HOWDAH, "audit", x], train(x)) for name, x in sources.items()}
    pairs["`--refine` and `train`, 20ng"] = train(suite("20ng", "train"), "--refine"), train(suite("20ng", "train"))
    for name, commands in pairs.items():
        yield name, *run_in_turn(commands, 3)
    wide = cached("wide.jsonl", lambda: zip(*short_rows(20_000, labels_for_one=130), strict=True))
    run(train(wide))
    share = [*HOWDAH, "filter", MODEL, wide, "--keep", read_jsonl(wide)[1][0], "--share", 0.1, "-o", OUT]
    yield "`filter --share` and `predict`, 10,000 labels", *run_in_turn([share, [*HOWDAH, "predict", MODEL, wide]], 3)


def main():
    if not shutil.which("bogofilter"):
        sys.exit("This benchmark needs bogofilter on the PATH.")
    print(markdown(["train", "Howdah, s", "scikit-learn, s", "times faster"], list(small_corpora())))
    print(markdown(["mail", "Howdah, s", "bogofilter, s", "times as long"], list(beside_bogofilter())))
    rows = [[name, f"{dear:.2f}", f"{plain:.2f}", f"{dear / plain:.1f}"] for name, dear, plain in dearer_jobs()]
    print(markdown(["", "the first, s", "the second, s", "times as long"], rows))


if __name__ == "__main__":
    main()
