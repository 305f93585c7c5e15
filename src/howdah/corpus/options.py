"""What a user can say about the input files."""

import codecs
import re
from dataclasses import dataclass
from typing import Literal

from howdah.errors import HowdahError, quoted
from howdah.settings import check_choice

FormatName = Literal[
    "csv",
    "tsv",
    "excel",
    "jsonl",
    "json",
    "parquet",
    "tabbed",
    "fasttext",
    "lines",
    "folders",
    "archive",
    "wikipedia",
    "mail",
    "wet",
]
Quotes = Literal["csv", "backslash", "plain"]
SimilarLabels = Literal["stop", "merge", "keep"]
ColumnName = str | int  # a name, or a number from 1
NO_COLUMN = "none"
ALL_SHEETS = "*"  # no sheet can have this in its name


@dataclass(frozen=True)
class ReadOptions:
    format: FormatName | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    text_columns: tuple[ColumnName, ...] = ()
    label_columns: tuple[ColumnName, ...] = ()
    id_column: ColumnName | None = None
    inside: str | None = None
    similar_labels: SimilarLabels = "stop"
    label_separator: str | None = None
    categories: tuple[str, ...] = ()
    exact_categories: bool = False
    separator: str | None = None
    quotes: Quotes | None = None
    skip_bad: bool = False

    def __post_init__(self) -> None:
        if self.format is not None:
            check_choice("format", self.format, FormatName)
        if self.quotes is not None:
            check_choice("quotes", self.quotes, Quotes)
        if self.separator in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and not re.fullmatch(r"[\t !#-\[\]-~]", self.separator):
            raise HowdahError(f"--separator takes one ASCII character, or `tab`, not {quoted(self.separator)}.")
        check_choice("similar_labels", self.similar_labels, SimilarLabels)
        if self.exact_categories and not self.categories:
            raise HowdahError("--exact-categories needs --categories.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise HowdahError(
                f"The encoding {quoted(self.encoding)} is not known. Try utf-8, cp1252, latin-1, utf-16 or gbk."
            ) from None
        object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)

    @property
    def has_no_labels(self) -> bool:
        """Whether the user says that what may look like labels is something else."""
        return self.label_columns == (NO_COLUMN,)

    @property
    def columns(self) -> list[ColumnName]:
        """All that the user named or numbered."""
        return [
            column
            for column in (*self.text_columns, *self.label_columns, self.id_column)
            if column not in (None, NO_COLUMN)
        ]
