"""Advice on a command's flags and outputs, and on the machine that it runs on."""

import os
import tempfile
import threading
from pathlib import Path

import pytest

import howdah
from howdah.cli.app import COMMANDS, app
from tests.advice.messages import cases, says
from tests.samples import LABELS, TEXTS, lopsided_corpus, multi_label_corpus, plant, random_corpus, write_jsonl

FILES = {
    "sheet.csv": "text,label\nrefund,\nparcel,shipping\n",
    "bare.csv": "text,day,month\nrefund,1,May\n",
    "marks.csv": "text,words,label\n?,one,a\n!,two,b\n",
    "lists.csv": "text,label\nrefund,billing\nparcel,shipping\nrefund parcel,billing|shipping\n",
    "folder/notes": "mine",
}
TRAIN, PREDICT = "train base.jsonl -o m", "predict base.howdah"
FILL, MULTI = f"{PREDICT} sheet.csv --fill", "train lists.csv -o m --multi-label"
SAVED, BILLING, FILLED = "from 6 documents", "0\tbilling\t", "Cells filled: 1."

# The line that is refused, what it says, the lines that follow the advice, and what each of those prints.
CASES = [
    ("train base.jsonl -o sheet.csv", says("looks like data"), ["train base.jsonl -o m.howdah"], SAVED),
    ("train base.jsonl -o folder", says("it is a folder. Give"), ["train base.jsonl -o folder/m"], SAVED),
    ("convert base.jsonl -o base.jsonl", says("is also an input"), ["convert base.jsonl -o b.jsonl"], "Wrote 6"),
    (f"{TRAIN} --memory 512", says("Give at least 1MB"), [f"{TRAIN} --memory 1MB"], SAVED),
    (f"{TRAIN} --min-df 9", says("Lower --min-df"), [f"{TRAIN} --min-df 2"], SAVED),
    (f"{TRAIN} --min-count 9", says("Lower --min-df"), [f"{TRAIN} --min-count 2"], SAVED),
    ("train marks.csv -o m", says("Check --text-column"), ["train marks.csv -o m --text-column words"], "2 features"),
    (
        f"{TRAIN} --letters on --algorithm bayes --weighting classic",
        says("Leave out --algorithm and"),
        [f"{TRAIN} --letters on"],
        "spelling",
    ),
    (
        f"{TRAIN} --algorithm bayes --weighting twcnb",
        says("Use --algorithm cbayes"),
        [f"{TRAIN} --algorithm cbayes --weighting twcnb", f"{TRAIN} --algorithm bayes --weighting classic"],
        SAVED,
    ),
    (f"{MULTI} --weighting mahout", says("Leave out --weighting."), [MULTI], "2 labels"),
    (f"{MULTI} --balance", says("Leave out --balance."), [MULTI], "2 labels"),
    ("audit base.jsonl --refine", says("Leave out --refine."), ["audit base.jsonl"], "label"),
    ("predict lost --text refund", says("There is no model"), [f"{PREDICT} --text refund"], BILLING),
    (
        f"{PREDICT} --text refund card",
        says("Give either --text"),
        [f"{PREDICT} --text 'refund card'", f"{PREDICT} base.jsonl"],
        BILLING,
    ),
    (f"{PREDICT} 'refund card'", says("To label these words"), [f"{PREDICT} --text 'refund card'"], BILLING),
    (
        f"{PREDICT} base.jsonl --keep-columns",
        says("Give -o FILE."),
        [f"{PREDICT} base.jsonl --keep-columns -o a.csv"],
        "Wrote 6",
    ),
    (FILL, says("Give -o FILE."), [f"{FILL} -o a.csv"], FILLED),
    (f"{FILL} -o a.csv --top 2 --scores", says("whole table back. Leave out --top"), [f"{FILL} -o a.csv"], FILLED),
    (f"{FILL} -o a.csv --spark local", says("Leave out --spark."), [f"{FILL} -o a.csv"], FILLED),
    (f"{FILL} -o a.csv --label login", says("Give both, or neither"), [f"{FILL} -o a.csv"], FILLED),
    (f"{FILL} -o a.csv.gz", says("Do not compress it"), [f"{FILL} -o a.csv"], FILLED),
    (
        f"{PREDICT} base.jsonl --fill -o a.csv",
        says("--keep-columns in its place"),
        [f"{PREDICT} base.jsonl --keep-columns -o a.csv"],
        "Wrote 6",
    ),
    (
        "test base.howdah base.jsonl --report a.pdf",
        says("End its name with .html"),
        ["test base.howdah base.jsonl --report a.html"],
        "Wrote a.html",
    ),
    (
        "split base.jsonl --train a.csv --test b.csv --test-share 0.01",
        says("Raise --test-share"),
        ["split base.jsonl --train a.csv --test b.csv --test-share 0.4"],
        "and 2 to b.csv",
    ),
    (
        "compact base.howdah -o m --size 100",
        says("Give a larger --size"),
        ["compact base.howdah -o m --size 20KB"],
        "It is compact",
    ),
    ("relabel base.howdah login -o m", says("Give OLD=NEW"), ["relabel base.howdah login=billing -o m"], "2 labels"),
]


