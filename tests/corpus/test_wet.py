"""warcio, which Howdah does not use, writes the files and reads what comes back."""

import gzip
import io
import json

import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.warcwriter import WARCWriter

import howdah
from howdah.errors import HowdahError
from tests.samples import LABELS, TEXTS, rows_of, texts_of

PAGES = [f"{text}\nWARC/1.0\r\n\r\nGröße {number}" for number, text in enumerate(TEXTS)]


def record(content, kind="conversion", number=0):
    writer = WARCWriter(file := io.BytesIO(), gzip=False)
    headers = {"WARC-Identified-Content-Language": "eng", "X-Odd":  "kept  as it is"}  # fmt: skip
    payload = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    writer.write_record(
        writer.create_warc_record(f"http://example.org/{number}", kind, payload, warc_headers_dict=headers)
    )
    return file.getvalue()


INFO = record("software: none\r\n", "warcinfo")
RECORDS = [record(page, number=number) for number, page in enumerate(PAGES)]


@pytest.mark.parametrize("name", ["a.warc.wet", "no ending"])
def test_a_record_is_one_document(saved, name):
    assert texts_of(saved(b"".join([INFO, *RECORDS]), name)) == PAGES


def test_records_past_the_first_block_are_cut_rightly(saved, base_model, tmp_path):
    content = INFO + b"".join(record(f"{TEXTS[0]} " * (number * 37 % 900), number=number) for number in range(400))
    assert len(content) > 3 << 20
    base_model.filter(howdah.read(saved(content, "a.wet")), tmp_path / "b.wet", keep=base_model.labels, threshold=0)
    assert (tmp_path / "b.wet").read_bytes() == content


def test_its_headers_are_columns(cli, saved):
    path = saved(INFO + RECORDS[1], "a.wet")
    assert rows_of(path, label_column="language") == [("eng", PAGES[1])]
    assert cli.json("predict", "base.howdah", path)[0]["id"].startswith("<urn:uuid:")
    cli("predict", "base.howdah", path, "--keep-columns", "-o", "b.jsonl")
    assert json.loads((cli.folder / "b.jsonl").read_text())["url"] == "http://example.org/1"


def test_filter_keeps_each_record_to_the_byte_and_packs_each_alone(cli, saved, base_model):
    saved(b"".join(map(gzip.compress, [INFO, *RECORDS])), "a.warc.wet.gz")
    cli("filter", "base.howdah", "a.warc.wet.gz", "--keep", LABELS[0], "-o", "b.warc.wet.gz", "--rejects", "c.wet")
    answers = base_model.predict(PAGES)
    kept = [own for own, label in zip(RECORDS, answers, strict=True) if label == LABELS[0]]
    assert 0 < len(kept) < len(RECORDS)
    assert gzip.decompress((cli.folder / "b.warc.wet.gz").read_bytes()) == b"".join([INFO, *kept])
    assert (cli.folder / "c.wet").read_bytes() == b"".join([INFO, *(own for own in RECORDS if own not in kept)])
    with open(cli.folder / "b.warc.wet.gz", "rb") as file:  # warcio refuses several records in one gzip stream
        assert [own.rec_type for own in ArchiveIterator(file)] == ["warcinfo", *["conversion"] * len(kept)]


def test_pages_as_they_were_fetched_stop(saved):
    page = record("HTTP/1.1 200 OK\r\n\r\n<p>Hello</p>", "response")
    with pytest.raises(HowdahError, match=r"'response'.*WET files"):
        texts_of(saved(INFO + page, "a.warc"))


def test_a_file_that_is_cut_off_anywhere_stops(saved, base_model, tmp_path):
    for size in range(1, len(RECORDS[1])):
        path = saved(RECORDS[0] + RECORDS[1][:size], "a.wet")
        with pytest.raises(HowdahError, match=r"a\.wet is damaged or cut off"):
            base_model.filter(howdah.read(path), tmp_path / "b.wet", keep=LABELS[0])
    assert not (tmp_path / "b.wet").exists()


def test_a_text_that_is_not_utf8(saved):
    path = saved(RECORDS[0] + record(b"caf\xe9") + RECORDS[1], "a.wet")
    with pytest.raises(HowdahError, match=r"record 2 is not UTF-8.*--skip-bad"):
        texts_of(path)
    assert texts_of(path, skip_bad=True) == PAGES[:2]
