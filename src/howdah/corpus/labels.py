"""Cleans the labels that are read from files."""

import unicodedata

import pyarrow as pa

from howdah.corpus.batch import Label
from howdah.errors import HowdahError, quoted
from howdah.limits import MAX_LABEL_CHARACTERS


def cleaned(labels: pa.Array, place: str) -> pa.Array:
    """Trimmed and in Unicode's composed form. An empty label becomes null."""
    encoded = labels.dictionary_encode()
    names = [_clean(name, place) for name in encoded.dictionary.to_pylist()]
    return pa.array(names, pa.large_string()).take(encoded.indices)


def _clean(label: str, place: str) -> str | None:
    if len(label) > MAX_LABEL_CHARACTERS:
        raise HowdahError(
            f"{place}: the label {quoted(label)} has {len(label):,} characters, and the limit is "
            f"{MAX_LABEL_CHARACTERS:,}. If it is the text, set --label-column and --text-column."
        )
    return unicodedata.normalize("NFC", label.replace("\ufeff", "").strip()) or None


def as_text(label: Label) -> str:
    """The form in which a model's label is compared with one from a file."""
    if isinstance(label, bool):
        return str(label).lower()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)
