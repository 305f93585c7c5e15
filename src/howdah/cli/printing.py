"""Results, on standard output."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from howdah.output import json_line, printable
from howdah.parallel import in_groups

if TYPE_CHECKING:
    from rich.console import Console

    from howdah.documents.corpus import Corpus
    from howdah.model.model import Model

FILE_WIDTH = 160


def console() -> "Console":
    from rich.console import Console

    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else FILE_WIDTH)


def print_lines(lines: Iterable[str]) -> None:
    for group in in_groups(lines, len, 1 << 16):
        sys.stdout.write("\n".join(group) + "\n")
    sys.stdout.flush()


def print_result(result: dict[str, Any] | Iterable[str]) -> None:
    """A JSON object, or lines for people."""
    print_lines([json_line(result)] if isinstance(result, dict) else map(printable, result))


def save_and_describe(model: "Model", path: Path, as_json: bool, corpus: "Corpus | None" = None) -> None:
    model.save(path)
    met = {"skipped": corpus.tally.skipped, "notes": corpus.tally.notes} if corpus else {}
    print_result({**model.summary(), **met} if as_json else [*model.describe(), f"Saved {path}."])
