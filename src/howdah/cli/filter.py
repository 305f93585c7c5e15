from typing import Annotated, Any

from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, ModelFile, Reading, Threads, load_to_score
from howdah.cli.parameters import Argument, Option
from howdah.cli.printing import print_lines
from howdah.cli.progress import progress, say
from howdah.output import json_line


def filter(
    model_file: ModelFile,
    inputs: Annotated[list[str] | None, Argument("[INPUT...]", "Files, folders or globs. By default, standard input.")],
    reading: Reading,
    cluster: Cluster,
    keep: Annotated[list[str] | None, Option(metavar="LABEL", help="The label to keep. It may be repeated.")] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Leave out what --keep would keep, and keep the rest.")
    ] = None,
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            use="written",
            help="A file, or a folder for several; - is standard output.",
        ),
    ] = "-",
    rejects: Annotated[
        str | None, Option(metavar="PATH", use="written", help="Write the documents that are not kept here.")
    ] = None,
    threshold: Annotated[float | None, Option(metavar="P", help="Keep those whose probability reaches this.")] = None,
    precision: Annotated[
        float | None, Option(metavar="RATE", help="Keep as many as it can while this share of them should be right.")
    ] = None,
    share: Annotated[float | None, Option(metavar="RATE", help="Keep this share of all: the most probable.")] = None,
    score_column: Annotated[str | None, Option(metavar="NAME", help="Add the probability under this name.")] = None,
    resume: Annotated[bool, Option(help="Do only what an earlier run into this folder left undone.")] = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Keep the documents that get a label, as they were written."""
    model = load_to_score(model_file)
    corpus = reading.open(inputs or (None if reading.from_ else ["-"]))
    options: dict[str, Any] = {"threshold": threshold, "share": share, "precision": precision}
    options |= {"keep": keep, "drop": drop, "rejects": rejects, "score_column": score_column, "resume": resume}
    if cluster.spark:
        with cluster.running("Filtering", corpus) as spark:
            done = spark.filter(model, corpus, output, **options, partitions=cluster.partitions)
    else:
        with progress("Filtering", corpus, wanted="-" not in (output, rejects)):
            done = model.filter(corpus, output, **options, threads=threads)
    reached = (
        ""
        if share is None and precision is None
        else f", {'dropping ' * bool(drop)}from a probability of {done.threshold} up"
    )
    line = json_line(vars(done)) if as_json else f"Read {done.read:,} documents, and kept {done.kept:,}{reached}."
    if "-" in (output, rejects):
        say(line)
    else:
        print_lines([line])
