import os
import signal
import subprocess

import pytest

import howdah
from tests.samples import TICKETS


def test_train_test_and_predict_the_tickets(cli):
    (trained,) = cli.json("train", TICKETS / "train.jsonl", "-o", "m.howdah")
    assert (trained["documents"], len(trained["labels"]), trained["skipped"]) == (420, 6, {})
    (tested,) = cli.json("test", "m.howdah", TICKETS / "test.jsonl")
    assert tested["accuracy"] > 0.7
    assert f"Accuracy {tested['accuracy']:.2%}" in cli("test", "m.howdah", TICKETS / "test.jsonl")
    predicted = cli.json("predict", "m.howdah", TICKETS / "test.jsonl")
    assert [row["id"] for row in predicted] == list(range(120))
    assert sum(row["label"] == "bug" for row in predicted) == sum(row[2] for row in tested["confusion"])


def test_predict_says_unknown_and_still_gives_scores(cli):
    known, unknown = cli.json("predict", "base.howdah", "--text", "refund", "--text", "zzqx", "--scores")
    assert known["label"] == max(known["scores"], key=known["scores"].get) == "billing"
    assert (unknown["label"], unknown["probability"], len(unknown["scores"])) == (None, None, 3)
    assert cli("predict", "base.howdah", "--text", "") == "0\t(unknown)\t\n"


def test_a_blank_line_is_skipped_and_a_new_label_is_wrong(cli):
    (cli.folder / "t.txt").write_text("billing\trefund\n\nother\tparcel\n")
    (result,) = cli.json("test", "base.howdah", "t.txt")
    assert (result["documents"], result["accuracy"], result["skipped"]) == (2, 0.5, {"blank line": 1})
    assert (result["labels"][-1], result["confusion"][-1]) == ("other", [0, 0, 1, 0, 0])


def test_inspect(cli):
    assert "parcel" in cli("inspect", "base.howdah").split("shipping")[1]
    cli("train", "base.jsonl", "-o", "m", "--weighting", "counts", "--ngrams", "1")
    lines = cli("inspect", "m", "--dump").splitlines()
    expected = {"weight\tbilling\trefund\t2.0", "sigma_j\t\tcard\t1.0", "sigma_k\tlogin\t\t5.0", "total\t\t\t16.0"}
    assert expected < set(lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no documents"),
        ("a\tone\na\ttwo\n", "only one label, 'a'"),
        (None, "no file or folder data.txt"),
        ("a\tone\nb\ttwo\nbroken\n", "data.txt, line 3"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_model(cli, content, message):
    before = (cli.folder / "base.howdah").read_bytes()
    if content is not None:
        (cli.folder / "data.txt").write_text(content)
    error = cli.error("train", "data.txt", "-o", "base.howdah")
    assert message in error
    assert error.count("\n") == 1
    assert (cli.folder / "base.howdah").read_bytes() == before


def test_slips_on_the_command_line_are_named(cli):
    assert "takes one name" in cli.error("train", "base.jsonl", "-o", "m.howdah", "--inside", "a", "--inside", "b")
    assert "give --text" in cli.error("predict", "base.howdah", "refund my card")


def test_an_input_is_not_overwritten(cli):
    (cli.folder / "data").write_text("a\tone\nb\ttwo\n")
    assert "also an input" in cli.error("train", "data", "-o", "./data")
    assert "looks like data" in cli.error("train", "-o", "base.jsonl", "data")


def start_long_training(cli, **streams):
    process = subprocess.Popen(cli.line("train", "-", "-o", "base.howdah"), cwd=cli.folder, stdin=-1, **streams)
    process.stdin.write(b"a\tone two\nb\tthree four\n" * 100_000)  # returns once most of it has been read
    process.stdin.flush()
    return process


@pytest.mark.posix
def test_ctrl_c_leaves_the_model(cli):
    before = {path: path.read_bytes() for path in cli.folder.iterdir()}
    with start_long_training(cli, stderr=subprocess.PIPE) as process:
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].startswith(b"howdah: Interrupted")
        assert process.returncode == 130
    assert {path: path.read_bytes() for path in cli.folder.iterdir()} == before


@pytest.mark.posix
def test_progress_shows_on_a_terminal_only(cli):
    terminal, device = os.openpty()
    with start_long_training(cli, stderr=device, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(device)
        screen = b""
        while b"Training" not in screen:
            screen += os.read(terminal, 4096)
    assert process.returncode == 0
    os.close(terminal)
    with start_long_training(cli, stderr=subprocess.PIPE) as process:
        assert process.communicate()[1] == b""


def test_top_and_threshold(cli):
    (row,) = cli.json("predict", "base.howdah", "--text", "refund password", "--top", "2", "--threshold", "0.95")
    assert row["label"] is None
    assert {other["label"] for other in row["top"]} == {"billing", "login"}
    assert row["probability"] == row["top"][0]["probability"] >= row["top"][1]["probability"]
    assert "from 0 to 1" in cli.error("predict", "base.howdah", "--text", "a", "--threshold", "80")


def test_train_says_what_it_chose_and_what_to_expect(cli):
    output = cli("train", TICKETS / "train.jsonl", "-o", "m.howdah", "--algorithm", "bayes")
    assert "bayes at alpha" in cli("inspect", "m.howdah")
    assert "Expect about" in output


@pytest.mark.posix
def test_version_and_completion(cli):
    assert cli("--version") == f"howdah {howdah.__version__}\n"
    asked = {"_HOWDAH_COMPLETE": "bash_complete", "COMP_WORDS": "howdah pre", "COMP_CWORD": "1"}
    assert cli(env={**os.environ, **asked}).split() == ["plain,predict"]
    cli("--install-completion", env={**os.environ, "HOME": str(cli.folder), "SHELL": "/bin/fish"})
    assert "fish_complete" in (cli.folder / ".config/fish/completions/howdah.fish").read_text()


def test_help_needs_neither_numpy_nor_arrow(cli):
    imports = cli.run("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "click" in imports
    assert not {"numpy", "pyarrow"} & set(imports)
