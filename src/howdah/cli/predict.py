import sys
from os.path import exists
from typing import Annotated, Any

from typer import Argument, Option

from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, ExactCells, KeepColumns, ModelFile, Reading, Threads, load_to_score
from howdah.cli.printing import print_lines, print_result
from howdah.cli.progress import progress, say
from howdah.errors import HowdahError, quoted
from howdah.output import UNKNOWN_LABEL, json_line, printable


def predict(
    model_file: ModelFile,
    reading: Reading,
    cluster: Cluster,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Files or folders.", show_default="standard input")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to label. It may be repeated.")] = None,
    top: Annotated[int | None, Option(metavar="K", help="Give the K most probable labels.")] = None,
    threshold: Annotated[float, Option(metavar="P", help="Answer unknown below this probability.")] = 0.0,
    scores: Annotated[bool, Option("--scores", help="Add each label's linear score.")] = False,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write a .csv, .tsv, .jsonl or .parquet file.")
    ] = None,
    keep_columns: KeepColumns = False,
    exact_cells: ExactCells = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Label documents: a line of id, label and probability for each."""
    from howdah.documents.memory import as_corpus

    has_input = bool(inputs or reading.from_)
    if text and has_input:
        raise HowdahError("Give either --text or input files, not both. Put quotes around a text with spaces.")
    if inputs and " " in inputs[0] and not any(mark in inputs[0] for mark in "/.*") and not exists(inputs[0]):
        raise HowdahError(f"There is no file or folder {quoted(inputs[0])}. To label these words, give --text.")
    if keep_columns and output is None:
        raise HowdahError("--keep-columns needs a file to write to. Give -o FILE.")
    if cluster.spark and not (has_input and output):
        raise HowdahError("With --spark, the executors read and write. Give input files and -o FOLDER.parquet.")
    if not (text or has_input) and sys.stdin.isatty():
        say("Type a text on each line, and then Ctrl-D.")
    model, corpus = load_to_score(model_file), as_corpus(text) if text else reading.open(inputs if has_input else ["-"])
    wanted: dict[str, Any] = {"top": top, "threshold": threshold, "scores": scores}
    if output is None:
        with progress("Predicting", corpus, wanted=not sys.stdout.isatty()):
            print_lines(map(json_line if as_json else _tabbed, model.predict_rows(corpus, **wanted, threads=threads)))
        return
    wanted |= {"keep_columns": keep_columns, "exact_cells": exact_cells}
    if cluster.spark:
        with cluster.running("Predicting", corpus) as spark:
            documents = spark.predict_to(model, corpus, output, **wanted, partitions=cluster.partitions)
    else:
        with progress("Predicting", corpus):
            documents = model.predict_to(corpus, output, **wanted, threads=threads)
    print_result({"documents": documents} if as_json else [f"Wrote {documents:,} rows to {output}."])


def _tabbed(record: dict[str, Any]) -> str:
    label, probability = record["label"], record["probability"]
    if record.get("labels") or ("labels" in record and probability is not None):
        label = ", ".join(map(str, record["labels"])) or "(none)"
    cells = [
        record["id"],
        UNKNOWN_LABEL if label is None else label,
        "" if probability is None else _rounded(probability),
    ]
    for other in record.get("top", [])[record["label"] is not None :]:
        cells += [other["label"], _rounded(other["probability"])]
    cells += [f"{name}={score:.6g}" for name, score in record.get("scores", {}).items()]
    return "\t".join(map(printable, cells))


def _rounded(probability: float) -> str:
    return f"{min(probability, 0.999):.3f}"  # rounding must not promise certainty
