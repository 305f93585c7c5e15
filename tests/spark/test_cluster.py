import datetime
import os
import random
import shutil
import signal
import subprocess

import pandas as pd
import pyarrow.parquet as pq
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.ml.feature import StringIndexer
from pyspark.ml.tuning import CrossValidator

import howdah
import howdah.spark
from howdah import HowdahError
from howdah.mahout import export_model, import_model, sequence_file
from howdah.spark import jobs
from tests.corpus.test_remembered_columns import FLAGS, tickets
from tests.samples import (
    GOLDEN,
    LABELS,
    ROOT,
    TEXTS,
    TICKETS,
    WEIGHTINGS,
    multi_label_corpus,
    payments,
    random_corpus,
    write_jsonl,
)
from tests.servers import free_port
from tests.spark.conftest import SPARK_HOME


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    texts, labels = random_corpus(3000)
    rows = sorted(zip([*labels, " ", "rare"], [*texts, "no label", texts[0]], strict=True))  # partitions lack labels
    return howdah.read(write_jsonl(tmp_path_factory.mktemp("data") / "a.jsonl", *list(zip(*rows, strict=True))[::-1]))


@pytest.mark.parametrize(("weighting", "partitions"), list(zip(WEIGHTINGS, [17, 1, 2, 3, 2], strict=True)))
def test_the_model_is_the_local_one_to_the_byte(spark, corpus, weighting, partitions):
    model = howdah.spark.train(corpus, weighting=weighting, partitions=partitions)
    assert corpus.tally.skipped == {"no label": 1}
    assert model.to_bytes() == howdah.train(corpus, weighting=weighting).to_bytes()


def test_several_labels(spark):
    texts, labels = multi_label_corpus(500)
    frame = spark.createDataFrame(list(zip(texts, labels, strict=True)), "text string, label array<string>")
    model, local = (
        train(*data, multi_label=True)
        for train, data in [(howdah.spark.train, [frame]), (howdah.train, [texts, labels])]
    )
    assert model.to_bytes() == local.to_bytes()
    assert howdah.spark.evaluate(model, frame).summary() == local.evaluate(texts, labels).summary()
    first, second = (howdah.train(texts[part], labels[part], multi_label=True) for part in (slice(20), slice(60)))
    expected = second.evaluate(texts, labels, against=first).summary()
    assert howdah.spark.evaluate(second, frame, against=first).summary() == expected
    assert [row.prediction for row in howdah.spark.predict(model, frame).collect()] == local.predict(texts)
    with pytest.raises(HowdahError, match="does not run on Spark"):
        howdah.spark.train(frame, refine=True)


def test_the_executors_get_the_encoder_from_the_driver(spark, encoder, tmp_path):
    shutil.copytree(encoder, tmp_path / "mine", ignore=shutil.ignore_patterns("model.onnx"))
    (tmp_path / "mine/sentence_bert_config.json").write_text('{"max_seq_length": 77}')  # which no cache has
    corpus = howdah.read(TICKETS / "test.jsonl")
    model, local = (train(corpus, encoder=tmp_path / "mine") for train in (howdah.spark.train, howdah.train))
    assert model.to_bytes() == local.to_bytes()
    test = howdah.read(TICKETS / "train.jsonl")
    assert howdah.spark.evaluate(model, test, precision=0.9).summary() == local.evaluate(test, precision=0.9).summary()


def test_a_model_with_word_vectors_is_used_but_not_trained(spark):
    corpus, test = (howdah.read(TICKETS / f"{part}.jsonl") for part in ("test", "train"))
    model = howdah.train(corpus, unlabelled=test)
    assert howdah.spark.evaluate(model, test).summary() == model.evaluate(test).summary()
    with pytest.raises(howdah.HowdahError, match="Cannot use --unlabelled with --spark"):
        howdah.spark.train(corpus, unlabelled=test)


