"""`filter` beside the usual Python loop around fastText, as whole processes."""

import sys
from pathlib import Path

import howdah
from benchmarks import peers
from benchmarks.corpora import CACHE, reviews, suite
from benchmarks.measure import HOWDAH, markdown, run, run_in_turn

ENDINGS = ("", ".gz", ".zst")
LOOP = """
import fasttext, json, sys
model = fasttext.load_model(sys.argv[1])
with open(sys.argv[2]) as lines, open(sys.argv[3], "w") as kept:
    for line in lines:
        labels, _ = model.predict([json.loads(line)["text"].lower().replace("\\n", " ")])
        if labels[0][0] == "__label__pos":
            kept.write(line)
"""


def command(model, size, ending, threads):
    out = f"{CACHE}/kept.jsonl{ending}"
    return [*HOWDAH, "filter", model, reviews(size, ending), "--keep", "pos", "-o", out, "--threads", threads]


def main():
    ours, theirs, out = CACHE / "imdb.howdah", CACHE / "imdb.bin", CACHE / "kept.jsonl"
    howdah.train(howdah.read(suite("imdb", "train"))).save(ours)
    peers.FastText(suite("imdb", "train"), epochs=1).model.save_model(str(theirs))
    commands = [command(ours, 150, ending, threads) for ending in ENDINGS for threads in (1, 2)]
    loop, *seconds = run_in_turn([[sys.executable, "-c", LOOP, theirs, reviews(150), out], *commands], 5)
    rows = [["Python and fastText", f"{loop:.2f}", "", "1", ""]]
    for ending, one, two in zip(ENDINGS, seconds[::2], seconds[1::2], strict=True):
        size = Path(f"{out}{ending}").stat().st_size / 1e6
        rows.append([f"Howdah, .jsonl{ending}", f"{one:.2f}", f"{two:.2f}", f"{loop / one:.1f}", f"{size:.1f}"])
    print(markdown(["", "seconds on one thread", "on two", "times faster on one", "MB written"], rows))
    runs = {size: run(command(ours, size, "", 2)) for size in (150, 1500)}
    rows = [
        [f"{reviews(x).stat().st_size / 1e6:,.0f}", f"{own.seconds:.1f}", f"{own.megabytes:.0f}"]
        for x, own in runs.items()
    ]
    print(markdown(["MB read", "seconds", "peak MB"], rows))
    out.unlink()


if __name__ == "__main__":
    main()
