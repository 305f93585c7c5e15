"""The corpora that the benchmarks run on. They are made from the folder that HOWDAH_DATA names."""

import gzip
import json
import os
import random
import re
import shutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path

CACHE = Path(__file__).parent.parent / "build" / "benchmarks"
POOLS = ("banking77", "20ng", "r8", "trec", "imdb", "sms", "thucnews-titles")
LONG_WORD = re.compile(r"\b[^\W\d_]{4,}\b")


def data_folder():
    if "HOWDAH_DATA" not in os.environ:
        sys.exit("Set HOWDAH_DATA to the folder of corpora; docs/reference/benchmarks.md says what it holds.")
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


def pool_of(name, seed):
    """The texts and labels of up to 5,000 training rows, and of 1,000 test rows. banking77 keeps 20 of its intents."""
    paths = (data_folder() / f"suite/{name}.{part}.jsonl.gz" for part in ("train", "test"))
    parts, chance = [list(zip(*read_jsonl(path), strict=True)) for path in paths], random.Random(seed)
    labels = sorted({label for _, label in parts[0]})
    labels = set(chance.sample(labels, min(len(labels), 20)))
    parts = [[(text[:2_000], label) for text, label in rows if label in labels] for rows in parts]
    parts = [chance.sample(rows, min(len(rows), size)) for rows, size in zip(parts, (5_000, 1_000), strict=True)]
    return [list(map(list, zip(*rows, strict=True))) for rows in parts]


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


def short_rows(count, labels_for_one=1):
    """Bank requests, each with a word of another one, so that few are copies."""
    chance, rows = random.Random(0), list(zip(*read_jsonl(suite("banking77", "train")), strict=True))
    texts, labels = zip(*chance.choices(rows, k=count), strict=True)
    longer = [f"{text} {chance.choice(chance.choice(texts).split())}" for text in texts]
    return longer, [f"{label}{chance.randrange(labels_for_one)}" if labels_for_one > 1 else label for label in labels]


def reviews(megabytes, ending=""):
    """The imdb test set many times over. An ending, .gz or .zst, compresses it."""
    source = suite("imdb", "test")
    copies = round(megabytes * 1e6 / source.stat().st_size)
    path = cached(f"reviews{megabytes}.jsonl", lambda: list(zip(*read_jsonl(source), strict=True)) * copies)
    if not (packed := Path(f"{path}{ending}")).exists():
        pack = partial(gzip.compress, compresslevel=6) if ending == ".gz" else partial(packed_by_arrow, "zstd")
        packed.write_bytes(pack(path.read_bytes()))
    return packed


def packed_by_arrow(codec, content):
    import pyarrow as pa

    return pa.Codec(codec, 3).compress(content, asbytes=True)


def small_files(count):
    """Posts of 20 Newsgroups, in a folder for each label."""
    if not (folder := CACHE / f"files{count}").exists():
        posts = random.Random(0).sample(list(zip(*read_jsonl(suite("20ng", "train")), strict=True)), count)
        for number, (text, label) in enumerate(posts):
            (folder / label).mkdir(parents=True, exist_ok=True)
            (folder / label / f"{number}.txt").write_text(text, encoding="utf-8")
    return folder


def mail():
    """With train/ and test/, which each have ham/ and spam/."""
    if not (CACHE / "mail").exists():
        shutil.unpack_archive(data_folder() / "mail.tar.xz", CACHE, filter="data")
    return CACHE / "mail"