@cases("line, refusal, cures, printed", CASES)
def test_another_line_cures_it(run, line, refusal, cures, printed):
    plant(Path(), FILES)
    with refusal:
        run(line)
    for cure in cures:
        assert printed in run(cure)


@cases("path, refusal", [("lost", says("make one with `howdah train`")), ("base.jsonl", says("is not a Howdah model"))])
def test_a_model_is_made_first(run, path, refusal):
    with refusal:
        run(f"predict {path} --text refund")
    run(TRAIN)
    assert BILLING in run("predict m --text refund")


def test_the_outputs_folder_is_created(run):
    with says("Create it first"):
        run("train base.jsonl -o new/m")
    os.mkdir("new")
    assert SAVED in run("train base.jsonl -o new/m")


def test_a_sheet_gets_a_column_to_fill(run):
    plant(Path(), FILES | {"mended.csv": "text,day,month,label\nrefund,1,May,\n"})
    with says("none to fill in, add an empty column called label"):
        run(f"{PREDICT} bare.csv --fill -o a.csv")
    assert FILLED in run(f"{PREDICT} mended.csv --fill -o a.csv")


LISTS = [
    ("lists.csv", says("looks like several")),
    ("lists.jsonl", says("a document has several labels", detail="Give --multi-label.*train it again")),
]


@pytest.fixture
def lists(run):
    plant(Path(), FILES)
    write_jsonl(
        Path("lists.jsonl"), ["refund", "parcel", "refund parcel"], [["billing"], ["shipping"], ["billing", "shipping"]]
    )


@cases("name, refusal", LISTS)
@pytest.mark.parametrize(
    ("line", "printed"), [("train {} -o m", "2 labels"), ("audit {}", "label"), ("convert {} -o a.csv", "Wrote 3")]
)
def test_multi_label_is_given_to_a_command_that_has_it(run, lists, name, refusal, line, printed):
    with refusal:
        run(line.format(name))
    assert printed in run(f"{line.format(name)} --multi-label")


@cases("name, refusal", [("lists.csv", says("Train the model again with --multi-label")), LISTS[1]])
@pytest.mark.parametrize(("line", "printed"), [("test {} {}", "F1"), ("update {} {} -o n", "already learned 3")])
def test_multi_label_is_given_in_training_where_a_command_lacks_it(run, lists, name, refusal, line, printed):
    with refusal:
        run(line.format("base.howdah", name))
    run(f"train {name} -o m --multi-label")
    assert printed in run(line.format("m", name))


def test_audit_finds_a_wrong_list_of_labels(run):
    texts, labels = multi_label_corpus(300)
    write_jsonl(
        Path("a.jsonl"), [*texts, " ".join(f"label0word{n}" for n in range(9))], [*labels, ["label1", "label2"]]
    )
    with says("a document has several labels"):
        run("audit a.jsonl")
    assert '"id": 300, "label": ["label1", "label2"], "suggested": ["label0"]' in run(
        "audit a.jsonl --multi-label --json"
    )


