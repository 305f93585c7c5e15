"""The unit in which documents flow through Howdah."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

Label = str | int | float | bool

# Large enough to make Python's share of the work small, and small enough to stay near the processor.
BATCH_BYTES = 1 << 20
BATCH_ROWS = 16_384


@dataclass(frozen=True)
class Batch:
    texts: pa.Array
    labels: pa.Array | None = None
    ids: pa.Array | None = None
    others: pa.Table | None = None  # the input's columns as they were, where the caller asked for them

    def __post_init__(self) -> None:
        if self.texts.null_count:
            object.__setattr__(self, "texts", pc.fill_null(self.texts, ""))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> "Batch":
        return Batch(*(None if column is None else column[rows] for column in vars(self).values()))

    def filter(self, keep: pa.Array) -> "Batch":
        return Batch(*(None if column is None else column.filter(keep) for column in vars(self).values()))

    def pieces(self, rows: int) -> Iterator["Batch"]:
        return (self[start : start + rows] for start in range(0, len(self), rows))


@dataclass
class Tally:
    """What a pass over a corpus has met so far."""

    documents: int = 0
    bytes_read: int = 0
    bytes_in_all: int | None = None
    skipped: Counter[str] = field(default_factory=Counter)

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count


class Corpus(ABC):
    """Documents that are read as they are needed."""

    name = "the input"
    rereadable = True

    def __init__(self) -> None:
        self.tally = Tally()

    @abstractmethod
    def _read(self, labelled: bool, threads: int) -> Iterator[Batch]: ...

    def batches(self, labelled: bool = True, threads: int = 1) -> Iterator[Batch]:
        """One pass. If `labelled`, rows without a label are skipped; if not, every row comes, in order."""
        self.tally = Tally()
        for batch in self._read(labelled, threads):
            if labelled and batch.labels is not None and batch.labels.null_count:
                self.tally.skip("no label", batch.labels.null_count)
                batch = batch.filter(batch.labels.is_valid())
            self.tally.documents += len(batch)
            if len(batch):
                yield batch
