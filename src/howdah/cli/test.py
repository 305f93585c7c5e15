from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, Inputs, ModelFile, Reading, Threads, load_to_score
from howdah.cli.printing import console, print_lines
from howdah.cli.progress import progress
from howdah.output import json_line


def test(
    model_file: ModelFile,
    inputs: Inputs,
    reading: Reading,
    cluster: Cluster,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled documents."""
    model, corpus = load_to_score(model_file), reading.open(inputs)
    if cluster.spark:
        with cluster.running("Testing", corpus) as spark:
            evaluation = spark.evaluate(model, corpus, partitions=cluster.partitions)
    else:
        with progress("Testing", corpus):
            evaluation = model.evaluate(corpus, threads=threads)
    if as_json:
        print_lines([json_line(evaluation.summary())])
        return
    from howdah.evaluation.terminal import report

    screen = console()
    for part in report(evaluation, screen.width):
        screen.print(part)
