"""What the two ways of giving a table back have in common."""

from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.corpus.writers.cells import EMPTY, TEXT
from howdah.documents.batch import Batch
from howdah.documents.review import Verdict
from howdah.documents.tally import Tally

LOCKED = "rows whose label is a formula, an error or merged cells, and left them as they are"
WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,14})$"  # a workbook's numbers were read as text, and go back as numbers


class Edits(NamedTuple):
    """For each row of a batch. A null leaves a cell as it is, and an empty text empties it."""

    labels: pa.Array
    probabilities: pa.Array
    answers: pa.Array
    is_tinted: Array  # whether the label is then Howdah's

    @classmethod
    def by_hand(cls, batch: Batch, labels: pa.Array) -> "Edits":
        """Any answer beside a person's label goes, since the two may be equal."""
        is_new = arrow.to_numpy(labels.is_valid())
        answers = pc.if_else(arrow.array(is_new & (batch.verdicts != Verdict.NOT_ANSWERED)), EMPTY, None)
        return cls(labels, pa.nulls(len(batch), TEXT), answers, (batch.verdicts == Verdict.UNCHECKED) & ~is_new)


class Editor(ExitStack, ABC):
    """Call `edit` with each batch in order, and then `finish`."""

    tally = Tally()

    @abstractmethod
    def is_locked(self, batch: Batch) -> Array:
        """Whether each row's label is a formula, an error or a part of merged cells. It must not be edited."""

    @abstractmethod
    def edit(self, batch: Batch, edits: Edits) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...
