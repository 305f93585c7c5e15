import sys
from os.path import exists
from typing import TYPE_CHECKING, Annotated, Any

from howdah.cli.cluster import Cluster
from howdah.cli.options import (
    AsJson,
    ExactCells,
    KeepColumns,
    ModelFile,
    Precision,
    Reading,
    Threads,
    Threshold,
    load_to_score,
)
from howdah.cli.parameters import Argument, Option
from howdah.cli.printing import print_result, print_utf8
from howdah.cli.progress import progress, say
from howdah.errors import HowdahError, quoted
from howdah.machine import END_OF_INPUT
from howdah.parallel import thread_count
from howdah.refusals import refuse_clashes

if TYPE_CHECKING:
    from howdah.core.state import State
    from howdah.documents.corpus import Corpus


def predict(
    model_file: ModelFile,
    reading: Reading,
    cluster: Cluster,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Files or folders. By default, standard input.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to label. It may be repeated.")] = None,
    top: Annotated[int | None, Option(metavar="K", help="Give the K most probable labels.")] = None,
    threshold: Threshold = 0.0,
    precision: Precision = None,
    label: Annotated[
        str | None, Option(metavar="L", help="Add this label's probability. --precision is then for it alone.")
    ] = None,
    scores: Annotated[bool, Option("--scores", help="Add each label's linear score.")] = False,
    output: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="FILE", use="written", help="Write a .csv, .tsv, .jsonl, .parquet or .xlsx file."
        ),
    ] = None,
    fill: Annotated[bool, Option(help="Write the input's table, with its empty label cells filled.")] = False,
    keep_columns: KeepColumns = False,
    exact_cells: ExactCells = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Label documents: a line of id, label and probability for each."""
    from howdah.core.wanted import Wanted
    from howdah.documents.memory import as_corpus
    from howdah.model.model import state_of
    from howdah.operations.predict_lines import predict_lines

    has_input = bool(inputs or reading.from_)
    if text and has_input:
        raise HowdahError("Give either --text or input files, not both. Put quotes around a text with spaces.")
    if inputs and " " in inputs[0] and not any(mark in inputs[0] for mark in "/.*") and not exists(inputs[0]):
        raise HowdahError(f"There is no file or folder {quoted(inputs[0])}. To label these words, give --text.")
    if (keep_columns or fill) and output is None:
        raise HowdahError(f"{'--fill' if fill else '--keep-columns'} needs a file to write to. Give -o FILE.")
    if fill and cluster.spark:
        refuse_clashes("--fill", "--spark")
    if cluster.spark and not (has_input and output):
        raise HowdahError("With --spark, the executors read and write. Give input files and -o FOLDER.parquet.")
    if not (text or has_input) and sys.stdin.isatty():
        say(f"Type a text on each line, and then {END_OF_INPUT}.")
    model = load_to_score(model_file)
    corpus = as_corpus(text) if text else reading.open(inputs if has_input else ["-"])
    state = state_of(model)
    wanted: dict[str, Any] = {
        "top": top,
        "threshold": threshold,
        "scores": scores,
        "label": label,
        "precision": precision,
    }
    if output is None:
        with progress("Predicting", corpus, wanted=not sys.stdout.isatty()):
            print_utf8(predict_lines(state, corpus, Wanted.of(state, **wanted), as_json, thread_count(threads)))
        _say_if_unfamiliar(state, corpus)
        return
    wanted |= {"keep_columns": keep_columns, "exact_cells": exact_cells}
    if cluster.spark:
        with cluster.running("Predicting", corpus) as spark:
            documents = spark.predict_to(model, corpus, output, **wanted, partitions=cluster.partitions)
    else:
        with progress("Predicting", corpus):
            documents = model.predict_to(corpus, output, **wanted, fill=fill, threads=threads)
    _say_if_unfamiliar(state, corpus)
    if fill:
        marks = ["Each answer has a copy beside it, which marks it as not yet checked."] * bool(documents)
        print_result({"filled": documents} if as_json else [f"Wrote {output}. Cells filled: {documents:,}.", *marks])
    else:
        print_result({"documents": documents} if as_json else [f"Wrote {documents:,} rows to {output}."])


def _say_if_unfamiliar(state: "State", corpus: "Corpus") -> None:
    from howdah.core.drift import Watch

    if warning := Watch(state).warning(corpus.tally):
        say(warning)
