"""Numbers for the labels of a pass."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, starts_of
from howdah.documents.batch import Label
from howdah.documents.labels import mixed_labels
from howdah.errors import HowdahError, quoted
from howdah.limits import MAX_LABELS


class LabelCodes:
    """Numbers the labels as they arrive."""

    def __init__(self, known: Sequence[Label] = ()) -> None:
        self.codes = {label: code for code, label in enumerate(known)}

    def encode(self, labels: pa.Array) -> tuple[Array, Array]:
        """Where each document's labels start, and their numbers."""
        starts = np.arange(len(labels) + 1)
        if pa.types.is_list(labels.type):
            starts = starts_of(arrow.to_numpy(labels.value_lengths()))
            labels = labels.flatten()
        if not len(labels):
            return starts, np.empty(0, np.uint32)
        encoded = labels.dictionary_encode()
        codes = np.array([self._code(label) for label in encoded.dictionary.to_pylist()], np.uint32)
        return starts, codes[arrow.to_numpy(encoded.indices)]

    def _code(self, label: Label) -> int:
        if not isinstance(label, Label):
            raise HowdahError(f"Labels must be strings, numbers or booleans, not {quoted(label)}.")
        first = next(iter(self.codes), label)
        if type(label) is not type(first):
            raise mixed_labels([first, label])
        code = self.codes.setdefault(label, len(self.codes))
        if code == MAX_LABELS:
            raise HowdahError(f"There are more than {MAX_LABELS:,} labels. Check --label-column.")
        return code
