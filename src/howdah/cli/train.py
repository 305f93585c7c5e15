from dataclasses import replace
from typing import Annotated

import howdah
from howdah.cli.cluster import Cluster
from howdah.cli.options import AsJson, Inputs, Learning, Memory, ModelOutput, Reading, Threads
from howdah.cli.parameters import Option
from howdah.cli.printing import save_and_describe
from howdah.cli.progress import progress, report, say
from howdah.documents.tally import NO_LABEL
from howdah.refusals import refuse_clashes
from howdah.settings import Settings

FEW_DOCUMENTS, LOW_ACCURACY = 5_000, 0.85
MANY_UNLABELLED = 50


def train(
    inputs: Inputs,
    output: ModelOutput,
    learning: Learning,
    reading: Reading,
    cluster: Cluster,
    unlabelled: Annotated[
        list[str] | None,
        Option(section="Learning", metavar="PATH", help="More texts, to learn word vectors from. Repeat it."),
    ] = None,
    threads: Threads = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Learn a model from labelled documents."""
    corpus = reading.open(inputs, output)
    pool = replace(reading, from_=None).open(unlabelled, output) if unlabelled else None
    if cluster.spark:
        others = ["--memory"] * bool(memory) + ["--unlabelled"] * bool(pool)
        refuse_clashes("--spark", *Settings(**vars(learning)).facts, *others)
        with cluster.running("Training", corpus) as spark:
            model = spark.train(corpus, **vars(learning), threads=threads, partitions=cluster.partitions)
    else:
        with progress("Training", corpus):
            model = howdah.train(corpus, **vars(learning), unlabelled=pool, threads=threads, memory=memory)
    if pool:
        say(f"The word vectors come from {pool.tally.documents:,} rows.")
        if not pool.file_keys <= corpus.file_keys:
            report(pool)
    if learning.refine and not model.settings.refine:
        say("Held-back documents did not show that --refine helps, so the Bayes model is kept as it is.")
    save_and_describe(model, output, as_json, corpus)
    if (learning.algorithm, learning.weighting) != ("auto", "log-tfidf"):
        return  # only the default blend takes more evidence
    if corpus.tally.skipped[NO_LABEL] >= max(MANY_UNLABELLED, model.documents / 2) and not (pool or cluster.spark):
        say("Rows with no label can teach it too: name their file with --unlabelled.")
    is_weak = model.documents < FEW_DOCUMENTS and (model.estimated_accuracy or 0) < LOW_ACCURACY
    if is_weak and not (learning.encoder or as_json):
        say("With so few documents, --encoder Xenova/all-MiniLM-L6-v2 often does better on English.")
