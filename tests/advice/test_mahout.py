"""Advice from `howdah mahout`."""

import math
import shutil
from pathlib import Path

import pytest

import howdah
from howdah.mahout import sequence_file
from tests.advice.messages import cases, says
from tests.corpus.test_wikipedia import OTTERS
from tests.samples import GOLDEN, plant

MODEL = GOLDEN / "bayes_ng1/model"
WEIGHTS, THETAS = "trainer-tfIdf/trainer-tfIdf/part-00000", "trainer-thetaNormalizer/part-00000"
FILES = {
    "lines/a.txt": "a\tone\nb\ttwo\n",
    "posts/a/1": "one",
    "posts/b/1": "two",
    "dumps/chunk-1.xml": OTTERS,
    "cut.xml": OTTERS[:-20],
    "mine/notes": "mine",
    "newer/naiveBayesModel.bin": "",
}
TRAIN, IMPORT = "mahout trainclassifier -i lines", "mahout import --type bayes -o m"
SPLIT, CHUNK = "mahout split -i lines -tr train -te test", "mahout wikipediaXMLSplitter -c 1 -d"
CHUNKS = [f"{CHUNK} dumps/chunk-1.xml -o chunks"]


@pytest.fixture(autouse=True)
def files(run):
    plant(Path(), FILES)
    shutil.copytree(MODEL, "model")


@cases(
    "line, refusal, cures, printed",
    [
        (
            f"{TRAIN} -o m -source hbase",
            says("needs no HBase"),
            [f"{TRAIN} -o m -source hdfs", "train lines -o n"],
            "from 2 documents",
        ),
        (f"{TRAIN} -o mine", says("so it is left alone"), [f"{TRAIN} -o other"], "Wrote other"),
        (
            f"{SPLIT} -ss 1 -rp 50",
            says("exactly one of -ss"),
            [f"{SPLIT} {x}" for x in ("-ss 1", "-sp 50", "-rs 1", "-rp 50")],
            "Split 1 files",
        ),
        (f"{SPLIT} -ss 1 -c UTF-16", says("Convert the files to UTF-8"), [f"{SPLIT} -ss 1 -c UTF-8"], "Split 1 files"),
        (f"{CHUNK} dumps/chunk-1.xml -o file:///chunks", says("to a local folder only"), CHUNKS, "Wrote 1 chunks"),
        (f"{CHUNK} dumps/chunk-1.xml -o dumps", says("would be lost"), CHUNKS, "Wrote 1 chunks"),
        (f"{CHUNK} cut.xml -o chunks", says("no MediaWiki export with pages"), CHUNKS, "Wrote 1 chunks"),
        (f"{IMPORT} mine", says("is not a Mahout model"), [f"{IMPORT} model"], "4 labels"),
        (f"{IMPORT} newer", says("newer trainnb"), ["train posts -o m"], "2 labels"),
        ("predict newer --text one", says("a model of Mahout's trainnb"), ["train posts -o m"], "2 labels"),
        (
            "mahout trainnb -i vectors",
            says("reads the folders of raw text", detail="train FOLDER"),
            ["train posts -o m"],
            "2 labels",
        ),
        (
            "predict model --text goal",
            says("Import it first", "howdah mahout import {}"),
            [f"{IMPORT} model --analyzer StandardAnalyzer"],
            "4 labels",
        ),
    ],
)
def test_another_line_cures_it(run, line, refusal, cures, printed):
    with refusal:
        run(line)
    for cure in cures:
        assert printed in run(cure)


def with_values(change):
    def damage(part):
        records = [(key, change(value)) for key, value in sequence_file.read(part)]
        with part.open("wb") as file:
            sequence_file.write(file, records)

    return damage


def with_bytes(change):
    return lambda part: part.write_bytes(change(part.read_bytes()))


@cases(
    "part, damage, refusal",
    [
        (WEIGHTS, with_bytes(lambda data: data[:-5]), says("is cut off or damaged at byte")),
        (WEIGHTS, with_bytes(lambda data: data.replace(b"Writable\0", b"Writable\1")), says("mapred.output.compress")),
        (WEIGHTS, with_values(lambda value: value / 2), says("do not match their totals")),
        (THETAS, with_values(lambda value: value % 7), says("fit neither bayes nor cbayes")),
    ],
)
def test_a_sound_copy_is_imported(run, part, damage, refusal):
    damage(Path("model", part))
    with refusal:
        run(f"{IMPORT} model")
    shutil.copytree(MODEL, "model", dirs_exist_ok=True)
    assert "4 labels" in run(f"{IMPORT} model")


def test_a_model_that_overflowed_is_trained_again(run):
    with_values(lambda _: math.nan)(Path("model", WEIGHTS))
    with says("after an overflow"):
        run(f"{IMPORT} model")
    run(f"{TRAIN} -o model")
    assert "2 labels" in run(f"{IMPORT} model")


def test_raw_text_needs_the_analyzer(run):
    run(f"{IMPORT} model")
    says("import it with --analyzer").check(run("predict m --text GOAL!"))
    run(f"{IMPORT} model --analyzer StandardAnalyzer")
    assert "0\tsport\t" in run("predict m --text GOAL!")


def test_a_model_is_trained_for_mahout_and_tested_with_the_flags_that_export_prints(run):
    with says("Mahout would score this model differently", detail="with --weighting mahout --tokenizer whitespace"):
        run("mahout export base.howdah -o out")
    shutil.copytree(GOLDEN / "corpus/train", "train")
    run("train train -o m --format tabbed --weighting mahout --tokenizer whitespace")
    says("Give Mahout:").check(printed := run("mahout export m -o out"))
    flags = printed.splitlines()[0].partition("Give Mahout:")[2]
    assert "100%" in run(f"mahout testclassifier -m out -d train {flags}")


@pytest.mark.parametrize(
    "line", ["trainclassifier -o out -i", "testclassifier -m model -d", "testclassifier -v -m model -d"]
)
@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (b"sport\tgoal\nbroken\nfood\tsoup\n", "--skip-bad"),
        (b'sport\t"goal\nwins"\nfood\tsoup\n', "--quotes csv"),
        (b"sport\tgoal\nfood\tsoup caf\xe9\n", "--encoding latin-1"),
    ],
)
def test_flags_that_mahouts_commands_lack_are_given_to_convert(run, line, content, flags):
    Path("a.txt").write_bytes(content)
    with says("has only Mahout's flags", detail=flags.split()[0]):
        run(f"mahout {line} a.txt")
    run(f"convert a.txt -o b.txt {flags}")
    assert ("from 2 documents" if "train" in line else "100%") in run(f"mahout {line} b.txt")


def test_mahouts_commands_take_a_label_as_it_is(run):
    Path("a.txt").write_text("a\tone\nb\ttwo\na|b\tthree\n")
    run("mahout trainclassifier -i a.txt -o out")
    run(f"{IMPORT} out")
    assert howdah.load("m").labels == ["a", "a|b", "b"]
