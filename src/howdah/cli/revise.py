from pathlib import Path
from typing import Annotated

from typer import Argument

import howdah
from howdah.cli.options import AsJson, Inputs, ModelFile, ModelOutput, Reading, Threads
from howdah.cli.printing import save_and_describe
from howdah.cli.progress import progress


def update(
    model_file: ModelFile,
    inputs: Inputs,
    output: ModelOutput,
    reading: Reading,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Add labelled documents to a model. New words and labels are welcome."""
    corpus = reading.open(inputs, output)
    with progress("Updating", corpus):
        model = howdah.load(model_file).update(corpus, threads=threads)
    save_and_describe(model, output, as_json, corpus)


def forget(
    model_file: ModelFile,
    inputs: Inputs,
    output: ModelOutput,
    reading: Reading,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Take documents that a model has learned out of it again."""
    corpus = reading.open(inputs, output)
    with progress("Forgetting", corpus):
        model = howdah.load(model_file).forget(corpus, threads=threads)
    save_and_describe(model, output, as_json, corpus)


def merge(
    model_files: Annotated[list[Path], Argument(metavar="MODEL...", help="Models that count alike.")],
    output: ModelOutput,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Add models up, as if one had been trained on all their documents."""
    save_and_describe(howdah.merge(*map(howdah.load, model_files), threads=threads), output, as_json)
