"""Saves a small model of each kind with its predictions, once for each new format version.

Run it as `python -m tools.freeze_format`. What it has saved is never saved again: later releases must open it.
"""

import json
from dataclasses import replace

import howdah
from howdah.documents.tally import ColumnNames
from howdah.mahout import import_model
from howdah.model.model import Model, state_of
from howdah.storage.schema import FORMAT_VERSION
from tests.operations.test_refine import echoing_corpus
from tests.samples import GOLDEN, LABELS, ROOT, TEXTS, WEIGHTINGS, multi_label_corpus, random_corpus

SCRIPTS = ["Café Straße ＲＥＦＵＮＤ", "股票上涨 ฉันชอบ 😡 🇫🇷", "किताब 한국어 " + "long" * 12]
QUERIES = [*SCRIPTS, "refund password zzz", "w1 w2 w3 label1word2", "key1 echo2x0", "late goal wins", ""]

plain = [*TEXTS, *SCRIPTS], [*LABELS, "billing", "login", "shipping"]
models = {
    **{weighting: howdah.train(*plain, weighting=weighting, ngrams=3, letters="off") for weighting in WEIGHTINGS},
    "tuned": howdah.train(*random_corpus(100, words=12)),
    "pruned": howdah.train(*plain, min_df=2, algorithm="cbayes", tokenizer="whitespace"),
    "refined": howdah.train(*echoing_corpus(200), refine=True, ngrams=1),
    "multi-label": howdah.train(*multi_label_corpus(60), multi_label=True, ngrams=1),
    "compact": howdah.train(*plain).compact("1MB"),
    "columns": Model(replace(state_of(howdah.train(*plain)), columns=ColumnNames(("subject", "body"), ("team",)))),
    "letters": howdah.train(*plain, letters="on", balance=True),
    "analyzer": import_model(GOLDEN / "cbayes_ng1/model", "cbayes", analyzer="StandardAnalyzer"),
    "imported": import_model(GOLDEN / "cbayes_ng1/model", "cbayes"),
}
assert models["refined"].settings.refine

folder = ROOT / f"tests/data/format-{FORMAT_VERSION}"
folder.mkdir()
for name, model in models.items():
    model.save(folder / f"{name}.howdah")
    rows = zip(QUERIES, model.predict_rows(QUERIES, scores=True), strict=True)
    lines = (json.dumps({"text": text, **row}, ensure_ascii=False) + "\n" for text, row in rows)
    (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
