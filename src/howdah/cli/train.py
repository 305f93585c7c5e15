import howdah
from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, Inputs, Learning, Memory, ModelOutput, Reading, Threads
from howdah.cli.printing import save_and_describe
from howdah.cli.progress import progress, say
from howdah.refusals import refuse_clashes
from howdah.settings import Settings

FEW_DOCUMENTS, LOW_ACCURACY = 5_000, 0.85


def train(
    inputs: Inputs,
    output: ModelOutput,
    learning: Learning,
    reading: Reading,
    cluster: Cluster,
    threads: Threads = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Learn a model from labelled documents."""
    corpus = reading.open(inputs, output)
    if cluster.spark:
        refuse_clashes("--spark", *Settings(**vars(learning)).facts, *["--memory"] * bool(memory))
        with cluster.running("Training", corpus) as spark:
            model = spark.train(corpus, **vars(learning), threads=threads, partitions=cluster.partitions)
    else:
        with progress("Training", corpus):
            model = howdah.train(corpus, **vars(learning), threads=threads, memory=memory)
    if learning.refine and not model.settings.refine:
        say("Held-back documents did not show that --refine helps, so the Bayes model is kept as it is.")
    save_and_describe(model, output, as_json, corpus)
    is_weak = model.documents < FEW_DOCUMENTS and (model.estimated_accuracy or 0) < LOW_ACCURACY
    if (
        is_weak
        and not (learning.encoder or as_json)
        and (learning.algorithm, learning.weighting) == ("auto", "log-tfidf")
    ):
        say("With so few documents, --encoder Xenova/all-MiniLM-L6-v2 often does better on English.")
