import bz2
import gzip
import json
import lzma
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import howdah
from howdah import HowdahError
from howdah.corpus.io import compression
from tests.samples import random_corpus, rows_of, write_jsonl

ROWS = [("Home Audio", 'a "café'), ("b", "two\twords")]
TABBED = "".join(f"{label}\t{text}\n" for label, text in ROWS)
JSONL = "".join(json.dumps({"label": label, "text": text}, ensure_ascii=False) + "\n" for label, text in ROWS)
COMPRESSORS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
COMPRESSORS[".zst"] = lambda data: pa.compress(data, "zstd", asbytes=True)


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("ending", COMPRESSORS)
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".txt", TABBED.encode()),
        (".jsonl", JSONL.encode()),
        (".parquet", parquet(text=[text for _, text in ROWS], label=[label for label, _ in ROWS])),
    ],
    ids=["tabbed", "jsonl", "parquet"],
)
def test_each_format_plain_or_compressed(tmp_path, suffix, content, named, ending):
    (path := tmp_path / f"data{suffix * named}{ending}").write_bytes(COMPRESSORS[ending](content))
    assert rows_of(path) == rows_of(tmp_path) == ROWS


@pytest.mark.parametrize("ending", list(COMPRESSORS)[1:])
def test_a_cut_off_compressed_file_is_an_error(tmp_path, ending):
    (path := tmp_path / f"data{ending}").write_bytes(COMPRESSORS[ending](TABBED.encode() * 99)[:-9])
    with pytest.raises(HowdahError, match="cut off"):
        rows_of(path)


def test_a_folder_per_label(tmp_path):
    for name, text in [("a/1", "one"), ("a/deep/2", "two"), ("b/1", "three"), ("b/.DS_Store", "x"), ("README", "x")]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    corpus = howdah.read(tmp_path)
    (batch,) = corpus.batches()
    assert batch.ids.to_pylist() == ["a/1", "a/deep/2", "b/1"]
    assert rows_of(tmp_path) == [("a", "one"), ("a", "two"), ("b", "three")]
    assert corpus.tally.skipped == {"not in a label's folder": 1, "hidden or system file": 1}


@pytest.mark.parametrize("content", [TABBED, JSONL])
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_need_the_flag(tmp_path, content, encoding):
    (path := tmp_path / "data").write_bytes(content.encode(encoding))
    assert rows_of(path, encoding=encoding) == ROWS
    with pytest.raises(HowdahError, match=r"data, line 1: .*--encoding"):
        rows_of(path)


@pytest.mark.parametrize("content", [TABBED, JSONL])
@pytest.mark.parametrize("newline", ["\r\n", "\r", "\n\n \n"])
def test_line_ends_blank_lines_and_a_byte_order_mark(tmp_path, content, newline):
    (path := tmp_path / "data").write_bytes(content.strip().replace("\n", newline).encode("utf-8-sig"))
    assert rows_of(path) == ROWS


@pytest.mark.parametrize(("content", "broken"), [(TABBED, "no tab"), (JSONL, '{"label": '), (JSONL, "null")])
def test_a_broken_line_is_named_far_into_a_file(tmp_path, content, broken):
    (path := tmp_path / "data").write_text(content * 60_000 + broken + "\n" + content, encoding="utf-8")
    with pytest.raises(HowdahError, match="line 120,001: "):
        rows_of(path)


def test_lines_that_cross_the_edges_of_blocks(tmp_path):
    texts, labels = random_corpus(300, length=3000)
    texts[7] = "水" * 400_000
    assert rows_of(write_jsonl(tmp_path / "big.jsonl", texts, labels)) == list(zip(labels, texts, strict=True))


def test_json_labels_are_text_whatever_their_type(tmp_path):
    labels = [7, "007", "2020-01-01", True, 1.5, None, " "]
    path = write_jsonl(tmp_path / "data.jsonl", ["some text \ud83d"] * 7, labels)
    assert [label for label, _ in rows_of(path)] == ["7", "007", "2020-01-01", "true", "1.5"]


@pytest.mark.parametrize("ending", list(COMPRESSORS)[1:])
def test_a_later_stream_is_read_after_padding_and_stops_the_run_if_damaged(tmp_path, ending):
    stream, path = COMPRESSORS[ending](TABBED.encode()), tmp_path / "data"
    path.write_bytes(stream + bytes(4) + stream + bytes(8))
    assert rows_of(path) == ROWS * 2
    for place in (0, 2):
        path.write_bytes(stream + stream[:place] + b"?" + stream[place + 1 :])
        with pytest.raises(HowdahError, match="damaged"):
            rows_of(path)


def test_zstd_with_a_skippable_frame_or_a_long_window(tmp_path):
    packer = compression.zstd.ZstdCompressor(options={compression.zstd.CompressionParameter.window_log: 31})
    long = packer.compress(TABBED.encode()) + packer.flush()
    for content in (long, b"\x50\x2a\x4d\x18\x04\0\0\0size" + long):
        (path := tmp_path / "data.zst").write_bytes(content)
        assert rows_of(path) == ROWS


@pytest.mark.parametrize("threads", [1, 3])
def test_many_bzip2_streams_and_several_packed_files(tmp_path, monkeypatch, threads):
    monkeypatch.setattr("howdah.corpus.io.compression.PACKED_BYTES", 700)
    monkeypatch.setattr("howdah.corpus.io.compression.UNPACKED_BYTES", 3000)
    texts, labels = random_corpus(600)
    content = write_jsonl(tmp_path / "plain.jsonl", texts, labels).read_bytes()
    edges = [0, 10, 500, 501, 4000, 20_000, 21_000, len(content)]
    (tmp_path / "streams.jsonl.bz2").write_bytes(b"".join(bz2.compress(content[a:b]) for a, b in pairwise(edges)))
    for part in range(5):
        (tmp_path / f"{part}.part.gz").write_bytes(gzip.compress(b"".join(content.splitlines(True)[part::5])))
    models = [howdah.train(howdah.read(tmp_path / name), threads=threads) for name in ("plain.jsonl", "*.bz2", "*.gz")]
    assert len({model.to_bytes() for model in models}) == 1
