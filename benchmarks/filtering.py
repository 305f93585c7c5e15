"""`filter` beside the usual Python loop around fastText, as whole processes."""

import sys

import howdah
from benchmarks import peers
from benchmarks.corpora import CACHE, cached, read_jsonl, suite
from benchmarks.measure import HOWDAH, markdown, run

LOOP = """
import fasttext, json, sys
model = fasttext.load_model(sys.argv[1])
with open(sys.argv[2]) as lines, open(sys.argv[3], "w") as kept:
    for line in lines:
        labels, _ = model.predict([json.loads(line)["text"].lower().replace("\\n", " ")])
        if labels[0][0] == "__label__pos":
            kept.write(line)
"""


def reviews(megabytes):
    rows = list(zip(*read_jsonl(suite("imdb", "test")), strict=True))
    copies = round(megabytes * 1e6 / suite("imdb", "test").stat().st_size)
    return cached(f"reviews{megabytes}.jsonl", lambda: (row for _ in range(copies) for row in rows))


def main():
    ours, theirs, out = CACHE / "imdb.howdah", CACHE / "imdb.bin", CACHE / "kept.jsonl"
    howdah.train(howdah.read(suite("imdb", "train"))).save(ours)
    peers.FastText(suite("imdb", "train"), epochs=1).model.save_model(str(theirs))
    runs = {"Python and fastText": (150, run([sys.executable, "-c", LOOP, theirs, reviews(150), out]))}
    for name, size, threads in [("one thread", 150, 1), ("two threads", 150, 2), ("ten times the input", 1500, 2)]:
        command = [*HOWDAH, "filter", ours, reviews(size), "--keep", "pos", "-o", out, "--threads", threads]
        runs[name] = size, run(command, 3 if size == 150 else 1)
    rows = [
        [name, f"{reviews(size).stat().st_size / 1e6:,.0f}", f"{own.seconds:.1f}", f"{own.megabytes:.0f}"]
        for name, (size, own) in runs.items()
    ]
    print(markdown(["", "MB", "seconds", "peak MB"], rows))
    out.unlink()


if __name__ == "__main__":
    main()
