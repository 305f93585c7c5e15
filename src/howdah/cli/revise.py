import unicodedata
from glob import glob
from pathlib import Path
from typing import Annotated

import howdah
from howdah.cli.options import AsJson, Inputs, ModelOutput, ModelToRevise, Reading, Threads
from howdah.cli.parameters import Argument, Option
from howdah.cli.printing import save_and_describe
from howdah.cli.progress import progress
from howdah.errors import HowdahError, listed, quoted

DropRefinement = Annotated[bool, Option("--drop-refinement", help="Go back to the Bayes model of a refined one.")]


def update(
    model_file: ModelToRevise,
    inputs: Inputs,
    output: ModelOutput,
    reading: Reading,
    repeats: Annotated[bool, Option("--repeats", help="Learn every row, even one that the model has.")] = False,
    drop_refinement: DropRefinement = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Learn the documents that a model lacks, and move those that now have another label."""
    corpus = reading.open(inputs, output)
    with progress("Updating", corpus):
        model = _load(model_file, drop_refinement).update(corpus, repeats=repeats, threads=threads)
    save_and_describe(model, output, as_json, corpus)


def forget(
    model_file: ModelToRevise,
    inputs: Inputs,
    output: ModelOutput,
    reading: Reading,
    unchecked: Annotated[
        bool, Option("--unchecked", help="Go on where the model cannot tell whether it has learned them.")
    ] = False,
    drop_refinement: DropRefinement = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Take documents that a model has learned out of it again."""
    corpus = reading.open(inputs, output)
    with progress("Forgetting", corpus):
        model = _load(model_file, drop_refinement).forget(corpus, unchecked=unchecked, threads=threads)
    save_and_describe(model, output, as_json, corpus)


def merge(
    model_files: Annotated[list[Path], Argument(metavar="MODEL...", help="Models that count alike.")],
    output: ModelOutput,
    drop_refinement: DropRefinement = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Add models up, as if one had been trained on all their documents."""
    paths = [path for given in model_files for path in _matching(given)]
    merged = howdah.merge(*(_load(path, drop_refinement) for path in paths), threads=threads)
    save_and_describe(merged, output, as_json)


def relabel(
    model_file: ModelToRevise,
    renames: Annotated[list[str], Argument(metavar="OLD=NEW...", help="Labels that get one name become one.")],
    output: ModelOutput,
    drop_refinement: DropRefinement = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Rename a model's labels, or join several into one."""
    from howdah.documents.labels import as_text
    from howdah.operations.revise.changes import like

    model = _load(model_file, drop_refinement)
    pairs = {}
    labels = {as_text(label): label for label in model.labels}
    for rename in renames:
        # A label may hold a = itself.
        old = max((name for name in labels if rename.startswith(f"{name}=")), key=len, default=None)
        if old is None or old in pairs:
            raise HowdahError(
                f"Give OLD=NEW once for each label, not {quoted(rename)}. The labels are {listed(labels)}."
            )
        pairs[old] = like(model.labels[0], unicodedata.normalize("NFC", rename[len(old) + 1 :].strip()))
    save_and_describe(model.relabel({labels[old]: new for old, new in pairs.items()}, threads=threads), output, as_json)


def _matching(given: Path) -> list[Path]:
    """Not every shell expands a pattern."""
    return [given] if given.exists() else list(map(Path, sorted(glob(str(given))))) or [given]


def _load(path: Path, drop_refinement: bool) -> "howdah.Model":
    return howdah.load(path).without_refinement() if drop_refinement else howdah.load(path)
