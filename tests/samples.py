"""Small model-written corpora, and helpers that many tests share."""

import json
import random
from pathlib import Path

from hypothesis import strategies as st

import howdah
from howdah.documents.corpus import Request
from howdah.kernels.tokenize import Texts
from howdah.learning.features import Features

ROOT = Path(__file__).parent.parent
GOLDEN = ROOT / "tests/data/golden"
GOLDEN_RUNS = sorted(path.parent.name for path in GOLDEN.glob("*/params.txt"))
TICKETS = ROOT / "examples/tickets"

TEXTS = [
    "refund invoice charge",
    "invoice overdue charge",
    "refund card",
    "password reset locked",
    "password expired",
    "parcel late courier",
]
LABELS = ["billing", "billing", "billing", "login", "login", "shipping"]

WEIGHTINGS = ["log-tfidf", "classic", "mahout", "twcnb", "counts"]
FORMULAS = [(w, a) for w in WEIGHTINGS for a in ("bayes", "cbayes") if (w, a) != ("twcnb", "bayes")]
EVERY_CHOICE = FORMULAS + [(weighting, "auto") for weighting in WEIGHTINGS]

texts = st.lists(st.sampled_from(["a", "b", "c", "d", "e", "f", "gé", "水"]), min_size=1, max_size=8).map(" ".join)
corpora = st.lists(st.tuples(texts, st.sampled_from("xyz")), max_size=12).map(
    lambda rows: tuple(map(list, zip(*rows, ("a b", "x"), ("c d d", "y"), strict=True)))
)


def random_corpus(documents, labels=5, words=2000, length=30, seed=0):
    """Words with a long tail, of which each label favours its own."""
    chance = random.Random(seed)
    names = [chance.randrange(labels) for _ in range(documents)]

    def word(label):
        rank = int(words ** chance.random())
        return f"w{rank + label if chance.random() < 0.3 else rank}"

    bodies = [" ".join(word(label) for _ in range(chance.randint(1, length))) for label in names]
    return bodies, [f"label{label}" for label in names]


def golden_settings(run):
    given = dict(part.split("=") for part in (GOLDEN / run / "params.txt").read_text().split()[:3])
    pruning = {"min_df": 2, "min_count": 3} if "mf2" in run else {}
    return {"algorithm": given["type"], "ngrams": int(given["gramSize"]), "alpha": float(given["alpha"]), **pruning}


def read_tsv(path):
    header, *lines = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [dict(zip(header, line, strict=True)) for line in lines]


def write_jsonl(path, texts, labels):
    lines = (json.dumps({"label": label, "text": text}) + "\n" for text, label in zip(texts, labels, strict=True))
    path.write_text("".join(lines))
    return path


def words(text, tokenizer="unicode"):
    return Features(tokenizer, 1).bag().words(Texts.from_strings([text]))[0]


def rows_of(*paths, multi_label=False, **options):
    """The (label, text) pairs in some files."""
    batches = howdah.read(*paths, **options).batches(Request(multi_label=multi_label))
    return [row for b in batches for row in zip(b.labels.to_pylist(), b.texts.to_pylist(), strict=True)]


def texts_of(*paths, **options):
    """The texts that a model would be asked about."""
    return [text for b in howdah.read(*paths, **options).batches(Request(False)) for text in b.texts.to_pylist()]


def plant(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def file_bytes(model):
    return model.to_bytes()


def multi_label_corpus(documents, seed=0):
    """Each text is one or two random ones together, with the labels of both."""
    texts, labels = random_corpus(2 * documents, words=60, seed=seed)
    parts = [slice(2 * i, 2 * i + 1 + i % 2) for i in range(documents)]
    marked = [f"{text} {label}word{len(text) % 9}" for text, label in zip(texts, labels, strict=True)]
    return [" ".join(marked[part]) for part in parts], [labels[part] for part in parts]
