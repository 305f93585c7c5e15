"""The input, in memory. Copies of a text are one text here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array, are_among, find_sorted
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request
from howdah.documents.memory import Documents
from howdah.errors import HowdahError
from howdah.kernels.texts import Texts
from howdah.kernels.written import written_hashes
from howdah.limits import MAX_BYTES_TO_LABEL

Key = int  # the hash of a text as it was written
Labels = tuple[str, ...]


def keys_of(texts: pa.Array) -> Array:
    return written_hashes(Texts.from_arrow(texts))


def labels_of(batch: Batch) -> list[Labels | None]:
    cells = [None] * len(batch) if batch.labels is None else batch.labels.to_pylist()
    return [None if cell is None else (cell,) if isinstance(cell, str) else tuple(cell) for cell in cells]


@dataclass(frozen=True, eq=False)
class Rows:
    """Those that have a text."""

    texts: pa.ChunkedArray
    ids: list[Any]
    keys: Array  # of the different texts, sorted
    firsts: Array  # the first row with each
    labelled: dict[Key, Labels]  # in the order of the input

    @classmethod
    def of(cls, corpus: Corpus, request: Request) -> "Rows":
        parts, ids, keys, size = [], [], [], 0
        labelled: dict[Key, Labels] = {}
        for batch in corpus.batches(request):
            batch = batch.filter(
                arrow.array(arrow.to_numpy(pc.binary_length(pc.utf8_trim_whitespace(batch.texts))) > 0)
            )
            if (size := size + batch.texts.nbytes + 64 * len(batch)) > MAX_BYTES_TO_LABEL:
                raise HowdahError(
                    f"{corpus.name} is past the limit of {MAX_BYTES_TO_LABEL >> 30} GiB for the page. Give it a part, "
                    "or use `howdah suggest`, which takes any size."
                )
            parts.append(batch.texts.cast(pa.large_string()))
            ids += batch.ids.to_pylist()
            keys.append(keys_of(batch.texts))
            for key, labels in zip(keys[-1].tolist(), labels_of(batch), strict=True):
                if labels is not None:
                    labelled.setdefault(key, labels)
        if not ids:
            raise HowdahError(f"There is no text in {corpus.name}.")
        distinct, firsts = np.unique(np.concatenate(keys), return_index=True)
        return cls(pa.chunked_array(parts), ids, distinct, firsts, labelled)

    @property
    def corpus(self) -> Corpus:
        return Documents(self.texts, None)

    def find(self, key: Key) -> tuple[Any, str] | None:
        """The id and the text."""
        (place,), (is_found,) = find_sorted(self.keys, np.array([key], np.uint64))
        return (self.ids[row := int(self.firsts[place])], self.texts[row].as_py()) if is_found else None

    def without(self, keys: list[Key], having: str = "") -> Iterator[Key]:
        """The other texts, in the order of the input, which have all the words of `having`."""
        is_wanted = ~are_among(self.keys, np.array(keys, np.uint64))
        for word in having.split():
            has_word = pc.match_substring(self.texts, word, ignore_case=True).combine_chunks()
            is_wanted &= arrow.to_numpy(has_word)[self.firsts]
        return map(int, self.keys[is_wanted][np.argsort(self.firsts[is_wanted])])
