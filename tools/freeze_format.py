"""Saves a small model of each kind with its predictions, once for each new format version.

Run it as `python -m tools.freeze_format`. What it has saved is never saved again: later releases must open it.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import howdah
from howdah.documents.remembered import ColumnNames, Remembered
from howdah.mahout import import_model
from howdah.model.model import Model, state_of
from howdah.storage.schema import FORMAT_VERSION
from tests.operations.test_refine import echoing_corpus
from tests.samples import (
    GOLDEN,
    LABELS,
    ROOT,
    TEXTS,
    WEIGHTINGS,
    multi_label_corpus,
    payments,
    plant,
    random_corpus,
    topic_corpus,
)

SCRIPTS = ["Café Straße ＲＥＦＵＮＤ", "股票上涨 ฉันชอบ 😡 🇫🇷", "किताब 한국어 " + "long" * 12]
QUERIES = [*SCRIPTS, "refund password zzz", "w1 w2 w3 label1word2", "key1 echo2x0", "late goal wins", ""]

ENCODER = "tests/data/encoder"
FIELDS = ["amount", "tier", "day", "subject:text", "tags:list"]


def of_mail():
    with tempfile.TemporaryDirectory() as folder:
        for number, (text, label) in enumerate(zip(TEXTS * 5, LABELS * 5, strict=True)):
            headers = f"From: user{number}@{label}.example\nSubject: {text}"
            plant(Path(folder), {f"{label}/{number}.eml": f"{headers}\n\n{number} https://{label}.example/"})
        return howdah.train(howdah.read(folder))


records, teams = payments(150)
for number, (record, team) in enumerate(zip(records, teams, strict=True)):
    record |= {
        "tier": team[: number % 3],
        "day": f"2026-03-{len(team) + number % 2:02}",
        "subject": f"about {team[number % 4]} now",
        "tags": f"x;{team[-1]}",
    }
pool, topics = topic_corpus(120, words=12)
plain = [*TEXTS, *SCRIPTS], [*LABELS, "billing", "login", "shipping"]
models = {
    **{weighting: howdah.train(*plain, weighting=weighting, ngrams=3, letters="off") for weighting in WEIGHTINGS},
    "tuned": howdah.train(*random_corpus(100, words=12)),
    "pruned": howdah.train(*plain, min_df=2, algorithm="cbayes", tokenizer="whitespace"),
    "refined": howdah.train(*echoing_corpus(200), refine=True, ngrams=1),
    "multi-label": howdah.train(*multi_label_corpus(60), multi_label=True, ngrams=1),
    "compact": howdah.train(*plain).compact("1MB"),
    "columns": Model(
        replace(state_of(howdah.train(*plain)), remembered=Remembered(ColumnNames(("subject", "body"), ("team",))))
    ),
    "letters": howdah.train(*plain, letters="on", balance=True),
    "analyzer": import_model(GOLDEN / "cbayes_ng1/model", "cbayes", analyzer="StandardAnalyzer"),
    "imported": import_model(GOLDEN / "cbayes_ng1/model", "cbayes"),
}
models |= {
    "fields": howdah.train(records, teams, fields=FIELDS),
    "fields-multi-label": howdah.train(
        records, [[x, "any"][: 1 + i % 2] for i, x in enumerate(teams)], fields=FIELDS, multi_label=True
    ),
    "mail": of_mail(),
    "vectors": howdah.train(pool[:24], topics[:24], unlabelled=pool),
    "encoder": howdah.train(*plain, encoder=ENCODER),
}
models |= {f"compact-{name}": models[name].compact("100KB") for name in ("imported", "fields", "vectors", "encoder")}
assert models["refined"].settings.refine

folder = ROOT / f"tests/data/format-{FORMAT_VERSION}"
folder.mkdir()
for name, model in models.items():
    model.save(folder / f"{name}.howdah")
    queries = QUERIES + records[:4] * ("fields" in name) + pool[-4:] * ("vectors" in name)
    rows = ({"text": query, **next(model.predict_rows([query], scores=True))} for query in queries)
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
