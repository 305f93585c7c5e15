"""A model's answers for a batch of documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from howdah.arrays import Array, softmax
from howdah.corpus.batch import Label

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Predictions:
    names: Array  # the labels as objects, and then None
    scores: Array
    known: Array  # whether the document has a word that the model knows

    @cached_property
    def winners(self) -> Array:
        return np.where(self.known, self.scores.argmax(axis=1), UNKNOWN)

    @cached_property
    def probabilities(self) -> Array:
        return softmax(self.scores * self.known[:, None])

    @property
    def labels(self) -> list[Label | None]:
        labels: list[Label | None] = self.names[self.winners].tolist()
        return labels

    def records(self, ids: list[Any], scores: bool = False) -> Iterator[dict[str, Any]]:
        """The objects that `howdah predict --json` prints."""
        best = self.probabilities.max(axis=1).tolist()
        for row, (id, label) in enumerate(zip(ids, self.labels, strict=True)):
            record = {"id": id, "label": label, "probability": best[row] if self.known[row] else None}
            if scores:
                record["scores"] = dict(zip(self.names[:-1], self.scores[row].tolist(), strict=True))
            yield record
