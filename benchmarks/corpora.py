"""The corpora that the benchmarks run on. They are made from the folder that HOWDAH_DATA names."""

import gzip
import json
import os
import re
import sys
from collections import Counter
from pathlib import Path

CACHE = Path(__file__).parent.parent / "build" / "benchmarks"
LONG_WORD = re.compile(r"\b[^\W\d_]{4,}\b")


def data_folder():
    if "HOWDAH_DATA" not in os.environ:
        sys.exit("Set HOWDAH_DATA to the folder of corpora; docs/benchmarks.md says what it holds.")
    return Path(os.environ["HOWDAH_DATA"])


def read_jsonl(path):
    """The texts and the labels."""
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    return [row["text"] for row in rows], [row.get("label", row.get("labels")) for row in rows]


def cached(name, make_rows):
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with open(draft := path.with_suffix(".tmp"), "w", encoding="utf-8") as file:
            for text, label in make_rows():
                print(json.dumps({"label": label, "text": text}, ensure_ascii=False), file=file)
        draft.rename(path)
    return path


def suite(name, part):
    """A corpus of the accuracy suite, as plain JSON Lines."""
    source = data_folder() / "suite" / f"{name}.{part}.jsonl.gz"
    return cached(f"{name}.{part}.jsonl", lambda: zip(*read_jsonl(source), strict=True))


def newsgroups_times(copies):
    """20 Newsgroups many times over. Words found in one document get a suffix per copy, so the vocabulary grows."""

    def rows():
        texts, labels = read_jsonl(suite("20ng", "train"))
        spread = Counter(word for text in texts for word in set(LONG_WORD.findall(text.lower())))
        marked = [LONG_WORD.sub(lambda w: w[0] + "\0" * (spread[w[0].lower()] == 1), text) for text in texts]
        for copy in range(copies):
            suffix = "".join(chr(ord("a") + int(digit)) for digit in str(copy))
            yield from zip((text.replace("\0", suffix) for text in marked), labels, strict=True)

    return cached(f"x{copies}.jsonl", rows)
