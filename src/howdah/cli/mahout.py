"""`howdah mahout`: import and export, and Mahout's train and test commands with Mahout's flags."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import howdah
from howdah.cli.cluster import Cluster
from howdah.cli.options import ModelFile, ModelOutput
from howdah.cli.parameters import Argument, Option
from howdah.cli.printing import print_lines, print_result, save_and_describe
from howdah.cli.progress import progress, say
from howdah.errors import HowdahError
from howdah.output import printable

ModelType = Literal["bayes", "cbayes"]
TypeFlag = Annotated[ModelType, Option("-type", "--classifierType", case_sensitive=False)]
GramSize = Annotated[int, Option("-ng", "--gramSize", help="The longest n-gram.")]
DataSource = Annotated[Literal["hdfs", "hbase"], Option("-source", "--dataSource", case_sensitive=False)]
AS_MAHOUT_READS: dict[str, Any] = {"format": "tabbed", "similar_labels": "keep", "label_separator": "none"}


def import_(
    folder: Annotated[Path, Argument(metavar="DIR", help="A Mahout 0.4 to 0.6 model directory.", use="read")],
    type: Annotated[ModelType, Option(help="What it was trained as. Mahout does not save that.")],
    output: ModelOutput,
    alpha: Annotated[float | None, Option(metavar="A", show_default="found from the model")] = None,
    ngrams: Annotated[int | None, Option(metavar="N", show_default="that of the longest feature")] = None,
    analyzer: Annotated[
        str | None, Option(metavar="CLASS", help="The Lucene analyzer that prepared its text. It is then applied.")
    ] = None,
) -> None:
    """Turn a Mahout model into a Howdah model."""
    from howdah.mahout import import_model

    save_and_describe(import_model(folder, type, alpha=alpha, ngrams=ngrams, analyzer=analyzer), output, as_json=False)


def export(
    model_file: ModelFile, output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The directory.")]
) -> None:
    """Write a model that was trained with --weighting mahout --tokenizer whitespace for Mahout."""
    from howdah.mahout import export_model

    model = howdah.load(model_file)
    export_model(model, output)
    settings = model.settings
    print_result([f"Wrote {output}. Give Mahout: -type {settings.algorithm} -ng {settings.ngrams} -a {settings.alpha}"])
    if settings.ngrams > 1:
        say("Mahout has a fault that cuts other n-grams in testing than in training, so its scores will differ.")


def trainclassifier(
    input: Annotated[str, Option("-i", "--input", help="A folder of files of label TAB tokens.")],
    output: Annotated[Path, Option("-o", "--output", help="The model directory.")],
    type: TypeFlag = "bayes",
    gram_size: GramSize = 1,
    alpha: Annotated[float, Option("-a", "--alpha")] = 1.0,
    min_df: Annotated[int, Option("-mf", "--minDf")] = 1,
    min_support: Annotated[int, Option("-ms", "--minSupport")] = 1,
    source: DataSource = "hdfs",
    skip_cleanup: Annotated[bool, Option("-sc", "--skipCleanup", help="Write the counts too.")] = False,
) -> None:
    """Train as Mahout does, and write a Mahout model directory."""
    from howdah.mahout.exporting import AS_MAHOUT, export_model

    _refuse_hbase(source)
    corpus = howdah.read(input, **AS_MAHOUT_READS)
    settings: dict[str, Any] = {**AS_MAHOUT, "min_df": max(min_df, 1), "min_count": max(min_support, 1)}
    with _by_way_of_convert(), progress("Training", corpus):
        model = howdah.train(corpus, algorithm=type, alpha=alpha, ngrams=gram_size, **settings)
        export_model(model, output, intermediate=skip_cleanup)
    print_result([*model.describe(), f"Wrote {output}."])


def testclassifier(
    model_folder: Annotated[Path, Option("-m", "--model", help="A Mahout model directory.")],
    test_folder: Annotated[str, Option("-d", "--testDir", help="A folder of files of label TAB tokens.")],
    cluster: Cluster,
    type: TypeFlag = "bayes",
    gram_size: GramSize = 1,
    alpha: Annotated[float | None, Option("-a", "--alpha", show_default="the model's")] = None,
    default: Annotated[str, Option("-default", "--defaultCat", help="The name for unknown.")] = "unknown",
    encoding: Annotated[str, Option("-e", "--encoding")] = "UTF-8",
    source: DataSource = "hdfs",
    method: Annotated[
        Literal["sequential", "mapreduce"], Option("-method", "--method", case_sensitive=False)
    ] = "sequential",
    verbose: Annotated[bool, Option("-v", "--verbose", help="Print a line for each document.")] = False,
) -> None:
    """Test a Mahout model, and print Mahout's report. -method mapreduce runs on Spark."""
    from howdah.core.scoring import answer_batches
    from howdah.learning.features import token_counts
    from howdah.mahout import import_model, report
    from howdah.model.model import state_of

    _refuse_hbase(source)
    if cluster.spark and method != "mapreduce":
        raise HowdahError("--spark needs -method mapreduce.")
    model = import_model(model_folder, type, alpha=alpha, ngrams=gram_size)
    state = state_of(model)
    if any(" " in state.counts.term(j) for j in (token_counts(state.counts.hashes) > gram_size).nonzero()[0][:9]):
        say(f"The model has n-grams longer than -ng {gram_size}, which are not used.")
    corpus = howdah.read(test_folder, encoding=encoding, **AS_MAHOUT_READS)
    if verbose:
        with _by_way_of_convert():
            for batch, answers in answer_batches(state, corpus.batches(), 1):
                rows = zip(batch.ids.to_pylist(), batch.labels.to_pylist(), answers.labels(), strict=True)
                for id, truth, answer in rows:
                    say(printable(f"Line {id} Expected Label: {truth} Classified Label: {answer or default}"))
    if method == "mapreduce":
        cluster.spark = cluster.spark or "local[*]"
        with _by_way_of_convert(), cluster.running("Testing", corpus) as spark:
            evaluation = spark.evaluate(model, corpus, partitions=cluster.partitions)
        if "://" not in test_folder:
            report.write_counts(evaluation, default, Path(f"{Path(test_folder).absolute()}-output"))
    else:
        with _by_way_of_convert(), progress("Testing", corpus):
            evaluation = model.evaluate(corpus)
        print_lines(report.summary(evaluation))
    print_lines(report.confusion_matrix(evaluation, default))


@contextmanager
def _by_way_of_convert() -> Iterator[None]:
    """The readers' messages name flags that Mahout's commands lack."""
    try:
        yield
    except HowdahError as error:
        if not re.search(r"--(skip-bad|quotes|encoding|text-column)\b", str(error)):
            raise
        raise HowdahError(
            f"{error} This command has only Mahout's flags. Give the others to `howdah convert INPUT -o FILE.txt`, and "
            "use that file."
        ) from None


def _refuse_hbase(source: str) -> None:
    if source == "hbase":
        raise HowdahError(
            "Howdah needs no HBase: its model files are memory-mapped, so they may be larger than memory. "
            "Use `howdah train`, or -source hdfs."
        )
