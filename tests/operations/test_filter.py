import bz2
import gzip
import json
import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import howdah
from howdah.corpus.writers.writer import TextWriter
from howdah.kernels.ranking import softmax_of
from howdah.model.model import state_of
from howdah.operations.filter import journal, shard
from howdah.operations.filter.choice import Choice
from howdah.operations.filter.running import Runner, filter_files
from howdah.output import replacing
from tests.samples import plant, random_corpus, texts_of

TEXTS, LABELS = random_corpus(900, labels=2, words=50, seed=1)
LINES = [
    f'{{"n":{n},   "text": "{text} \\u00e9", "x": 1.50}}{chr(13) * (n % 2)}\n'.encode() for n, text in enumerate(TEXTS)
]


@pytest.fixture(scope="module")
def model():
    return howdah.train(*random_corpus(600, labels=2, words=50))


@pytest.fixture
def crawl(tmp_path):
    (tmp_path / "crawl/deep").mkdir(parents=True)
    (tmp_path / "crawl/a.jsonl").write_bytes(b"".join(LINES[:300]))
    (tmp_path / "crawl/b.jsonl.gz").write_bytes(gzip.compress(b"".join(LINES[300:600])))
    (tmp_path / "crawl/deep/c.jsonl.bz2").write_bytes(bz2.compress(b"".join(LINES[600:])))
    return howdah.read(tmp_path / "crawl")


def kept_lines(folder):
    parts = (("a.jsonl", bytes), ("b.jsonl.gz", gzip.decompress), ("deep/c.jsonl.bz2", bz2.decompress))
    return [line + b"\n" for name, unpack in parts for line in unpack((folder / name).read_bytes()).split(b"\n")[:-1]]


def chances(model):
    return model.predict_proba([f"{text} é" for text in TEXTS])[:, 1]


@pytest.mark.parametrize("rule", [{}, {"threshold": 0.6}, {"share": 0.1}, {"share": 0}, {"share": 1}])
def test_the_right_lines_are_kept_to_the_byte(model, crawl, tmp_path, rule):
    done, own = model.filter(crawl, tmp_path / "out", keep="label1", **rule), chances(model)
    wanted = (
        own.argsort().argsort() >= 900 * (1 - rule["share"]) if "share" in rule else own >= rule.get("threshold", 0.5)
    )
    assert kept_lines(tmp_path / "out") == [line for line, is_kept in zip(LINES, wanted, strict=True) if is_kept]
    assert (done.read, done.kept) == (900, wanted.sum())


def test_a_share_of_copies_from_a_drawing(model, tmp_path, monkeypatch):
    monkeypatch.setattr("howdah.operations.filter.choice.MOST_DRAWN", 5000)
    (tmp_path / "in.txt").write_text("w1 w2\n" * 30_000)
    assert model.filter(
        howdah.read(tmp_path / "in.txt"), tmp_path / "out.txt", keep="label1", share=0.1
    ).kept == pytest.approx(3000, rel=0.12)


def test_probabilities_near_1_still_rank():
    scores = np.column_stack([np.arange(10.0, 500, 10), np.zeros(49)])
    probabilities = softmax_of(scores, np.zeros(49, np.int64), np.ones(49), np.full(49, 0.999), np.ones(49), -3, 0.5)
    assert (np.diff(probabilities[:, 0]) > 0).all()


