from pathlib import Path
from typing import Annotated

import howdah
from howdah.cli.options import AsJson, ExactCells, Inputs, KeepColumns, MultiLabel, Reading
from howdah.cli.parameters import Option
from howdah.cli.printing import print_result
from howdah.cli.progress import progress

FORMATS = "Its ending sets the format: .jsonl, .csv, .tsv, .parquet, or .txt for label TAB text."


def convert(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=FORMATS)],
    reading: Reading,
    keep_columns: KeepColumns = False,
    exact_cells: ExactCells = False,
    multi_label: MultiLabel = False,
    as_json: AsJson = False,
) -> None:
    """Write labelled documents in another format."""
    corpus = reading.open(inputs)
    with progress("Converting", corpus):
        documents = howdah.convert(
            corpus, output, keep_columns=keep_columns, exact_cells=exact_cells, multi_label=multi_label
        )
    summary = {"documents": documents, "skipped": corpus.tally.skipped}
    print_result(summary if as_json else [f"Wrote {documents:,} documents to {output}."])


def split(
    inputs: Inputs,
    train: Annotated[Path, Option(metavar="FILE", help=f"The training set. {FORMATS}")],
    test: Annotated[Path, Option(metavar="FILE", help="The test set.")],
    reading: Reading,
    test_share: Annotated[float, Option(metavar="SHARE", help="The share of each label that is for testing.")] = 0.2,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives another split.")] = 0,
    keep_columns: KeepColumns = False,
    exact_cells: ExactCells = False,
    multi_label: MultiLabel = False,
    as_json: AsJson = False,
) -> None:
    """Split documents for training and testing. Copies of a text stay on one side."""
    corpus = reading.open(inputs)
    with progress("Splitting", corpus):
        sizes = howdah.split(
            corpus,
            train,
            test,
            test_share=test_share,
            seed=seed,
            keep_columns=keep_columns,
            exact_cells=exact_cells,
            multi_label=multi_label,
        )
    summary = {"train": sizes[0], "test": sizes[1], "skipped": corpus.tally.skipped}
    print_result(summary if as_json else [f"Wrote {sizes[0]:,} documents to {train}, and {sizes[1]:,} to {test}."])
