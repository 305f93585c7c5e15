"""Messages and the progress bar, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from howdah.corpus.batch import Corpus

QUIET_SECONDS = 0.3


def report_skipped(skipped: Mapping[str, int]) -> None:
    for reason, count in sorted(skipped.items()):
        print(f"Skipped {count:,}: {reason}.", file=sys.stderr)


@contextmanager
def progress(action: str, corpus: "Corpus", wanted: bool = True) -> Iterator[None]:
    """Shows how much of the corpus has been read: on a terminal only, and only once the work is long."""
    if not (wanted and sys.stderr.isatty()):
        yield
        return
    from rich.console import Console, RenderableType
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    start = time.monotonic()

    class Bar(Progress):
        def get_renderables(self) -> Iterable[RenderableType]:
            tally = corpus.tally
            for task in self.tasks:
                still_reading = tally.bytes_read < (tally.bytes_in_all or 0)
                task.total, task.completed = tally.bytes_in_all if still_reading else None, tally.bytes_read
                task.description = f"{action}: {tally.documents:,} documents"
            return super().get_renderables() if time.monotonic() - start > QUIET_SECONDS else []

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        bar.add_task(action)
        yield
