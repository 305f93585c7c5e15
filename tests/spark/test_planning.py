"""How files are cut. These tests need no Java."""

import bz2

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import howdah
from howdah.corpus.dispatch import Reader
from howdah.documents.corpus import Request
from howdah.spark.jobs import Pieces
from howdah.spark.planning import plan
from tests.samples import random_corpus, rows_of, write_jsonl

TEXTS, LABELS = random_corpus(60)
PAGES = "".join(
    f"<page><title>{i}</title><ns>0</ns><revision><text>{text} é [[Kat:{label}]]</text></revision></page>\n"
    for i, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))
)
XML = (
    f'<mediawiki><siteinfo><namespaces><namespace key="14">Kat</namespace></namespaces></siteinfo>\n{PAGES}</mediawiki>'
)


def write(path):
    match path.name:
        case "a.jsonl":
            write_jsonl(path, TEXTS, LABELS)
        case "a.txt":
            path.write_bytes(
                "".join(f"{k}\t{t} é\r\n\r\n" for t, k in zip(TEXTS, LABELS, strict=True)).strip().encode()
            )
        case "a.parquet":
            pq.write_table(pa.table({"text": TEXTS, "label": LABELS}), path, row_group_size=7)
        case "a.xml":
            path.write_bytes(XML.encode())
        case "a.xml.bz2":  # the streams end anywhere, even inside a tag
            path.write_bytes(
                b"".join(bz2.compress(XML.encode()[i : i + 101]) for i in range(0, len(XML.encode()), 101))
            )


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt", "a.parquet", "a.xml", "a.xml.bz2"])
@pytest.mark.parametrize("partitions", [2, 17, 500])
def test_the_pieces_hold_each_document_once_and_in_order(tmp_path, name, partitions):
    write(tmp_path / name)
    options = {"categories": sorted(set(LABELS))} if "xml" in name else {}
    corpus = howdah.read(tmp_path / name, **options)
    reader = Reader(corpus.options, Request(), corpus.name, corpus.files)
    groups, _ = plan(corpus, reader, partitions)
    assert sum(map(bool, groups)) >= min(partitions, 8)
    batches = [batch for group in groups for batch in Pieces(reader, group).batches()]
    rows = [row for b in batches for row in zip(b.labels.to_pylist(), b.texts.to_pylist(), strict=True)]
    assert rows == rows_of(tmp_path / name, **options)
