import re
import shutil
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from howdah.documents.batch import Batch
from howdah.evaluation.evaluation import Evaluation
from howdah.learning.analyzers import standard
from howdah.mahout import report
from tests.samples import GOLDEN

ANALYZER = "org.apache.mahout.vectorizer.DefaultAnalyzer"


def test_words_are_cut_as_lucene_cuts_them():
    text = "The U.S.A. isn't e-mail foo@bar.com www.x.org 3.14 1,000 a_b C++ O'Neil's 中文 Wi-Fi 'apple'"
    assert (
        " ".join(standard(text))
        == "u.s.a isn't e mail foo bar.com www.x.org 3.14 1,000 a_b c o'neil's 中 文 wi fi apple"
    )


def test_the_report_is_mahouts_to_the_byte():
    labels = ["sport", "food", "tech", "money"]
    truths = ["sport"] * 7 + ["food"] * 5 + ["tech"] * 6 + ["money"] * 4
    evaluation = Evaluation(labels)
    evaluation.add(
        Batch(pa.array(truths), pa.array(truths)),
        np.array([0] * 7 + [1] * 5 + [0, 1] + [2] * 4 + [3] * 4),
        np.ones(22),
        np.zeros(22, bool),
    )
    lines = [*report.summary(evaluation), *report.confusion_matrix(evaluation, "unknown")]
    assert "\n".join(lines).strip() == (GOLDEN / "bayes_ng1/report_sequential.txt").read_text().strip()


def test_testclassifier(cli):
    flags = ["mahout", "testclassifier", "-m", GOLDEN / "cbayes_ng2/model", "-d", GOLDEN / "corpus/test"]
    assert re.search(r"Total Classified Instances +: +22\n", cli(*flags, "-type", "cbayes", "-ng", "2"))
    assert "longer than -ng 1" in cli.run(*flags, "-type", "cbayes").stderr
    assert "is a cbayes model" in cli.error(*flags)
    assert "memory-mapped" in cli.error(*flags, "-source", "hbase")


def test_seqdumper(cli):
    path = GOLDEN / "bayes_ng1/model/trainer-weights/Sigma_k/part-00000"
    lines = cli("mahout", "seqdumper", "-s", path).splitlines()
    assert (lines[2], lines[-1]) == ("Key: [__SK, food]: Value: 28.94855363483406", "Count: 4")
    assert cli("mahout", "seqdumper", "--seqFile", path, "-c").splitlines()[2:] == ["Count: 4"]


@pytest.mark.parametrize(
    ("flags", "held"), [("-sp 25", "789"), ("-ss 2 -sl 0", "01"), ("-ss 2 -sl 50", "56"), ("-rs 4", 4), ("-rp 50", 5)]
)
def test_split(cli, flags, held):
    (cli.folder / "in").mkdir()
    (cli.folder / "in/a.txt").write_text("\n".join("0123456789"))
    cli("mahout", "split", "-i", "in", "-tr", "train", "-te", "test", "-c", "UTF-8", *flags.split())
    train, test = ((cli.folder / name / "a.txt").read_text().split() for name in ("train", "test"))
    assert held in ("".join(test), len(test))
    assert sorted(train + test) == list("0123456789")
    assert "also an input" in cli.error("mahout", "split", "-i", "in", "-tr", "in", "-te", "test", *flags.split())


def test_an_unknown_analyzer_is_named(cli):
    (cli.folder / "in/a").mkdir(parents=True)
    (cli.folder / "in/a/1").write_text("The Otters")
    done = cli.run("mahout", "prepare20newsgroups", "-p", "in", "-o", "out", "-a", "x.SnowballAnalyzer", "-c", "UTF-8")
    assert "StandardAnalyzer" in done.stderr
    assert (cli.folder / "out/a.txt").read_text() == "a\totters \n"


def percent_right(cli, train, test):
    cli("mahout", "trainclassifier", "-i", train, "-o", "model", "-type", "cbayes", "-ng", "1", "-source", "hdfs")
    output = cli("mahout", "testclassifier", "-m", "model", "-d", test, "-type", "cbayes", "-method", "sequential")
    return float(re.search(r"Correctly.*?([\d.]+)%", output)[1])


def test_the_20_newsgroups_recipe(cli, data):
    for archive in (data / "20news-bydate.tar.gz", data.parent / "mahout/20news/prepared.tar.xz"):
        shutil.unpack_archive(archive, cli.folder, filter="data")
    for part in ("train", "test"):
        flags = ["-p", f"20news-bydate-{part}", "-o", f"bayes-{part}", "-a", ANALYZER, "-c", "UTF-8"]
        cli("mahout", "org.apache.mahout.classifier.bayes.PrepareTwentyNewsgroups", *flags)
    ours, theirs = (
        Counter(word for path in (cli.folder / name).iterdir() for word in path.read_text(encoding="utf-8").split())
        for name in ("bayes-train", "train")
    )
    assert (ours & theirs).total() > 0.999 * (ours | theirs).total()
    assert percent_right(cli, "bayes-train", "bayes-test") == pytest.approx(84.25, abs=1)


def test_the_wikipedia_recipe(cli, data):
    (cli.folder / "categories.txt").write_text("United States\nscience\nbirths\n")
    dump = data / "wikipedia/enwiki-excerpt-multistream.xml.bz2"
    assert "4 chunks" in cli("mahout", "wikipediaXMLSplitter", "-d", dump, "-o", "wikipedia/chunks", "-c", "5")
    for source, output in [("wikipedia/chunks", "input"), (dump, "whole")]:
        cli("mahout", "wikipediaDataSetCreator", "-i", source, "-o", output, "-c", "categories.txt")
    lines = (cli.folder / "input/part-r-00000").read_bytes()
    assert lines == (cli.folder / "whole/part-r-00000").read_bytes()
    assert {line.split(b"\t")[0] for line in lines.splitlines()} == {b"united_states", b"science", b"births"}
    cli("mahout", "trainclassifier", "-i", "input", "-o", "model")
    output = cli("mahout", "testclassifier", "-m", "model", "-d", "input")
    assert re.search(r"Total Classified Instances +: +(\d+)", output)[1] == str(len(lines.splitlines()))
    cut_off = data / "wikipedia/jawiki-cut-off.xml.bz2"
    assert "cut off" in cli.error("mahout", "wikipediaXMLSplitter", "-d", cut_off, "-o", "wikipedia/chunks", "-c", "5")
    assert len(list((cli.folder / "wikipedia/chunks").iterdir())) == 4
