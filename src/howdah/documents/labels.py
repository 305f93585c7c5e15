"""What holds for labels wherever they come from."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xxhash

from howdah.arrays import Array
from howdah.documents.batch import Label
from howdah.errors import HowdahError, listed


def as_text(label: Label) -> str:
    """The form in which a model's label is compared with one from a file."""
    if isinstance(label, bool):
        return str(label).lower()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)


def plain_label(label: Any) -> Any:
    """A NumPy scalar as Python's own."""
    return label.item() if isinstance(label, np.generic) else label


def label_hashes(labels: list[Any]) -> Array:
    """An order for labels that needs no list of them all."""
    return np.array([xxhash.xxh3_64_intdigest(ascii(label).encode()) for label in labels], np.uint64)


def mixed_labels(examples: Iterable[object]) -> HowdahError:
    return HowdahError(f"The labels are of mixed types, such as {listed(examples)}. Convert them to one type.")


def several_labels(place: str, labels: Iterable[object]) -> HowdahError:
    return HowdahError(
        f"{place}: a document has several labels, {listed(labels)}. Give --multi-label; or if there is a model "
        "already, train it again with that."
    )
