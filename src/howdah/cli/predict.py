import sys
from typing import Annotated, Any

from typer import Argument, Option

import howdah
from howdah.cli.options import AsJson, ModelFile, Reading, Threads
from howdah.cli.printing import print_lines
from howdah.cli.progress import progress
from howdah.errors import HowdahError
from howdah.output import UNKNOWN_LABEL, json_line, printable


def predict(
    model_file: ModelFile,
    reading: Reading,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Files or folders.", show_default="standard input")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to label. It may be repeated.")] = None,
    top: Annotated[int | None, Option(metavar="K", help="Give the K most probable labels.")] = None,
    threshold: Annotated[float, Option(metavar="P", help="Answer unknown below this probability.")] = 0.0,
    scores: Annotated[bool, Option("--scores", help="Add each label's linear score.")] = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Label documents: a line of id, label and probability for each."""
    from howdah.corpus.memory import as_corpus
    from howdah.model.predictions import Wanted

    if text and inputs:
        raise HowdahError("Give either --text or input files, not both. Put quotes around a text with spaces.")
    wanted, model = Wanted(threshold, top, scores), howdah.load(model_file)
    corpus = as_corpus(text) if text else reading.open(inputs or ["-"])
    with progress("Predicting", corpus, wanted=not sys.stdout.isatty()):
        for batch, answers in model.stream(corpus, threads=threads):
            ids = list(range(len(batch))) if batch.ids is None else batch.ids.to_pylist()
            print_lines(map(json_line if as_json else _tabbed, answers.records(ids, wanted)))


def _tabbed(record: dict[str, Any]) -> str:
    label, probability = record["label"], record["probability"]
    cells = [
        record["id"],
        UNKNOWN_LABEL if label is None else label,
        "" if probability is None else _rounded(probability),
    ]
    for other in record.get("top", [])[label is not None :]:
        cells += [other["label"], _rounded(other["probability"])]
    cells += [f"{name}={score:.6g}" for name, score in record.get("scores", {}).items()]
    return "\t".join(map(printable, cells))


def _rounded(probability: float) -> str:
    return f"{min(probability, 0.999):.3f}"  # rounding must not promise certainty
