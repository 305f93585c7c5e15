import howdah
from howdah.cli.options import AsJson, Inputs, Learning, ModelOutput, Reading, Threads
from howdah.cli.printing import describe, print_lines
from howdah.cli.progress import progress, report_skipped
from howdah.output import json_line, printable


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
    report_skipped(corpus.tally.skipped)
    if as_json:
        print_lines([json_line({**model.summary(), "skipped": corpus.tally.skipped})])
        return
    print_lines([*describe(model), f"Saved {printable(output)}."])
