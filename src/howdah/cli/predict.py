import sys
from os.path import exists
from typing import Annotated, Any

from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, ExactCells, KeepColumns, ModelFile, Reading, Threads, load_to_score
from howdah.cli.parameters import Argument, Option
from howdah.cli.printing import print_result, print_utf8
from howdah.cli.progress import progress, say
from howdah.errors import HowdahError, quoted
from howdah.parallel import thread_count


def predict(
    model_file: ModelFile,
    reading: Reading,
    cluster: Cluster,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Files or folders. By default, standard input.")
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
    from howdah.core.predictions import Wanted
    from howdah.core.scoring import checked
    from howdah.documents.memory import as_corpus
    from howdah.model.model import state_of
    from howdah.operations.predict_lines import predict_lines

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
            state = state_of(model)
            print_utf8(predict_lines(state, corpus, checked(state, Wanted(**wanted)), as_json, thread_count(threads)))
        return
    wanted |= {"keep_columns": keep_columns, "exact_cells": exact_cells}
    if cluster.spark:
        with cluster.running("Predicting", corpus) as spark:
            documents = spark.predict_to(model, corpus, output, **wanted, partitions=cluster.partitions)
    else:
        with progress("Predicting", corpus):
            documents = model.predict_to(corpus, output, **wanted, threads=threads)
    print_result({"documents": documents} if as_json else [f"Wrote {documents:,} rows to {output}."])
