from pathlib import Path
from typing import Annotated, Any

from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, Inputs, ModelFile, Precision, Reading, Threads, Threshold, load_to_score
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
    report: Annotated[
        Path | None, Option(metavar="FILE.html", use="written", help="Also write a page to share.")
    ] = None,
    label: Annotated[
        str | None,
        Option(metavar="L", help="Also measure how well this label is ranked. --precision is then for it alone."),
    ] = None,
    threshold: Threshold = 0.0,
    precision: Precision = None,
    fail_under: Annotated[
        float, Option(metavar="RATE", help="Exit with status 1 if the accuracy on new texts is lower.")
    ] = 0.0,
    against: Annotated[
        Path | None, Option(metavar="MODEL", use="read", help="An older model, to tell whether this one is better.")
    ] = None,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled documents."""
    from howdah.core.wanted import check_rate

    check_rate("--fail-under", fail_under)
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise HowdahError(f"--report writes a web page. End its name with .html, unlike {report}.")
    model = load_to_score(model_file)
    corpus = reading.open(inputs)
    options: dict[str, Any] = {"label": label, "threshold": threshold, "precision": precision, "report": report}
    options["against"] = None if against is None else load_to_score(against)
    if cluster.spark:
        with cluster.running("Testing", corpus) as spark:
            evaluation = spark.evaluate(model, corpus, **options, partitions=cluster.partitions)
    else:
        with progress("Testing", corpus):
            evaluation = model.evaluate(corpus, **options, threads=threads)
    if report is not None:
        say(f"Wrote {printable(report)}. It quotes some of the test documents.")
    if as_json:
        print_lines([json_line(evaluation.summary())])
    else:
        from howdah.reports import terminal

        screen = console()
        for part in terminal.report(evaluation, screen.width):
            screen.print(part)
    evaluation.require(fail_under)