def test_the_executors_send_large_values_in_slices(spark, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_BYTES", 500)
    corpus = howdah.read(TICKETS / "train.jsonl")
    assert howdah.spark.train(corpus, partitions=3).to_bytes() == howdah.train(corpus).to_bytes()


def test_skipping_every_row_is_a_failure(spark, base_model, tmp_path):
    (tmp_path / "a.jsonl").write_text("broken\n" * 3)
    corpus = howdah.read(tmp_path / "a.jsonl", skip_bad=True)
    with pytest.raises(HowdahError, match="No document is left"):
        howdah.spark.predict_to(base_model, corpus, tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()


def test_spark_reads_what_filter_makes_of_its_own_parquet(spark, base_model, tmp_path):
    chance = random.Random(0)
    leaves = [
        "cast(id as tinyint)",
        "cast(id * 1.25 as decimal(7, 2))",
        "cast(id * 1.25 as decimal(17, 3))",
        "cast(id * 1.25 as decimal(38, 9))",
        "timestamp'9999-12-31 23:59:59.999999'",
        "timestamp_ntz'2024-02-29 01:02:03.000004'",
        "date'1900-01-01' + cast(id as int)",
        "cast(concat('x', id % 3) as binary)",
        "concat('label', id % 3)",
        "id / 7",
    ]

    def column(depth):
        shapes = ["array({0}, null)", "named_struct('a', {0}, 'b', {1})", "map('k', {0})"]
        value = chance.choice(shapes).format(column(depth - 1), column(depth - 1)) if depth else chance.choice(leaves)
        return f"if(id % 5 = {chance.randrange(7)}, null, {value})"

    for number in range(6):
        source, kept = tmp_path / f"in{number}", tmp_path / f"out{number}"
        columns = [f"{column(chance.randrange(3))} as c{place}" for place in range(6)]
        spark.range(0, 20, 1, 1).selectExpr("id", "'refund' as text", *columns).write.parquet(str(source))
        base_model.filter(howdah.read(source), kept, keep=base_model.labels)
        before, after = (spark.read.parquet(str(path)) for path in (source, kept))
        assert after.schema == before.schema
        as_text = [frame.orderBy("id").selectExpr("cast(struct(*) as string)").collect() for frame in (before, after)]
        assert as_text[0] == as_text[1]


def test_pruning_and_folders(spark, tmp_path):
    for number, (text, label) in enumerate(zip(*random_corpus(200), strict=True)):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / str(number)).write_text(text)
    folder, settings = howdah.read(tmp_path), {"min_df": 2, "min_count": 4}
    assert (
        howdah.spark.train(folder, partitions=5, **settings).to_bytes() == howdah.train(folder, **settings).to_bytes()
    )


@pytest.mark.parametrize("partitions", [1, 5])
def test_the_report_is_the_local_one(spark, corpus, partitions):
    model = howdah.train(*random_corpus(300, seed=1))
    assert howdah.spark.evaluate(model, corpus, partitions=partitions).summary() == model.evaluate(corpus).summary()


def test_the_executors_write_the_local_predictions(spark, corpus, tmp_path):
    model = howdah.train(corpus)
    model.predict_to(corpus, tmp_path / "local.parquet", top=2)
    for partitions in (5, 3):
        assert howdah.spark.predict_to(model, corpus, tmp_path / "out.parquet", top=2, partitions=partitions) == 3002
    assert len(os.listdir(tmp_path / "out.parquet")) == 4
    assert pq.read_table(tmp_path / "out.parquet") == pq.read_table(tmp_path / "local.parquet")
    with pytest.raises(HowdahError, match="not a folder of parts"):
        howdah.spark.predict_to(model, corpus, tmp_path / "local.parquet")


def test_joined_columns_are_remembered_as_they_are_locally(spark, saved, tmp_path):
    path = saved(tickets())
    model = howdah.spark.train(howdah.read(path, **FLAGS), partitions=2)
    assert model.to_bytes() == howdah.train(howdah.read(path, **FLAGS)).to_bytes()
    howdah.spark.predict_to(model, howdah.read(path), tmp_path / "out.parquet", partitions=2)
    assert pq.read_table(tmp_path / "out.parquet")["probability"].to_pylist() == list(model.predict_proba(TEXTS).max(1))


def test_bad_input_gets_the_local_message(spark, tmp_path):
    (path := tmp_path / "a.txt").write_text("a\tone\nb\ttwo\n" * 50_000 + "broken\n")
    with pytest.raises(HowdahError) as local:
        howdah.train(howdah.read(path))
    with pytest.raises(HowdahError) as remote:
        howdah.spark.train(howdah.read(path), partitions=3)
    assert str(remote.value) == str(local.value)


def test_similar_labels_in_different_partitions(spark, tmp_path):
    (path := tmp_path / "a.txt").write_text("Spam\tone\n" * 9 + "ham\ttwo\n" * 30 + "spam\tthree\n" * 10)
    with pytest.raises(HowdahError, match="'Spam' and 'spam'"):
        howdah.spark.train(howdah.read(path), partitions=3)
    assert howdah.spark.train(howdah.read(path, similar_labels="merge"), partitions=3).labels == ["ham", "spam"]


def test_a_pipeline_is_fitted_saved_and_loaded(spark, tmp_path):
    frame = spark.createDataFrame(list(zip(TEXTS, LABELS, strict=True)), ["body", "label"])
    Pipeline(stages=[howdah.spark.HowdahClassifier(inputCol="body", ngrams=1)]).save(str(tmp_path / "pipeline"))
    Pipeline.load(str(tmp_path / "pipeline")).fit(frame).save(str(tmp_path / "model"))
    fitted, local = PipelineModel.load(str(tmp_path / "model")), howdah.train(TEXTS, LABELS, ngrams=1)
    assert fitted.stages[0].model.to_bytes() == local.to_bytes()
    rows = fitted.transform(spark.createDataFrame([("parcel",), ("zzz",), (None,)], ["body"])).collect()
    assert [row.prediction for row in rows] == ["shipping", None, None]
    assert rows[0].probability == local.predict_proba(["parcel"]).max()
    with pytest.raises(HowdahError, match="no column 'text'"):
        howdah.spark.train(frame)


def test_cross_validation_after_a_string_indexer(spark):
    texts, labels = multi_label_corpus(200)
    rows = [(text, own[0]) for text, own in zip(texts[::2], labels[::2], strict=True)] + [
        ("", "label0"),
        ("zzz", "label1"),
    ]
    frame = spark.createDataFrame(rows, ["text", "name"]).coalesce(1)
    frame = StringIndexer(inputCol="name", outputCol="label").fit(frame).transform(frame)
    classifier = howdah.spark.HowdahClassifier()
    search = CrossValidator(
        estimator=classifier,
        estimatorParamMaps=[{classifier.ngrams: 1}],
        evaluator=MulticlassClassificationEvaluator(),
        numFolds=2,
    ).fit(frame)
    assert search.avgMetrics[0] > 0.5
    first = search.transform(frame).first()
    assert list(first.probability) == list(search.bestModel.model.predict_proba([first.text])[0])


def test_the_executors_filter_as_one_machine_does(spark, corpus, tmp_path):
    model = howdah.train(corpus)
    local = model.filter(corpus, f"{tmp_path}/local/", keep="label1", share=0.2)
    assert howdah.spark.filter(model, corpus, f"{tmp_path}/spark/", keep="label1", share=0.2) == local
    assert (tmp_path / "spark/a.jsonl").read_bytes() == (tmp_path / "local/a.jsonl").read_bytes()
    howdah.spark.filter(model, corpus, f"{tmp_path}/rest/", drop="label1", share=0.2, rejects=tmp_path / "dropped")
    assert (tmp_path / "dropped/a.jsonl").read_bytes() == (tmp_path / "local/a.jsonl").read_bytes()


@pytest.mark.parametrize("local_time", ["date'2000-01-01'", "timestamp_ntz'9999-12-31 01:02:03'"])
def test_spark_reads_its_own_parquet_back_from_a_filter(spark, base_model, tmp_path, local_time):
    spark.sql(
        f"""select 'refund card' text, timestamp'9999-12-31' far, {local_time} local, cast(1.5 as decimal(7, 2)) price,
        array(named_struct('at', timestamp'2024-02-29 12:00:00.123456')) events, map('a', 1L) counts"""
    ).write.parquet(f"{tmp_path}/in")
    base_model.filter(howdah.read(tmp_path / "in"), tmp_path / "out", keep="billing", share=1, score_column="p")
    before, after = (spark.read.parquet(f"{tmp_path}/{name}") for name in ("in", "out"))
    assert after.dtypes == [*before.dtypes, ("p", "double")]
    assert (
        after.drop("p").selectExpr("to_json(struct(*))").collect() == before.selectExpr("to_json(struct(*))").collect()
    )


def test_a_session_that_was_running_is_left_running(spark):
    with howdah.spark.session("local[1]") as same:
        assert same is spark
    assert spark.range(3).count() == 3


def test_training_survives_a_killed_executor(spark, tmp_path):
    rows, marker = list(zip(*random_corpus(3000), strict=True)), tmp_path / "killed"

    def kill_the_executor_once(batches):
        from pyspark import TaskContext

        for batch in batches:
            yield batch
            if TaskContext.get().partitionId() == 5 and not marker.exists():
                marker.touch()
                # This worker's parent is PySpark's daemon, whose parent is the executor.
                executor = subprocess.check_output(["ps", "-o", "ppid=", "-p", str(os.getppid())])
                os.kill(int(executor), signal.SIGKILL)

    frame = spark.createDataFrame(rows, "text string, label string").repartition(8)
    model = howdah.spark.train(frame.mapInArrow(kill_the_executor_once, frame.schema))
    assert marker.exists()
    assert model.to_bytes() == howdah.train(*zip(*rows, strict=True)).to_bytes()


def test_the_command(master, cli):
    spark = ["--spark", master, "--spark-conf", "spark.executor.memory=600m", "--spark-conf", "spark.cores.max=1"]
    cli("train", "base.jsonl", "-o", "m.howdah", *spark)
    assert (cli.folder / "m.howdah").read_bytes() == (cli.folder / "base.howdah").read_bytes()


def test_the_command_under_spark_submit(master, cli):
    submit = [SPARK_HOME / "bin/spark-submit", "--master", "local[1]", ROOT / "examples/spark_submit.py"]
    arguments = ["test", "base.howdah", "base.jsonl", "--json"]
    done = subprocess.run([*submit, *arguments, "--spark", "submit"], cwd=cli.folder, capture_output=True, text=True)
    assert cli(*arguments) in done.stdout


def test_mahouts_mapreduce_method(master, cli):
    shutil.copytree(GOLDEN / "corpus/test", cli.folder / "test")
    flags = ["-m", GOLDEN / "cbayes_ng1/model", "-d", "test", "-type", "cbayes", "-method", "mapreduce"]
    assert "Confusion Matrix" in cli("mahout", "testclassifier", *flags, "--spark", "local[1]")
    expected = import_model(GOLDEN / "cbayes_ng1/model", "cbayes").evaluate(howdah.read(cli.folder / "test")).pairs
    counts = dict(sequence_file.read(cli.folder / "test-output/part-00000"))
    assert counts == {("__CT", truth, answer or "unknown"): count for (truth, answer), count in expected.items()}


def test_hadoop_reads_an_exported_model(spark, tmp_path):
    terms = ["x" * 128, "水" * 30_000, "😡", *(f"word{i}" for i in range(300))]
    model = howdah.train([" ".join(terms), "b"], ["é", "z"], weighting="mahout", tokenizer="whitespace", ngrams=1)
    export_model(model, tmp_path / "model")
    io, hadoop = spark._jvm.org.apache.hadoop.io, spark._jvm.org.apache.hadoop
    place = hadoop.fs.Path((tmp_path / "model/trainer-tfIdf/trainer-tfIdf/part-00000").as_uri())
    configuration = hadoop.conf.Configuration()
    # Mahout's jar is not here, so another class stands in for the key's, and keys are read raw.
    io.WritableName.addName(io.Text().getClass(), "org.apache.mahout.common.StringTuple")
    reader = io.SequenceFile.Reader(place.getFileSystem(configuration), place, configuration)
    assert reader.getKeyClassName() == "org.apache.mahout.common.StringTuple"
    keys, value = [], reader.createValueBytes()
    while reader.nextRaw(key := io.DataOutputBuffer(), value) >= 0:
        (strings := io.DataInputBuffer()).reset(key.getData(), key.getLength())
        keys.append(tuple(io.Text.readString(strings) for _ in range(strings.readInt())))
        assert value.getSize() == 8
    assert sorted(keys) == sorted([("__WT", "z", "b"), *(("__WT", "é", term) for term in terms)])


def test_what_is_missing_gets_one_message(master, cli):
    train = ["train", "base.jsonl", "-o", "m.howdah", "--spark"]
    assert "Cannot reach the Spark master" in cli.error(*train, f"spark://127.0.0.1:{free_port()}")
    assert "needs Java" in cli.error(*train, "local", env={**os.environ, "JAVA_HOME": str(cli.folder)})
    subprocess.run([os.environ["PYSPARK_PYTHON"], "-m", "venv", "--without-pip", cli.folder / "bare"], check=True)
    error = cli.error(*train, "local", env={**os.environ, "PYSPARK_PYTHON": str(cli.folder / "bare/bin/python")})
    assert "The executors' Python lacks" in error
    assert len(error.splitlines()) <= 2


def test_fields_give_the_same_model_and_answers(spark, tmp_path):
    records, labels = payments(600)
    start = datetime.datetime(2026, 1, 1)
    days = [start + datetime.timedelta(hours=7 * x) for x in range(600)]
    table = pd.DataFrame(records).assign(label=labels, day=days)
    table.to_json(path := tmp_path / "a.jsonl", orient="records", lines=True, date_format="iso")
    frame, fields = spark.createDataFrame(table), ["amount", "day"]
    local = howdah.train(table, labels, fields=fields)
    for data in (frame, howdah.read(path)):
        assert howdah.spark.train(data, fields=fields, partitions=3).to_bytes() == local.to_bytes()
        assert howdah.spark.evaluate(local, data).summary() == local.evaluate(table, labels).summary()
    assert [row.prediction for row in howdah.spark.predict(local, frame).collect()] == local.predict(table)
    stage = howdah.spark.HowdahClassifier(fields=fields).fit(frame)
    assert [row.prediction for row in stage.transform(frame).collect()] == local.predict(table)
    with pytest.raises(howdah.HowdahError, match="'day' is not among the columns"):
        howdah.spark.predict(local, frame.drop("day"))
