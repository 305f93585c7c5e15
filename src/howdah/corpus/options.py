"""What a user can say about the input files."""

import codecs
from dataclasses import dataclass
from typing import Literal

from howdah.errors import HowdahError, quoted
from howdah.settings import check_choice

FormatName = Literal["folders", "jsonl", "parquet", "tabbed"]
ColumnName = str | int  # a name, or a number from 1


@dataclass(frozen=True)
class ReadOptions:
    format: FormatName | None = None
    encoding: str = "utf-8"
    text_columns: tuple[ColumnName, ...] = ()
    label_column: ColumnName | None = None
    id_column: ColumnName | None = None

    def __post_init__(self) -> None:
        if self.format is not None:
            check_choice("format", self.format, FormatName)
        try:
            "".encode(self.encoding)
        except LookupError:
            raise HowdahError(
                f"--encoding {quoted(self.encoding)} is not known. Try utf-8, cp1252, latin-1, utf-16 or gbk."
            ) from None
        object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
