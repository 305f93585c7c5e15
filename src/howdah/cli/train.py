import howdah
from howdah.cli.options import AsJson, Inputs, Learning, ModelOutput, Reading, Threads
from howdah.cli.printing import describe, print_result
from howdah.cli.progress import progress


def train(
    inputs: Inputs,
    output: ModelOutput,
    learning: Learning,
    reading: Reading,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Learn a model from labelled documents."""
    corpus = reading.open(inputs)
    corpus.check_output(output)
    with progress("Training", corpus):
        model = howdah.train(corpus, **vars(learning), threads=threads)
        model.save(output)
    summary = {**model.summary(), "skipped": corpus.tally.skipped, "notes": corpus.tally.notes}
    print_result(summary if as_json else [*describe(model), f"Saved {output}."])
