"""The arguments and options that several commands share."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import howdah
from howdah.cli.parameters import Argument, Option
from howdah.cli.progress import say
from howdah.corpus.options import FormatName, Quotes, SimilarLabels
from howdah.errors import HowdahError
from howdah.settings import AlgorithmName, LettersName, TokenizerName, WeightingName

if TYPE_CHECKING:
    from howdah.corpus.read import Files

CORPUS_ENDINGS = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".parquet", ".xlsx", ".xls", ".xml", ".zip", ".tar"}


def _not_a_corpus(path: Path) -> None:
    """As in `howdah train -o a.csv b.csv`, where the model's name was forgotten."""
    if path.is_file() and {suffix.lower() for suffix in path.suffixes} & CORPUS_ENDINGS and path.suffix != ".howdah":
        raise HowdahError(f"{path} looks like data, and the model would overwrite it. Give -o NAME.howdah.")


ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model file.", use="read")]
ModelToRevise = Annotated[Path, Argument(metavar="MODEL", help="A model file, which the output may replace.")]
Inputs = Annotated[
    list[str] | None, Argument(metavar="INPUT...", help="Files, folders, globs or URLs; - is standard input.")
]
ModelOutput = Annotated[
    Path, Option("--output", "-o", metavar="MODEL", check=_not_a_corpus, use="written", help="The model file to write.")
]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to use.", show_default="all cores")]
Memory = Annotated[
    str | None, Option(metavar="SIZE", help="Past this, such as 2GB, sums go to disk.", show_default="half of all")
]
Threshold = Annotated[float, Option(metavar="P", help="Answer unknown below this probability.")]
Precision = Annotated[
    float | None, Option(metavar="RATE", help="Answer only where this share is expected to be right.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
KeepColumns = Annotated[bool, Option("--keep-columns", help="Write the input's other columns too.")]
ExactCells = Annotated[
    bool, Option("--exact-cells", help="In CSV, put no apostrophe before a cell that a spreadsheet would run.")
]
MultiLabel = Annotated[bool, Option("--multi-label", help="A document may have several labels.")]

FieldColumns = Annotated[
    list[str] | None,
    Option("--field", section="Learning", metavar="COLUMN[:KIND]", help="Learn from this column too. Repeat it."),
]

_reading = functools.partial(Option, section="Reading")
_learning = functools.partial(Option, section="Learning")


@dataclass
class Reading:
    from_: Annotated[
        list[str] | None,
        _reading("--from", metavar="LABEL=PATH", help="An input whose documents all have one label. Repeat it."),
    ] = None
    skip_bad: Annotated[bool, _reading("--skip-bad", help="Count broken rows and go on.")] = False
    format: Annotated[FormatName | None, _reading(metavar="NAME", help="Where it cannot be told.")] = None
    encoding: Annotated[str, _reading(metavar="NAME", help="The encoding of text files.")] = "utf-8"
    header: Annotated[
        bool | None, _reading("--header/--no-header", help="Whether the first row names the columns.")
    ] = None
    separator: Annotated[str | None, _reading(metavar="MARK", help="What parts the cells of a CSV file.")] = None
    quotes: Annotated[
        Quotes | None,
        _reading(metavar="NAME", help="A quote in a CSV cell is doubled (csv), after a backslash, or plain."),
    ] = None
    text_column: Annotated[
        list[str] | None,
        _reading(metavar="COLUMN", help="A name, a dotted path, or a number from 1. Repeat it to join columns."),
    ] = None
    label_column: Annotated[
        list[str] | None, _reading(metavar="COLUMN", help="The same. Repeat it for a column of 1 and 0 for each label.")
    ] = None
    id_column: Annotated[str | None, _reading(metavar="COLUMN", help="The same.")] = None
    inside: Annotated[
        list[str] | None, _reading(metavar="NAME", help="A folder or file in an archive, or a sheet; * is all sheets.")
    ] = None
    similar_labels: Annotated[SimilarLabels, _reading(help="What to do with labels such as Spam and spam.")] = "stop"
    label_separator: Annotated[
        str | None, _reading(metavar="TEXT", help="What parts the labels in a cell, or none.", show_default="| ; or ,")
    ] = None
    categories: Annotated[Path | None, _reading(metavar="FILE", help="Wikipedia: the labels, one on each line.")] = None
    exact_categories: Annotated[
        bool, _reading("--exact-categories", help="Wikipedia: a category must equal a label, not just hold it.")
    ] = False

    def open(self, inputs: list[str] | None, output: Path | None = None) -> "Files":
        if len(self.inside or ()) > 1:  # to take the last, as usual, would lose documents
            raise HowdahError("--inside takes one name, or '*' for all sheets of a workbook.")
        labelled: dict[str, list[str]] = {}
        for label, _, path in (pair.partition("=") for pair in self.from_ or ()):
            if not (label.strip() and path):
                raise HowdahError("--from takes LABEL=PATH, as in --from spam=junk.mbox.")
            labelled.setdefault(label, []).append(os.path.expanduser(path))
        options: dict[str, Any] = {**vars(self), "inside": self.inside[0] if self.inside else None, "from_": labelled}
        corpus = howdah.read(*inputs or (), **options)
        if output is not None:
            corpus.check_output(output)
        return corpus


@dataclass
class Learning:
    algorithm: Annotated[AlgorithmName, _learning(help="Bayes, Complement Bayes, or the best blend of both.")] = "auto"
    weighting: Annotated[WeightingName, _learning(help="How words are weighed.")] = "log-tfidf"
    alpha: Annotated[float | None, _learning(metavar="A", help="Smoothing.", show_default="tuned")] = None
    ngrams: Annotated[int, _learning(metavar="N", help="Count runs of up to N words.")] = 2
    tokenizer: Annotated[TokenizerName, _learning(help="How text is cut into words.")] = "unicode"
    letters: Annotated[LettersName, _learning(help="Learn from spelling too; auto does where it helps.")] = "auto"
    encoder: Annotated[
        str | None,
        _learning(metavar="NAME", use="read", help="Learn from meaning too, with an encoder from the hub or a folder."),
    ] = None
    fields: FieldColumns = None
    min_df: Annotated[int, _learning(metavar="N", help="Drop features found in fewer documents.")] = 1
    min_count: Annotated[int, _learning(metavar="N", help="Drop features that occur fewer times.")] = 1
    multi_label: Annotated[bool, _learning("--multi-label", help="A document may have several labels.")] = False
    refine: Annotated[bool, _learning("--refine", help="Correct the Bayes model with a linear SVM.")] = False
    balance: Annotated[bool, _learning("--balance", help="Treat the labels as equally common.")] = False


def load_to_score(path: Path) -> "howdah.Model":
    from howdah.model.model import state_of

    model = howdah.load(path)
    state = state_of(model)
    if not state.is_calibrated:
        say("This model came from Mahout without counts, so its probabilities are not calibrated.")
    if state.kind.is_imported and not state.features.analyzer:
        say("It takes text as Mahout's tools prepared it. For raw text, import it with --analyzer.")
    return model
