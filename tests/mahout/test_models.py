import io
import shutil

import numpy as np
import pytest
from pytest import approx

import howdah
from howdah import HowdahError
from howdah.mahout import export_model, import_model, sequence_file
from tests.samples import GOLDEN, GOLDEN_RUNS, golden_settings, read_tsv

TEST = howdah.read(GOLDEN / "corpus/test", format="tabbed")
WEIGHTS = "trainer-tfIdf/trainer-tfIdf/part-00000"


def records(folder):
    return {part.relative_to(folder).as_posix(): list(sequence_file.read(part)) for part in folder.rglob("part-*")}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(GOLDEN / "bayes_ng1/model", tmp_path / "model")


@pytest.mark.parametrize("run", GOLDEN_RUNS)
def test_an_import_finds_the_settings_and_scores_as_a_trained_model(run):
    settings = golden_settings(run)
    model = import_model(GOLDEN / run / "model", settings["algorithm"])
    assert (model.settings.alpha, model.settings.ngrams) == (settings["alpha"], settings["ngrams"])
    trained = howdah.train(howdah.read(GOLDEN / "corpus/train"), weighting="mahout", tokenizer="whitespace", **settings)
    assert model.scores(TEST) == approx(trained.scores(TEST), rel=1e-6)
    other = {"bayes": "cbayes", "cbayes": "bayes"}[settings["algorithm"]]
    with pytest.raises(HowdahError, match=f"is a {settings['algorithm']} model"):
        import_model(GOLDEN / run / "model", other)
    with pytest.raises(HowdahError, match=f"trained with alpha {settings['alpha']:g}, not 2"):
        import_model(GOLDEN / run / "model", settings["algorithm"], alpha=2)


@pytest.mark.parametrize(("algorithm", "sign"), [("bayes", -1), ("cbayes", 1)])
def test_an_import_gives_mahouts_scores(algorithm, sign):
    model = import_model(GOLDEN / f"{algorithm}_ng1/model", algorithm)
    rows = read_tsv(GOLDEN / f"{algorithm}_ng1/scores_frozen.tsv")
    expected = sign * np.array([[float(row[label]) for label in model.labels] for row in rows])
    assert model.scores(TEST) == approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("run", GOLDEN_RUNS)
def test_trainclassifier_writes_mahouts_keys_and_values(cli, run):
    given = dict(part.split("=", 1) for part in (GOLDEN / run / "params.txt").read_text().strip().split(" ", 3))
    flags = [
        "-type",
        given["type"].upper(),
        "-ng",
        given["gramSize"],
        "--alpha",
        given["alpha"],
        *given["extra"].split(),
    ]
    cli("mahout", "trainclassifier", "-i", GOLDEN / "corpus/train", "-o", "model", *flags, "-source", "hdfs")
    written = {(file, *key): value for file, own in records(cli.folder / "model").items() for key, value in own}
    expected = {
        tuple(filter(None, (row["file"], row["tag"], row["label"], row["feature"]))): float(row["value"])
        for row in read_tsv(GOLDEN / run / "model.tsv")
    }
    assert written == approx(expected, rel=1e-6, abs=1e-6)


def test_a_rewritten_part_is_mahouts_to_the_byte(monkeypatch):
    original = (GOLDEN / "cbayes_ng3/model" / WEIGHTS).read_bytes()
    start = original.index(b"DoubleWritable") + len("DoubleWritable") + 6
    monkeypatch.setattr(sequence_file, "SYNC", original[start : start + 16])
    sequence_file.write(rewritten := io.BytesIO(), sequence_file.parse(original, "part"))
    assert rewritten.getvalue() == original


def test_long_and_foreign_tokens_survive_a_round_trip(tmp_path):
    texts = ["x" * 300 + " 水😡 \u00a0", "b", "c", "d"]
    model = howdah.train(texts, list("aabb"), weighting="mahout", tokenizer="whitespace", algorithm="cbayes")
    export_model(model, tmp_path / "model")
    assert import_model(tmp_path / "model", "cbayes").scores(texts) == approx(model.scores(texts))


def test_any_number_of_parts(copy):
    whole, weights = import_model(copy, "bayes"), list(sequence_file.read(copy / WEIGHTS))
    for number in range(3):
        with open((copy / WEIGHTS).with_name(f"part-0000{number}"), "wb") as file:
            sequence_file.write(file, weights[number::3])
    assert import_model(copy, "bayes").to_bytes() == whole.to_bytes()
    (copy / WEIGHTS).unlink()
    with pytest.raises(HowdahError, match="a part is missing"):
        import_model(copy, "bayes")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-5], "cut off"),
        (lambda data: b"hello", "not a Hadoop SequenceFile"),
        (lambda data: data.replace(b"StringTuple", b"OtherThings"), "OtherThings"),
        (lambda data: data.replace(b"Writable\0", b"Writable\1"), "compressed"),
    ],
)
def test_a_damaged_or_foreign_part(copy, damage, message):
    (copy / WEIGHTS).write_bytes(damage((copy / WEIGHTS).read_bytes()))
    with pytest.raises(HowdahError, match=message):
        import_model(copy, "bayes")


def test_an_imported_model_says_what_it_cannot_do(cli):
    assert "not calibrated" in cli("mahout", "import", GOLDEN / "bayes_ng1/model", "--type", "bayes", "-o", "m")
    done = cli.run("predict", "m", "--text", "goal")
    assert "sport" in done.stdout
    assert "not calibrated" in done.stderr
    assert "goal" in cli("inspect", "m")
    assert "not calibrated" in cli.error("predict", "m", "--text", "goal", "--threshold", "0.5")


def test_export_refuses_other_scoring_and_replaces_only_a_model(copy, base_model):
    with pytest.raises(HowdahError, match="--weighting mahout --tokenizer whitespace"):
        export_model(base_model, copy)
    model = import_model(copy, "bayes")
    export_model(model, copy)
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(HowdahError, match="left alone"):
        export_model(model, copy)
    assert (copy / "notes.txt").exists()


def test_an_imported_model_applies_its_analyzer(cli):
    folder = GOLDEN / "cbayes_ng1/model"
    cli("mahout", "import", folder, "--type", "cbayes", "--analyzer", "org.apache.lucene.StandardAnalyzer", "-o", "m")
    model, plain = howdah.load(cli.folder / "m"), import_model(folder, "cbayes")
    assert (model.scores(["The GOAL, wins!"]) == plain.scores(["goal wins"])).all()
    assert model.explain("The GOAL, wins!").words == plain.explain("goal wins").words
    assert "howdah mahout import" in cli.error("predict", folder, "--text", "goal")
    assert "howdah train FOLDER" in cli.error("mahout", "trainnb", "-i", "vectors")
