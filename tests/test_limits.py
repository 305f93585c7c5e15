"""Hostile sizes and failing machines, each in a process with a cap on its memory and time."""

import gzip
import signal
import subprocess
import sys
import zipfile

import pytest

import howdah
from tests.samples import TICKETS, random_corpus

MEGABYTE = 1 << 20
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2500 * MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def bomb(path, head, unit, megabytes):
    path.write_bytes(gzip.compress(head) + gzip.compress(unit * (8 * MEGABYTE // len(unit))) * (megabytes // 8))


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(20):
            archive.writestr(f"label{number % 2}/{number}", bytes(8 * MEGABYTE))


CASES = {
    "one endless line": ("a.txt.gz", lambda path: bomb(path, b"a\tb\nc\t", b"a", 8000), "longer than the limit"),
    "endless blank lines": ("a.jsonl.gz", lambda path: bomb(path, b'{"text":"a","label":"b"}', b"\n", 8000), "unpacks"),
    "an endless quote": (
        "a.csv.gz",
        lambda path: bomb(path, b'label,text\na,b\nc,"', b"a" * 999 + b"\n", 8000),
        "quote",
    ),
    "an endless item": ("a.json.gz", lambda path: bomb(path, b'[{"text": "', b"a", 8000), "JSON array"),
    "an endless page": ("a.xml.gz", lambda path: bomb(path, b"<mediawiki><page><revision><text>", b"a", 8000), "limit"),
    "a zip bomb": ("a.zip", zip_bomb, "unpacks"),
    "entities": (
        "a.xml",
        lambda path: path.write_text(f'<?xml version="1.0"?><!DOCTYPE m [<!ENTITY e0 "a">{ENTITIES}]><mediawiki>&e12;'),
        "DOCTYPE",
    ),
    "nested XML": ("a.xml", lambda path: path.write_text("<mediawiki>" + "<a>" * MEGABYTE), "nested"),
    "nested JSON": ("a.jsonl", lambda path: path.write_text('{"text": ' + "[" * MEGABYTE), "line 1"),
    "a label for each row": (
        "a.txt",
        lambda path: path.write_text("".join(f"{n}\tsome text\n" for n in range(1_100_000))),
        "labels",
    ),
    "a long label": ("a.txt", lambda path: path.write_text("a" * 2000 + "\tb\n"), "characters"),
}


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit_comes_a_refusal(cli, case):
    name, write, message = CASES[case]
    write(cli.folder / name)
    (cli.folder / "categories").write_text("a")
    flags = ["--categories", "categories"] if "xml" in name else []
    cap = None if sys.platform == "win32" else capped
    assert message in cli.error("train", name, "-o", "m.howdah", "--threads", "2", *flags, preexec_fn=cap)


@pytest.mark.posix
def test_a_full_disk_leaves_the_old_model(cli):
    import resource

    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = {path: path.read_bytes() for path in cli.folder.iterdir()}
    error = cli.error("train", TICKETS / "train.jsonl", "-o", "base.howdah", preexec_fn=with_little_room)
    assert "Nothing was changed" in error
    assert {path: path.read_bytes() for path in cli.folder.iterdir()} == before


@pytest.mark.posix
def test_a_kill_during_a_save_leaves_the_old_model(cli):
    code = f"""
import os, howdah, howdah.operations.store as file
def dying(model, encode=file.encode):
    yield next(encode(model))
    os.kill(os.getpid(), {int(signal.SIGKILL)})
file.encode = dying
howdah.train(["a", "b"], ["x", "y"]).save("base.howdah")
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=cli.folder).returncode == -signal.SIGKILL
    assert howdah.load(cli.folder / "base.howdah").predict(["refund"]) == ["billing"]


def test_a_thread_that_cannot_start_gets_a_message(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("threading.Thread.start", refuse)
    with pytest.raises(howdah.HowdahError, match="Give fewer with --threads"):
        howdah.train(*random_corpus(100), threads=2)
