"""A source of documents that can be asked for a pass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from howdah.documents.batch import Batch, Label
from howdah.documents.remembered import Remembered
from howdah.documents.review import Verdict
from howdah.documents.tally import NO_LABEL, UNCHECKED, Tally, skipped
from howdah.errors import HowdahError
from howdah.fields import Fields
from howdah.output import PathLike, check_writable

# What every reader gives: batches in order, and between them tallies of what it skipped or noticed.
Stream = Iterator[Batch | Tally]


@dataclass(frozen=True)
class Request:
    """What a pass over a corpus is to bring."""

    labelled: bool = True  # if so, rows without a label are skipped; if not, every row comes, in order
    threads: int = 1
    known_labels: tuple[Label, ...] = ()  # a model's, so that another spelling of one is noticed
    remembered: Remembered = Remembered()  # how a model's own files were read
    row_ids: bool = True  # whether rows without an id get their number
    other_columns: bool = False
    multi_label: bool = False  # if so, each row has a sorted list of labels
    most_rows: int | None = None  # in a batch
    originals: bool = False  # whether the rows are wanted as the file has them
    every_row: bool = False  # whether those include a table's blank rows and repeated headers
    in_any_order: bool = False  # if so, several files may be read at once
    labels_optional: bool = False  # if so, rows without a label come too, and an input may have no labels at all
    shares_options: bool = False  # whether the reading options are for other files too
    fields: Fields = ()  # they come as a part of each text: see with_fields.py
    row_numbers: bool = False  # whether a sheet's are wanted
    on_unlabelled: Callable[[pa.Array], None] | None = None  # gets the texts of the rows that are skipped as such

    @property
    def needs_labels(self) -> bool:
        return self.labelled and not self.labels_optional


class Corpus(ABC):
    """Documents that are read as they are needed."""

    name = "the input"
    rereadable = True
    may_have_mail = False
    labels_are_text = False  # whatever they stand for, as in a file
    size: int | None = None  # in bytes, where that is known
    tally = Tally()  # the sum of the last pass, as far as it has come

    @property
    def short_name(self) -> str | None:
        """For a page that is shared, and so without folders."""
        return None

    @property
    def file_keys(self) -> frozenset[str]:
        """What its files are known by, however their paths were written."""
        return frozenset()

    @abstractmethod
    def stream(self, request: Request) -> Stream: ...

    def batches(self, request: Request = Request()) -> Iterator[Batch]:
        """One pass. Rows without a label are dropped here, so that no reader has to."""
        self.tally = Tally()
        for item in self.stream(request):
            if isinstance(item, Tally):
                self.tally += item
                continue
            if request.needs_labels and item.labels is None:
                self.tally += skipped(NO_LABEL, len(item))
                continue
            if request.needs_labels and item.labels.null_count:
                item = self._with_labels(item, request)
            for piece in item.pieces(request.most_rows) if request.most_rows else filter(len, [item]):
                self.tally += Tally(documents=len(piece))
                yield piece

    def _with_labels(self, batch: Batch, request: Request) -> Batch:
        unchecked = int((batch.verdicts == Verdict.UNCHECKED).sum())
        self.tally += skipped(UNCHECKED, unchecked) + skipped(NO_LABEL, batch.labels.null_count - unchecked)
        if request.on_unlabelled:
            request.on_unlabelled(batch.texts.filter(batch.labels.is_null()))
        return batch.filter(batch.labels.is_valid())

    def check_output(self, path: PathLike) -> None:
        """Refuses a path that cannot be written, or that is one of the inputs."""
        check_writable(path)

    def check_spellings(self, labels: Iterable[Label], request: Request) -> None:  # noqa: B027
        """Looks for similar labels among those that separate readers have met."""

    def no_documents(self) -> HowdahError:
        reasons = "".join(f" Skipped {count:,}: {reason}." for reason, count in sorted(self.tally.skipped.items()))
        cure = " Clear the answer beside each label that is right." * (UNCHECKED in self.tally.skipped)
        return HowdahError(f"There are no documents with a label in {self.name}.{reasons}{cure}")
