"""Small model-written corpora, and helpers that many tests share."""

import json
import random
from pathlib import Path

from hypothesis import strategies as st

import howdah
from howdah.documents.corpus import Request
from howdah.documents.memory import as_corpus
from howdah.kernels.texts import Texts
from howdah.learning.count.counting import count
from howdah.learning.features import Features
from howdah.learning.holdout.left_out import LeftOut
from howdah.model.model import state_of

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


def topic_corpus(documents, shares=(1, 1, 1, 1), words=60, seed=0):
    """Each label has words of its own, so a few texts show only some of them. Half of a text is common words."""
    chance = random.Random(seed)
    labels = chance.choices([f"topic{number}" for number in range(len(shares))], shares, k=documents)

    def word(kind):
        return "".join(random.Random(f"{kind} {chance.randrange(words)}").choices("abcdefghijklmnopqrstuvwxyz", k=7))

    return [" ".join(word(kind) for kind in (label, "common") * 3) for label in labels], labels


def lopsided_corpus(documents, seed=0):
    """One text in twelve is `rare`. Each label takes two thirds of its words from its own half of them."""
    chance = random.Random(seed)
    labels = ["rare" if chance.random() < 1 / 12 else "common" for _ in range(documents)]

    def word(label):
        return f"w{chance.randrange(20) + 20 * ((label == 'rare') == (chance.random() < 2 / 3))}"

    return [" ".join(word(label) for _ in range(12)) for label in labels], labels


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


def sample_of(model, texts, labels):
    state = state_of(model)
    batches = as_corpus(texts, labels).batches(state.request(labelled=True, row_ids=False))
    return count(batches, state.given, state.features, 1).sample


def left_out_of(model, texts, labels):
    """The distinct texts, and each of them facing the model without it."""
    sample = sample_of(model, texts, labels)
    return sample.strings.to_pylist(), LeftOut(sample, state_of(model).table())


def templates(count, length, seed=0):
    """Texts of a few words from w0 to w299, as a log has them."""
    chance = random.Random(seed)
    return [" ".join(f"w{chance.randrange(300)}" for _ in range(length)) for _ in range(count)]


def log_lines(count, seed=0, template_seed=0):
    """Each is one of 100 templates with an id of its own. A template's label is drawn from three."""
    chance = random.Random(template_seed)
    kinds = [(text, chance.choice("abc")) for text in templates(100, 10, template_seed)]
    lines = random.Random(seed).choices(kinds, k=count)
    return [f"{text} id{seed}x{number}" for number, (text, _) in enumerate(lines)], [label for _, label in lines]


def tickets(part="train"):
    labels, texts = zip(*rows_of(TICKETS / f"{part}.jsonl"), strict=True)
    return list(texts), list(labels)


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
        (root / name).write_bytes(text.encode())
    return root


def file_bytes(model):
    return model.to_bytes()


def multi_label_corpus(documents, seed=0):
    """Each text is one or two random ones together, with the labels of both."""
    texts, labels = random_corpus(2 * documents, words=60, seed=seed)
    parts = [slice(2 * i, 2 * i + 1 + i % 2) for i in range(documents)]
    marked = [f"{text} {label}word{len(text) % 9}" for text, label in zip(texts, labels, strict=True)]
    return [" ".join(marked[part]) for part in parts], [labels[part] for part in parts]


def payments(count, seed=0):
    """Records whose label follows from the amount's sign and size, and not from the text."""
    chance = random.Random(seed)
    payees = [f"card payment to {name} online" for name in ("grocer", "garage", "chemist", "landlord", "bookshop")]
    amounts = [round(chance.choice([1, -1, -1]) * 10 ** chance.uniform(0, 3.7), 2) for _ in range(count)]
    labels = [("salary" if x >= 750 else "refund") if x > 0 else "small" if x > -35 else "large" for x in amounts]
    return [{"text": chance.choice(payees), "amount": amount} for amount in amounts], labels
