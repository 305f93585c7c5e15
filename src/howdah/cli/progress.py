"""Messages and the progress bar, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from howdah.output import printable

if TYPE_CHECKING:
    from howdah.documents.corpus import Corpus

QUIET_SECONDS = 0.3


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress(action: str, corpus: "Corpus", wanted: bool = True) -> Iterator[None]:
    """Shows a bar while the corpus is read, on a terminal only, and then reports the rows that were skipped."""
    with _bar(action, corpus) if wanted and sys.stderr.isatty() else nullcontext():
        yield
    report(corpus)


def report(corpus: "Corpus") -> None:
    for choice in sorted(corpus.tally.choices)[:5]:
        say(choice)
    if corpus.tally.first_broken:
        say(f"The first broken row: {printable(corpus.tally.first_broken)}")
    for reason, count in sorted(corpus.tally.skipped.items()):
        say(f"Skipped {count:,}: {reason}.")
    for event, count in sorted(corpus.tally.notes.items()):
        say(f"Found {count:,} {event}.")


@contextmanager
def _bar(action: str, corpus: "Corpus") -> Iterator[None]:
    from rich.console import Console, RenderableType
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    start = time.monotonic()

    class Bar(Progress):
        def get_renderables(self) -> Iterable[RenderableType]:
            tally = corpus.tally
            for task in self.tasks:
                still_reading = tally.bytes_read < (corpus.size or 0)
                task.total = corpus.size if still_reading else None
                task.completed = tally.bytes_read
                task.description = f"{action}: {tally.documents:,} documents"
            return super().get_renderables() if time.monotonic() - start > QUIET_SECONDS else []

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        bar.add_task(action)
        yield
