"""Cleans the labels that are read from files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus.batch import Label
from howdah.corpus.options import SimilarLabels
from howdah.errors import HowdahError, listed, quoted
from howdah.limits import MAX_LABEL_CHARACTERS


class Speller:
    """Trims and normalises labels, and watches for those that are probably one label typed in two ways."""

    def __init__(self, rule: SimilarLabels, known: Iterable[Label] = ()) -> None:
        self.rule = rule
        self.spellings: dict[str, str | None] = {as_text(label): as_text(label) for label in known}
        self.firsts = {_key(name): name for name in reversed(self.spellings)}

    def clean(self, labels: pa.Array, place: str) -> pa.Array:
        """An empty label becomes null."""
        if pa.types.is_list(labels.type):
            return self._clean_lists(labels, place)
        encoded = labels.dictionary_encode()
        names = [self.spell(name, place) for name in encoded.dictionary.to_pylist()]
        return pa.array(names, pa.large_string()).take(encoded.indices)

    def spell(self, label: str, place: str) -> str | None:
        if label not in self.spellings:
            name = unicodedata.normalize("NFC", label.replace("\ufeff", "").replace("\u200b", "").strip())
            if len(name) > MAX_LABEL_CHARACTERS:
                raise HowdahError(
                    f"{place}: the label {quoted(name)} has {len(name):,} characters, and the limit is "
                    f"{MAX_LABEL_CHARACTERS:,}. If it is the text, set --label-column and --text-column."
                )
            first = self.spellings.get(name) or self.firsts.setdefault(_key(name), name)
            if first != name and self.rule == "stop":
                raise HowdahError(
                    f"{place}: the labels {quoted(first)} and {quoted(name)} differ only in case, spacing or the "
                    "like. Give --similar-labels merge if they are one label, or --similar-labels keep if not."
                )
            self.spellings[label] = (first if self.rule == "merge" else name) or None
        return self.spellings[label]

    def _clean_lists(self, lists: pa.Array, place: str) -> pa.Array:
        rows = [
            sorted({self.spell(label or "", place) or "" for label in row or ()} - {""}) for row in lists.to_pylist()
        ]
        several = next((row for row in rows if len(row) > 1), None)
        if several:
            raise HowdahError(f"{place}: a document has several labels, {listed(several)}. Keep one for each.")
        return pa.array([row[0] if row else None for row in rows], pa.large_string())


def commonest_spellings(counts: Counter[str], known: Iterable[Label]) -> list[str]:
    """One spelling of each label: the known one, or else the commonest."""
    ranked = [*sorted(counts, key=lambda name: (counts[name], name)), *map(as_text, known)]
    return list({_key(name): name for name in ranked}.values())


def _key(label: str) -> str:
    spaced = re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", unicodedata.normalize("NFKC", label).casefold())
    return re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(spaced.split()).rstrip(".") or spaced)


def check_not_swapped(texts: pa.Array, labels: pa.Array, place: str) -> None:
    """Labels are short and come again; texts are long and do not."""
    if pa.types.is_list(labels.type):
        return
    kinds = pc.count_distinct(labels).as_py()
    sizes = [pc.mean(pc.binary_length(column)).as_py() or 0 for column in (labels, texts)]
    if kinds >= 4 and sizes[0] > 2 * sizes[1] > 0 and kinds >= 1.5 * pc.count_distinct(texts).as_py():
        raise HowdahError(
            f"{place}: the columns look swapped, with the label {quoted(labels[0].as_py(), 40)} and the text "
            f"{quoted(texts[0].as_py(), 40)}. Set them with --text-column and --label-column: for a text and then "
            "a label on each line, 1 and 2."
        )


def as_text(label: Label) -> str:
    """The form in which a model's label is compared with one from a file."""
    if isinstance(label, bool):
        return str(label).lower()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)
