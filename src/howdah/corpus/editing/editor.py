"""What the two ways of giving a table back have in common."""

from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import NamedTuple

import pyarrow as pa

from howdah.arrays import Array
from howdah.documents.batch import Batch
from howdah.documents.tally import Tally

LOCKED = "rows whose label is a formula, an error or merged cells, and left them as they are"
WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,14})$"  # a workbook's numbers were read as text, and go back as numbers


class Edits(NamedTuple):
    """For each row of a batch. A null leaves a cell as it is, and an empty text empties it."""

    labels: pa.Array
    probabilities: pa.Array
    answers: pa.Array
    is_tinted: Array  # whether the label is then Howdah's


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