def test_every_command_that_reads_has_the_flags_that_the_readers_advise():
    reading = {"--from", "--skip-bad", "--format", "--encoding", "--quotes", "--text-column", "--label-separator"}
    for name in COMMANDS:
        parameters = app.get_command(None, name).params
        if any(parameter.name == "inputs" for parameter in parameters):
            assert reading <= {flag for parameter in parameters for flag in parameter.opts}, name


def test_conflicts_are_listed_without_json(run):
    write_jsonl(Path("a.jsonl"), [*TEXTS, "password expired"], [*LABELS, "billing"])
    says("Leave out --json").check(run("audit a.jsonl --json"))
    assert "password expired" in run("audit a.jsonl")


def test_audit_takes_a_part_of_a_corpus_that_is_too_large(monkeypatch):
    monkeypatch.setattr("howdah.learning.holdout.families.MOST_TEXTS", 5)
    with says("Give a part of the corpus"):
        howdah.audit(TEXTS, LABELS)
    assert howdah.audit(TEXTS[:5], LABELS[:5]).conflicts == []


def test_fail_under_needs_new_texts(run):
    write_jsonl(Path("all.jsonl"), *lopsided_corpus(100))
    run("train all.jsonl -o m")
    with says("--fail-under cannot judge it"):
        run("test m all.jsonl --fail-under 0.5")
    run("split all.jsonl --train a.csv --test b.csv")
    run("train a.csv -o m")
    assert '"already_learned": 0' in run("test m b.csv --fail-under 0.5 --json")


def test_balance_finds_more_of_a_rare_label():
    plain, balanced = (howdah.train(*lopsided_corpus(300), balance=balance) for balance in (False, True))
    says("--balance finds more").check(" ".join(plain.describe()))
    found = [model.evaluate(*lopsided_corpus(1000, seed=1)).per_label["rare"].recall for model in (plain, balanced)]
    assert found[0] + 0.2 < found[1]


@pytest.mark.posix
def test_completion_goes_by_the_variable(run, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/csh")
    with says("the variable SHELL"):
        run("--install-completion")
    monkeypatch.setenv("SHELL", "fish")
    run("--install-completion")
    assert "_HOWDAH_COMPLETE" in (tmp_path / ".config/fish/completions/howdah.fish").read_text()


@pytest.mark.posix
def test_texts_are_typed_at_a_terminal(run, monkeypatch):
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        keys.write(b"refund\n\x04")
        # Without this, a command that wants a second Ctrl-D would wait for ever.
        (impatience := threading.Timer(10, keys.write, [b"parcel\n" + b"\x04" * 20])).start()
        printed = run(PREDICT)
        impatience.cancel()
    says("Type a text on each line", detail="and then Ctrl-D").check(printed)
    assert BILLING in printed
    assert "shipping" not in printed


def test_sums_go_to_another_disk(monkeypatch, tmp_path):
    corpus = random_corpus(3000, words=100_000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    monkeypatch.setattr("howdah.documents.memory.BATCH_BYTES", 30_000)
    with says("Set TMPDIR"):
        howdah.train(*corpus, memory="1MB", algorithm="bayes", alpha=1)
    monkeypatch.setattr(tempfile, "tempdir", None)  # as in a new process
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert howdah.train(*corpus, memory="1MB", algorithm="bayes", alpha=1).documents == 3000


def test_fewer_threads_or_cores_are_given(run, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    write_jsonl(Path("a.jsonl"), *random_corpus(100))
    monkeypatch.setattr(threading.Thread, "start", refuse)
    with says("Give fewer with --threads"):
        run("train a.jsonl -o m --threads 2")
    assert "from 100 documents" in run("train a.jsonl -o m --threads 1")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)  # as taskset has it
    assert "Wrote 81" in run("split a.jsonl --train a.csv --test b.csv")
