"""The unit in which documents flow through Howdah."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import Array
from howdah.errors import HowdahError
from howdah.output import PathLike, check_writable

Label = str | int | float | bool

# Large enough to make Python's share of the work small, and small enough to stay near the processor.
BATCH_BYTES = 1 << 21
BATCH_ROWS = 16_384

IN_USE = {b"howdah": b"in use"}  # marks those of a batch's other columns that its text or label came from


@dataclass(frozen=True)
class Batch:
    texts: pa.Array
    labels: pa.Array = None
    ids: pa.Array = None
    others: pa.Table = None  # the input's columns as they were, where the caller asked for them
    weights: pa.Array = None  # how many times each row counts

    def __post_init__(self) -> None:
        if self.texts.null_count:
            object.__setattr__(self, "texts", pc.fill_null(self.texts, ""))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> "Batch":
        return Batch(*(None if column is None else column[rows] for column in vars(self).values()))

    @property
    def each_label(self) -> pa.Array:
        """All labels of all rows, end to end."""
        return self.labels.flatten() if pa.types.is_list(self.labels.type) else self.labels

    @property
    def sizes(self) -> Array:
        """The bytes in each text."""
        sizes: Array = pc.binary_length(self.texts).to_numpy()
        return sizes

    def with_each_label(self, labels: pa.Array) -> "Batch":
        if pa.types.is_list(self.labels.type):
            labels = pa.ListArray.from_arrays(pc.subtract(self.labels.offsets, self.labels.offsets[0]), labels)
        return replace(self, labels=labels)

    def filter(self, keep: pa.Array) -> "Batch":
        return Batch(*(None if column is None else column.filter(keep) for column in vars(self).values()))

    def pieces(self, rows: int) -> Iterator["Batch"]:
        return (self[start : start + rows] for start in range(0, len(self), rows))


def text_table(texts: pa.Array) -> pa.Table:
    """The other columns of an input that has only its text."""
    return pa.table([texts], schema=pa.schema([pa.field("text", texts.type, metadata=IN_USE)]))


@dataclass(frozen=True)
class ColumnNames:
    """A choice of columns that Howdah would not make by itself, and so must not lose."""

    texts: tuple[str, ...]
    label: str

    @classmethod
    def agreed(cls, choices: Iterable["ColumnNames | None"]) -> "ColumnNames | None":
        distinct = set(filter(None, choices))
        return distinct.pop() if len(distinct) == 1 else None


@dataclass(frozen=True)
class Request:
    """What a pass over a corpus is to bring."""

    labelled: bool = True  # if so, rows without a label are skipped; if not, every row comes, in order
    threads: int = 1
    known_labels: tuple[Label, ...] = ()  # a model's, so that another spelling of one is noticed
    known_columns: ColumnNames | None = None  # a model's, for the tables that have them
    row_ids: bool = True  # whether rows without an id get their number
    other_columns: bool = False
    multi_label: bool = False  # if so, each row has a sorted list of labels


@dataclass
class Tally:
    """What a pass over a corpus has met so far."""

    documents: int = 0
    bytes_read: int = 0
    bytes_in_all: int | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    choices: set[str] = field(default_factory=set)  # the columns and sheets that were picked for the user
    columns: set[ColumnNames] = field(default_factory=set)  # those that the user picked, for a model to remember

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count

    def add(self, other: "Tally") -> None:
        self.documents += other.documents
        self.skipped.update(other.skipped)
        self.notes.update(other.notes)
        self.choices |= other.choices
        self.columns |= other.columns

    def note(self, event: str, count: int) -> None:
        if count:
            self.notes[event] += count


class Corpus(ABC):
    """Documents that are read as they are needed."""

    name = "the input"
    rereadable = True
    labels_are_text = False  # whatever they stand for, as in a file

    def __init__(self) -> None:
        self.tally = Tally()

    @abstractmethod
    def _read(self, request: Request) -> Iterator[Batch]: ...

    def check_output(self, path: PathLike) -> None:
        """Refuses a path that cannot be written, or that is one of the inputs."""
        check_writable(path)

    def check_spellings(self, labels: Iterable[Label], known: Iterable[Label] = ()) -> None:  # noqa: B027
        """Looks for similar labels among those that separate readers have met."""

    def no_documents(self) -> HowdahError:
        skipped = "".join(f" Skipped {count:,}: {reason}." for reason, count in sorted(self.tally.skipped.items()))
        return HowdahError(f"There are no documents with a label in {self.name}.{skipped}")

    def batches(self, request: Request = Request()) -> Iterator[Batch]:
        """One pass."""
        self.tally = Tally()
        return self._tallied(request)

    def _tallied(self, request: Request) -> Iterator[Batch]:
        for batch in self._read(request):
            if request.labelled and batch.labels is not None and batch.labels.null_count:
                self.tally.skip("no label", batch.labels.null_count)
                batch = batch.filter(batch.labels.is_valid())
            self.tally.documents += len(batch)
            if len(batch):
                yield batch
