"""Results, on standard output."""

import codecs
import sys
from collections.abc import Iterable, Iterator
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


def print_utf8(pieces: Iterable[Any]) -> None:
    is_utf8 = codecs.lookup(sys.stdout.encoding).name == "utf-8"
    for piece in pieces:
        sys.stdout.buffer.write(
            piece if is_utf8 else str(piece, "utf-8").encode(sys.stdout.encoding, "backslashreplace")
        )
    sys.stdout.flush()


def print_result(result: dict[str, Any] | Iterable[str]) -> None:
    """A JSON object, or lines for people."""
    print_lines([json_line(result)] if isinstance(result, dict) else map(printable, result))


def save_and_describe(model: "Model", path: Path, as_json: bool, corpus: "Corpus | None" = None) -> None:
    model.save(path)
    met = {"skipped": corpus.tally.skipped, "notes": corpus.tally.notes} if corpus else {}
    done = vars(model.revision) if model.revision else {}
    lines = [*(_on_revision(**done) if done else ()), *model.describe(), f"Saved {path}."]
    print_result({**model.summary(), **met, **done} if as_json else lines)


def _on_revision(
    added: int, corrected: int, already_learned: int, unchecked: int, shared: int, unlabelled: int
) -> Iterator[str]:
    if added or corrected or already_learned:
        yield f"Added {added:,}, corrected {corrected:,}, already learned {already_learned:,}."
    if unlabelled:
        yield f"It keeps {unlabelled:,} learned rows whose label is now gone. To drop them, run `howdah train`."
    if unchecked:
        yield f"There is no telling whether {unchecked:,} of these were already learned, so they may now count twice."
    if shared:
        yield f"The models share {shared:,} texts, which now count once for each. To count them once, use `update`."
