"""The working tree beside any commit, taking turns: `python -m benchmarks.against COMMIT [WORD]`.

WORD picks the jobs whose names hold it. Each side trains its own models, since the formats may differ.
"""

import subprocess
import sys
import tempfile
from statistics import median

from benchmarks.corpora import CACHE, mail, newsgroups_times, reviews, suite
from benchmarks.measure import FIXED_FLAGS, HOWDAH, ROOT, markdown, run

ROUNDS = 11
# Each prints the seconds of its best round. They keep to what the first release had.
IN_PROCESS = """
import howdah, json, sys, timeit
train, test = ([json.loads(line) for line in open(path, encoding="utf-8")] for path in sys.argv[2:])
texts, labels, queries = [x["text"] for x in train], [x["label"] for x in train], [x["text"] for x in test]
if sys.argv[1] == "train":
    step = len(texts) // 200
    call, number = lambda: howdah.train(texts[::step][:200], labels[::step][:200]), 1
elif sys.argv[1] == "predict":
    model = howdah.train(texts, labels)
    call, number = lambda: model.predict(queries, threads=1), 1
else:
    model = howdah.train(texts, labels)
    call, number = lambda: model.predict(queries[:1]), 2000
print(min(timeit.repeat(call, number=number, repeat=7)) / number)
"""


def installed(commit):
    """The folder of that commit's package, with its kernels built."""
    name = subprocess.check_output(["git", "rev-parse", f"{commit}^{{commit}}"], cwd=ROOT, text=True).strip()
    folder = CACHE / "commits" / name
    if not folder.exists():
        with tempfile.TemporaryDirectory() as source:
            archive = subprocess.check_output(["git", "archive", name], cwd=ROOT)
            subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder, source]
            subprocess.run(install, check=True)
    return folder


def jobs(folder):
    """Each job's name and command. A model that later ones need is trained on the way."""
    news, out = suite("20ng", "train"), folder / "out"

    def model(name, source):
        if not (path := folder / f"{name}.howdah").exists():
            yield None, [*HOWDAH, "train", source, "-o", path]
        return path

    for name in ("banking77", "mr", "20ng"):
        yield f"train {name}", [*HOWDAH, "train", suite(name, "train"), "-o", out]
    yield "train x10", [*HOWDAH, "train", newsgroups_times(10), "-o", out]
    yield "train x10, unigrams", [*HOWDAH, "train", newsgroups_times(10), "-o", out, *FIXED_FLAGS]
    yield "train mail", [*HOWDAH, "train", mail() / "train", "-o", out]
    yield "train 20ng --refine", [*HOWDAH, "train", news, "-o", out, "--refine"]
    yield "audit 20ng", [*HOWDAH, "audit", news]
    path = yield from model("20ng", news)
    yield "predict 20ng", [*HOWDAH, "predict", path, suite("20ng", "test"), "-o", f"{out}.csv"]
    yield "test 20ng", [*HOWDAH, "test", path, suite("20ng", "test"), "--json"]
    path = yield from model("imdb", suite("imdb", "train"))
    for ending in ("", ".gz"):
        source, kept = reviews(150, ending), f"{out}.jsonl{ending}"
        yield f"filter .jsonl{ending}", [*HOWDAH, "filter", path, source, "--keep", "pos", "-o", kept]
    in_process = [("train 200 rows", "train", "banking77"), ("predict one text", "one", "banking77")]
    in_process += [(f"predict {name}, one thread", "predict", name) for name in ("20ng", "banking77")]
    for name, task, corpus in in_process:
        files = suite(corpus, "train"), suite(corpus, "test")
        yield f"{name}, in Python", [sys.executable, "-c", IN_PROCESS, task, *files]


def seconds(command, package):
    is_in_process = IN_PROCESS in command
    done = run(command, quiet=not is_in_process, package=package)
    return float(done.output) if is_in_process else done.seconds


def main(commit, word=""):
    packages, rows = [installed(commit), ROOT / "src"], []
    with tempfile.TemporaryDirectory(dir=CACHE) as theirs, tempfile.TemporaryDirectory(dir=CACHE) as ours:
        for (name, old), (_, new) in zip(jobs(CACHE / theirs), jobs(CACHE / ours), strict=True):
            if name is None or word in name:
                rounds = [list(map(seconds, (old, new), packages)) for _ in range(ROUNDS if name else 1)]
                medians = (f"{1000 * median(times):.4g}" for times in zip(*rounds, strict=True))
                gain = median(before / after for before, after in rounds)  # a slow spell falls on both of a pair
                rows += [[name, *medians, f"{gain:.2f}"]] * bool(name)
    print(markdown(["milliseconds", commit, "working tree", "times faster"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
