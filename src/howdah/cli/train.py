import howdah
from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, Inputs, Learning, ModelOutput, Reading, Threads
from howdah.cli.printing import describe, print_result
from howdah.cli.progress import progress


def train(
    inputs: Inputs,
    output: ModelOutput,
    learning: Learning,
    reading: Reading,
    cluster: Cluster,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Learn a model from labelled documents."""
    corpus = reading.open(inputs)
    corpus.check_output(output)
    if cluster.spark:
        with cluster.running("Training", corpus) as spark:
            model = spark.train(corpus, **vars(learning), threads=threads, partitions=cluster.partitions)
    else:
        with progress("Training", corpus):
            model = howdah.train(corpus, **vars(learning), threads=threads)
    model.save(output)
    summary = {**model.summary(), "skipped": corpus.tally.skipped, "notes": corpus.tally.notes}
    print_result(summary if as_json else [*describe(model), f"Saved {output}."])
