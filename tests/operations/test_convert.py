from collections import Counter

import pytest

import howdah
from howdah import HowdahError
from tests.samples import TICKETS, file_bytes, random_corpus, rows_of, write_jsonl


@pytest.mark.parametrize(
    "ending", ["csv", "tsv", "jsonl", "parquet", "txt", "csv.gz", "jsonl.zst", "txt.xz", "tsv.bz2"]
)
def test_every_format_gives_the_same_model_and_test(tmp_path, ending):
    odd = write_jsonl(tmp_path / "odd.jsonl", ['=1+1 "a",\r\nb\tc', "-x", "'=y", ""], ["=sum", "-1", "'@", "+x"])
    original = howdah.read(TICKETS / "test.jsonl", odd)
    assert howdah.convert(original, path := tmp_path / f"data.{ending}") == 124
    model = howdah.train(original)
    assert file_bytes(howdah.train(howdah.read(path))) == file_bytes(model)
    assert model.evaluate(howdah.read(path)).summary() == model.evaluate(original).summary()


def test_other_columns_are_kept_on_request(tmp_path):
    (tmp_path / "in.csv").write_text("Date,Body,ID,Class\nMay,one,7,a\n")
    howdah.convert(howdah.read(tmp_path / "in.csv"), tmp_path / "out.csv", keep_columns=True)
    assert (tmp_path / "out.csv").read_text() == "id,label,text,Date\n7,a,one,May\n"


def split(folder, texts, labels, **options):
    parts = folder / "train.csv", folder / "test.csv"
    howdah.split(howdah.read(write_jsonl(folder / "all.jsonl", texts, labels)), *parts, **options)
    return [rows_of(part) for part in parts]


def test_a_split_is_stratified_seeded_and_loses_nothing(tmp_path):
    texts, labels = [f"text {i}" for i in range(1051)], ["a"] * 1000 + ["b"] * 50 + ["c"]
    train, test = split(tmp_path, texts, labels)
    assert Counter(label for label, _ in test) == {"a": 200, "b": 10}
    assert sorted(train + test) == sorted(zip(labels, texts, strict=True))
    assert sorted(split(tmp_path, texts[::-1], labels[::-1])[1]) == sorted(test)
    assert split(tmp_path, texts, labels, seed=1)[1] != test


def test_copies_stay_on_one_side(tmp_path):
    texts = [f"word{i}" for i in range(200)] + [f"Word{i}." for i in range(200)]
    train, test = split(tmp_path, texts, ["a", "b"] * 200)
    model = howdah.train([text for _, text in train], [label for label, _ in train], letters="off")
    assert model.predict([text for _, text in test]) == [None] * 80


def test_a_failed_conversion_leaves_the_old_output(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", *random_corpus(30_000))
    source.write_text(source.read_text() + "broken\n")
    (tmp_path / "out.parquet").write_text("old")
    with pytest.raises(HowdahError, match="line 30,001"):
        howdah.convert(howdah.read(source), tmp_path / "out.parquet")
    assert (tmp_path / "out.parquet").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2
