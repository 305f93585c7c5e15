"""Every command and method, in each format, on tiny, long and short documents with 2 to 10,000 labels."""

import gzip
import json
import sys
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

import howdah
from benchmarks.corpora import CACHE, read_jsonl, short_rows, suite
from benchmarks.measure import HOWDAH, ROOT, markdown, run, timed

FOLDER = CACHE / "width"
SHORT_ROWS = 500_000
# The first takes minutes, and the second is refused, since many labels have one text.
LEFT_OUT = {("short, 10,000", "train --refine"), ("short, 10,000", "tune")}


CORPORA = {
    "tiny": lambda: read_jsonl(ROOT / "examples/tickets/train.jsonl"),
    "long, 2": lambda: read_jsonl(suite("imdb", "train")),
    "long, 20": lambda: read_jsonl(suite("20ng", "train")),
    "short, 77": lambda: short_rows(SHORT_ROWS),
    "short, 10,000": lambda: short_rows(20_000, labels_for_one=130),
}


def files_of(name):
    folder = FOLDER / "".join(filter(str.isalnum, name))
    if not (folder / "data.parquet").exists():
        folder.mkdir(parents=True, exist_ok=True)
        texts, labels = CORPORA[name]()
        rows = list(zip(labels, texts, strict=True))
        (folder / "data.json").write_text(json.dumps([{"label": label, "text": text} for label, text in rows]))
        (folder / "data.txt").write_text("".join(f"__label__{y} {' '.join(text.split())}\n" for y, text in rows))
        for ending in ("jsonl", "csv"):
            howdah.convert(howdah.read(folder / "data.json"), folder / f"data.{ending}")
        (folder / "data.jsonl.gz").write_bytes(gzip.compress((folder / "data.jsonl").read_bytes(), 1))
        pq.write_table(pa.table({"label": labels, "text": texts}), folder / "data.parquet")
    return folder


def commands(folder):
    data, model, new, out = folder / "data.parquet", folder / "model", FOLDER / "new.howdah", FOLDER / "out"
    (one := folder / "one.jsonl").write_text(
        json.dumps({"text": "a new text", "label": pq.read_table(data)[0][0].as_py()})
    )
    for ending in ("parquet", "csv", "jsonl", "jsonl.gz", "json", "txt"):
        yield f"train from .{ending}", ["train", folder / f"data.{ending}", "-o", model if ending == "parquet" else new]
    yield "train --refine", ["train", data, "-o", new, "--refine"]
    for ending in ("parquet", "csv", "jsonl"):
        yield f"predict to .{ending}", ["predict", model, data, "-o", f"{out}.{ending}"]
    for flags in ([], ["--json"], ["--top", 3]):
        yield " ".join(["predict", *map(str, flags)]), ["predict", model, data, *flags]
    yield "predict --keep-columns", ["predict", model, data, "-o", f"{out}.parquet", "--keep-columns"]
    yield "test --json", ["test", model, data, "--json"]
    yield "audit", ["audit", data]
    yield "explain", ["explain", model, "--text", "my card is late"]
    yield "inspect", ["inspect", model]
    yield "update, one row", ["update", model, one, "-o", new]
    yield "forget, one row", ["forget", new, one, "-o", new]
    yield "merge", ["merge", model, model, "-o", new]
    yield "tune", ["tune", model, data, "-o", new]
    yield "compact", ["compact", model, "-o", new, "--size", "2MB"]
    yield "convert", ["convert", data, "-o", f"{out}.jsonl"]
    yield "split", ["split", data, "--train", f"{out}.parquet", "--test", f"{out}2.parquet"]


def methods(folder):
    table, model = pq.read_table(folder / "data.parquet"), howdah.load(folder / "model")
    texts, labels = table["text"].to_pylist(), table["label"].to_pylist()
    yield "`train`", partial(howdah.train, texts, labels)
    yield "`predict`", partial(model.predict, texts)
    yield "`predict_proba`", partial(model.predict_proba, texts[: 10**8 // len(model.labels)])
    yield "`predict_rows`", lambda: sum(1 for _ in model.predict_rows(texts))
    yield "`evaluate`", partial(model.evaluate, texts, labels)
    yield "`load` and `save`", lambda: howdah.load(folder / "model").save(FOLDER / "new.howdah")
    yield "`update`, one row", partial(model.update, ["a new text"], labels[:1])


def main(pattern=""):
    """An argument picks the rows whose names hold it, and a second one the corpora."""
    rows, names = {}, [name for name in CORPORA if sys.argv[2:3] in ([], [name])]
    for name in names:
        folder = files_of(name)
        for task, arguments in commands(folder):
            if (name, task) in LEFT_OUT:
                rows.setdefault(task, []).append(float("nan"))
            elif pattern in task or not (folder / "model").exists():
                rows.setdefault(task, []).append(run([*HOWDAH, *arguments], quiet=True).seconds)
        for task, call in methods(folder):
            if pattern in task:
                rows.setdefault(task, []).append(timed(call))
    print(
        markdown(
            ["seconds", *names], [[task, *(f"{x:.2f}".replace("nan", "") for x in row)] for task, row in rows.items()]
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:2])
