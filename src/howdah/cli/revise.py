from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import howdah
from howdah.cli.options import AsJson, Inputs, ModelFile, ModelOutput, Reading, Threads
from howdah.cli.printing import save_and_describe
from howdah.cli.progress import progress

DropRefinement = Annotated[bool, Option("--drop-refinement", help="Go back to the Bayes model of a refined one.")]


def update(
    model_file: ModelFile,
    inputs: Inputs,
    output: ModelOutput,
    reading: Reading,
    drop_refinement: DropRefinement = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Add labelled documents to a model. New words and labels are welcome."""
    corpus = reading.open(inputs, output)
    with progress("Updating", corpus):
        model = _load(model_file, drop_refinement).update(corpus, threads=threads)
    save_and_describe(model, output, as_json, corpus)


def forget(
    model_file: ModelFile,
    inputs: Inputs,
    output: ModelOutput,
    reading: Reading,
    drop_refinement: DropRefinement = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Take documents that a model has learned out of it again."""
    corpus = reading.open(inputs, output)
    with progress("Forgetting", corpus):
        model = _load(model_file, drop_refinement).forget(corpus, threads=threads)
    save_and_describe(model, output, as_json, corpus)


def merge(
    model_files: Annotated[list[Path], Argument(metavar="MODEL...", help="Models that count alike.")],
    output: ModelOutput,
    drop_refinement: DropRefinement = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Add models up, as if one had been trained on all their documents."""
    save_and_describe(
        howdah.merge(*(_load(path, drop_refinement) for path in model_files), threads=threads), output, as_json
    )


def _load(path: Path, drop_refinement: bool) -> "howdah.Model":
    return howdah.load(path).without_refinement() if drop_refinement else howdah.load(path)