def test_a_run_that_stops_is_resumed_to_the_same_files(model, crawl, tmp_path, monkeypatch):
    def contents(name):
        return {path.relative_to(tmp_path / name): path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    whole, opened, real = model.filter(crawl, tmp_path / "whole", keep="label1", share=0.3), [], TextWriter.finish

    def finish(writer):
        opened.append(writer)
        return 1 / 0 if len(opened) == 2 else real(writer)

    monkeypatch.setattr(TextWriter, "finish", finish)
    with pytest.raises(ZeroDivisionError):
        model.filter(crawl, tmp_path / "out", keep="label1", share=0.3)
    other = howdah.train(TEXTS, LABELS)
    for own, options, cause in [
        (model, {"share": 0.3}, "--resume"),
        (model, {"resume": True}, "another choice"),
        (other, {"share": 0.3, "resume": True}, "another model"),
    ]:
        with pytest.raises(howdah.HowdahError, match=cause):
            own.filter(crawl, tmp_path / "out", keep="label1", **options)
    assert model.filter(crawl, tmp_path / "out", keep="label1", share=0.3, resume=True) == whole
    assert len(opened) == 4  # of three files, only the one that failed was written twice
    assert contents("out") == contents("whole")


def test_parquet_keeps_its_schema(model, tmp_path):
    columns = {"id": pa.array(range(900), pa.int16()), "text": [f"{text} é" for text in TEXTS], "tags": [["a"]] * 900}
    pq.write_table(pa.table(columns, metadata={"made": "here"}), tmp_path / "in.parquet", compression="zstd")
    model.filter(howdah.read(tmp_path / "in.parquet"), tmp_path / "out.parquet", keep="label1", score_column="p")
    before, after = (pq.read_table(tmp_path / f"{name}.parquet") for name in ("in", "out"))
    assert after.drop_columns("p").equals(before.filter(chances(model) > 0.5), check_metadata=True)
    assert after["p"].to_pylist() == [chance for chance in chances(model) if chance > 0.5]


def test_a_pipe_and_a_table(cli, saved):
    lines = '{"text": "refund card"}\n{"text": "parcel late"} \n{"text": "zzz"}\n'
    (row,) = map(
        json.loads,
        cli(
            "filter", "base.howdah", "--keep", "shipping", "--share", 0.3, "--score-column", "p", input=lines
        ).splitlines(),
    )
    assert row["text"] == "parcel late" and 0.4 < row["p"] < 1
    saved('owner;text\n=a;"parcel; late"\nb;refund\n')
    assert cli.json("filter", "base.howdah", "data.csv", "--keep", "shipping", "-o", "out.csv") == [
        {"read": 2, "kept": 1, "threshold": None}
    ]
    assert (cli.folder / "out.csv").read_bytes() == b'owner;text\r\n=a;"parcel; late"\r\n'
    assert "also an input" in cli.error("filter", "base.howdah", "data.csv", "--keep", "shipping", "-o", "data.csv")
    assert "has a column" in cli.error(
        "filter", "base.howdah", "--keep", "shipping", "--score-column", "text", input=lines
    )


@pytest.mark.parametrize("rule", [{}, {"threshold": 0.6}, {"share": 0.1}, {"precision": 0.6}])
def test_each_document_is_kept_or_rejected_and_dropping_is_the_reverse(model, crawl, tmp_path, rule):
    done = model.filter(crawl, tmp_path / "kept", keep="label1", rejects=tmp_path / "rejects", **rule)
    kept, rejects = kept_lines(tmp_path / "kept"), kept_lines(tmp_path / "rejects")
    assert 0 < len(kept) == done.kept < 900
    assert rejects == [line for line in LINES if line not in kept]
    assert model.filter(crawl, tmp_path / "rest", drop="label1", **rule).kept == len(rejects)
    assert kept_lines(tmp_path / "rest") == rejects


def test_rejects_of_one_file(cli, saved):
    saved("id,text\n1,refund card\n2,parcel late\n3,zzz\n")
    command = ["filter", "base.howdah", "data.csv", "--drop", "billing"]
    assert cli(*command, "--rejects", "bills.csv.gz") == "id,text\n2,parcel late\n3,zzz\n"
    assert gzip.decompress((cli.folder / "bills.csv.gz").read_bytes()) == b"id,text\r\n1,refund card\r\n"
    assert "are the same" in cli.error(*command, "-o", "a.csv", "--rejects", "./a.csv")
    assert "also an input" in cli.error(*command, "--rejects", "data.csv")
    assert "either to --keep or to --drop" in cli.error(*command, "--keep", "login")


def test_resuming_makes_up_for_missing_rejects_and_leaves_other_folders_alone(model, crawl, tmp_path):
    def run(**options):
        return model.filter(crawl, tmp_path / "kept", keep="label1", **options)

    run(rejects=tmp_path / "rejects")
    whole = kept_lines(tmp_path / "rejects")
    (tmp_path / "rejects/a.jsonl").unlink()
    run(rejects=tmp_path / "rejects", resume=True)
    assert kept_lines(tmp_path / "rejects") == whole
    with pytest.raises(howdah.HowdahError, match="another --rejects"):
        run(resume=True)
    with pytest.raises(howdah.HowdahError, match="not empty"):
        model.filter(crawl, tmp_path / "other", keep="label0", rejects=tmp_path / "rejects", resume=True)


def during_the_first_file(monkeypatch, action):
    actions, finish = [action], TextWriter.finish

    def finishing(writer):
        if actions:
            actions.pop()()
        finish(writer)

    monkeypatch.setattr(TextWriter, "finish", finishing)


def test_a_folder_has_one_writer_at_a_time(model, crawl, tmp_path, monkeypatch):
    def second_run():
        with pytest.raises(howdah.HowdahError, match="Another filter is writing"):
            model.filter(howdah.read(tmp_path / "crawl"), tmp_path / "out", keep="label0")

    during_the_first_file(monkeypatch, second_run)
    assert model.filter(crawl, tmp_path / "out", keep="label1").kept == len(kept_lines(tmp_path / "out"))


def test_resuming_sees_an_input_that_changed_while_it_was_read_or_is_gone(model, crawl, tmp_path, monkeypatch):
    def run(name, **options):
        return model.filter(howdah.read(tmp_path / "crawl"), tmp_path / name, keep="label1", **options)

    first = tmp_path / "crawl/a.jsonl"
    os.utime(first, (0, 0))
    during_the_first_file(monkeypatch, lambda: first.write_bytes(b"".join(LINES[:300][::-1])))
    run("out")
    assert run("out", resume=True) == run("fresh")
    assert kept_lines(tmp_path / "out") == kept_lines(tmp_path / "fresh")
    first.unlink()
    with pytest.raises(howdah.HowdahError, match="no longer an input"):
        run("out", resume=True)
    (tmp_path / "out/a.jsonl").unlink()
    assert run("out", resume=True).read == 600


@pytest.mark.parametrize("name", ["chats.jsonl", "chats.parquet"])
def test_the_advice_on_a_chat_record_leads_to_its_turns(cli, name):
    chats = [["hello", "refund card"], ["parcel late", None], []]
    rows = [{"conversations": [{"from": "human", "value": turn} for turn in turns]} for turns in chats]
    (cli.folder / "chats.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    pq.write_table(pa.Table.from_pylist(rows), cli.folder / "chats.parquet")
    command = ["filter", "base.howdah", name, "--keep", "billing", "-o", f"kept-{name}"]
    assert "conversations.value" in cli.error(*command)
    assert "Read 3 documents, and kept 1." in cli(*command, "--text-column", "conversations.value")
    assert texts_of(cli.folder / name, text_column="conversations.value") == ["hello\nrefund card", "parcel late", ""]


@pytest.mark.parametrize("name", ["", "a.jsonl"])
@pytest.mark.posix
def test_executors_under_another_account_write_only_to_open_folders(model, tmp_path, name):
    plant(tmp_path / "in", dict.fromkeys(["a.jsonl", "deep/b.jsonl"], '{"text": "w1"}\n'))
    modes = []

    def spy(path):
        modes.append(os.stat(os.path.dirname(path)).st_mode & 0o777)
        return replacing(path)

    def run(work, shards):
        with pytest.MonkeyPatch.context() as executor:
            for module in (shard, journal):
                executor.setattr(module, "replacing", spy)
            results = [work(state_of(model), own, 1) for own in shards]
        yield from results

    choice = Choice.of(state_of(model), model.labels, None, 0.0, None, None, None)
    outputs = [tmp_path / f"{kind}{name}" for kind in ("kept", "rejects")]
    filter_files(state_of(model), howdah.read(tmp_path / "in" / name), *outputs, choice, False, Runner(run, True))
    assert set(modes) == {0o733}
    assert (outputs[0] if name else outputs[0] / "deep/b.jsonl").read_text() == '{"text": "w1"}\n'
    assert not any(path.stat().st_mode & 0o002 for path in tmp_path.rglob("*"))


def test_a_kill_before_the_journal_was_saved_leaves_a_folder_that_can_be_used(model, crawl, tmp_path):
    folder = plant(tmp_path / "out", {".howdah-0123456789ab.tmp": "{"})
    assert model.filter(crawl, folder, keep="label1", resume=True) == model.filter(crawl, tmp_path / "b", keep="label1")


def test_texts_with_no_known_word_are_counted(model, tmp_path):
    plant(tmp_path / "in", {"a.txt": f"{TEXTS[0]}\nпривет\n", "b.txt": "你好\n"})
    corpus = howdah.read(tmp_path / "in", format="lines")
    done = model.filter(corpus, tmp_path / "out", keep=model.labels)
    assert (done.read, done.kept, corpus.tally.notes) == (3, 1, {"texts with no word that the model knows": 2})
