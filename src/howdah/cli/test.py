from pathlib import Path
from typing import Annotated

from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, Inputs, ModelFile, Reading, Threads, load_to_score
from howdah.cli.parameters import Option
from howdah.cli.printing import console, print_lines
from howdah.cli.progress import progress, say
from howdah.errors import HowdahError
from howdah.output import json_line, printable


def test(
    model_file: ModelFile,
    inputs: Inputs,
    reading: Reading,
    cluster: Cluster,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page to share.")] = None,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled documents."""
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise HowdahError(f"--report writes a web page. End its name with .html, unlike {report}.")
    model, corpus = load_to_score(model_file), reading.open(inputs)
    if cluster.spark:
        with cluster.running("Testing", corpus) as spark:
            evaluation = spark.evaluate(model, corpus, report=report, partitions=cluster.partitions)
    else:
        with progress("Testing", corpus):
            evaluation = model.evaluate(corpus, report=report, threads=threads)
    if report is not None:
        say(f"Wrote {printable(report)}. It quotes some of the test documents.")
    if as_json:
        print_lines([json_line(evaluation.summary())])
        return
    from howdah.reports import terminal

    screen = console()
    for part in terminal.report(evaluation, screen.width):
        screen.print(part)
