"""Cleans the labels that are read from files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import starts_of
from howdah.corpus.layout.label_lists import USUAL_SEPARATORS, is_bracketed, joining_mark, parse_list
from howdah.corpus.options import ReadOptions
from howdah.documents.batch import Label
from howdah.documents.labels import as_text, several_labels
from howdah.errors import HowdahError, listed, quoted
from howdah.limits import MAX_LABEL_CHARACTERS

_BETWEEN_WORDS = re.compile(r"(?<=\w)[\s_-]+(?=\w)")
_WHOLE_NUMBER = re.compile(r"-?\d+\.0")


class Speller:
    """Trims and normalises labels, and watches for those that are probably one label typed in two ways."""

    def __init__(self, options: ReadOptions, known: Iterable[Label] = ()) -> None:
        self.rule, self.separator = options.similar_labels, options.label_separator
        self.known = {as_text(label): label for label in known}
        self.spellings: dict[str, str | None] = {name: name for name in self.known}
        self.firsts = {_key(name): name for name in reversed(self.known)}
        self.separators = set(USUAL_SEPARATORS).difference(*self.known)  # what a model's labels hold parts none
        self.separators_met: set[str] = set()

    def clean(self, labels: pa.Array, place: str, multi_label: bool) -> pa.Array:
        """A row with no label becomes null."""
        if pa.types.is_list(labels.type):
            return self._clean_lists(labels, place, multi_label)
        encoded = labels.dictionary_encode()
        cells = encoded.dictionary.to_pylist()
        if multi_label or self.separator:
            lists = arrow.array([self._split(cell.strip(), place) for cell in cells], pa.list_(pa.large_string()))
            return self._clean_lists(lists, place, multi_label).take(encoded.indices)
        return arrow.array([self.spell(cell, place) for cell in cells], pa.large_string()).take(encoded.indices)

    def first_list(self, multi_label: bool) -> tuple[str, str | None] | None:
        """A label such as `a|b`, where `a` and `b` are labels too, and the mark between them."""
        names = set(filter(None, self.spellings.values()))
        for name in sorted(names - self.known.keys()) if self.separator is None else ():
            # Hyphens and dots make new words.
            mark = joining_mark(name, names, re.findall(r"[^\w .'-]", name) if multi_label else self.separators)
            if mark or (is_bracketed(name) and len(parse_list(name) or ()) > 1):
                return name, mark
        return None

    def check_none_is_a_list(self, place: str, multi_label: bool) -> None:
        if found := self.first_list(multi_label):
            name, mark = found
            # A command that takes a model has no --multi-label.
            cure = "Train the model again with --multi-label" if self.known else "Give --multi-label"
            cure = f"Give --label-separator {quoted(mark)}" if multi_label else cure
            raise HowdahError(
                f"{place}: the label {quoted(name)} looks like several. {cure} if it is, or give "
                "--label-separator none if it is one."
            )

    def _split(self, cell: str, place: str) -> list[str] | None:
        if self.separator == "none" or cell in self.known or not cell:
            return [cell] if cell else None
        if is_bracketed(cell):
            if (items := parse_list(cell)) is None:
                raise HowdahError(
                    f"{place}: {quoted(cell)} is not a list of labels. Write them as a|b, or as a JSON list."
                )
            return items
        if self.separator:
            return cell.split(self.separator)
        self.separators_met |= self.separators & set(cell)
        if len(self.separators_met) > 1:
            raise HowdahError(
                f"{place}: the labels hold {listed(sorted(self.separators_met))}, as in {quoted(cell)}. Name the one "
                "that parts them with --label-separator."
            )
        return cell.split(min(self.separators_met)) if self.separators_met else [cell]

    def spell(self, label: str, place: str) -> str | None:
        if label not in self.spellings:
            name = unicodedata.normalize("NFC", label.replace("\ufeff", "").replace("\u200b", "").strip())
            if len(name) > MAX_LABEL_CHARACTERS:
                raise HowdahError(
                    f"{place}: the label {quoted(name)} has {len(name):,} characters, and the limit is "
                    f"{MAX_LABEL_CHARACTERS:,}. If it is the text, set --label-column and --text-column."
                )
            first = self.spellings.get(name) or self.firsts.setdefault(_key(name), name)
            is_number = not isinstance(self.known.get(first, ""), str)  # a file may write it as True or 1.0
            if first != name and self.rule == "stop" and not is_number:
                raise HowdahError(
                    f"{place}: the labels {quoted(first)} and {quoted(name)} differ only in case, spacing or the "
                    "like. Give --similar-labels merge if they are one label, or --similar-labels keep if not."
                )
            self.spellings[label] = (first if self.rule == "merge" or is_number else name) or None
        return self.spellings[label]

    def _clean_lists(self, lists: pa.Array, place: str, multi_label: bool) -> pa.Array:
        """Each row's different labels, sorted."""
        each, sizes = (
            lists.flatten().fill_null("").dictionary_encode(),
            arrow.to_numpy(lists.value_lengths().fill_null(0)),
        )
        spelt = [self.spell(label, place) or "" for label in each.dictionary.to_pylist()]
        places = {name: place for place, name in enumerate(sorted({"", *spelt}))}
        codes = np.array([places[name] for name in spelt], np.int64)[arrow.to_numpy(each.indices)]
        keys = np.sort((np.repeat(np.arange(len(lists)), sizes) << 32 | codes)[codes > 0], kind="stable")
        keys = keys[np.diff(keys, prepend=-1) > 0]
        counts = np.bincount(keys >> 32, minlength=len(lists))
        names = arrow.array(list(places), pa.large_string())
        # An empty list says that no label applies. One of empty names says nothing.
        is_missing = arrow.to_numpy(lists.is_null()) | (counts == 0) & (sizes > 0)
        starts = starts_of(counts).astype(np.int32)
        labels = names.take(keys & 0xFFFFFFFF)
        rows = pa.ListArray.from_arrays(starts, labels, mask=arrow.array(is_missing))
        if multi_label:
            return rows
        if counts.max(initial=0) > 1:
            raise several_labels(place, rows[int((counts > 1).argmax())].as_py())
        return labels.take(arrow.array(starts[:-1], mask=counts == 0))


def commonest_spellings(counts: Counter[str], known: Iterable[Label]) -> list[str]:
    """One spelling of each label: the known one, or else the commonest."""
    ranked = [*sorted(counts, key=lambda name: (counts[name], name)), *map(as_text, known)]
    return list({_key(name): name for name in ranked}.values())


def similar_pair(labels: Iterable[Label], others: Iterable[Label]) -> tuple[Label, Label] | None:
    """One of each that are probably one label, and are not both in either."""
    labels, others = set(labels), set(others)
    by_key = {_key(as_text(label)): label for label in sorted(labels - others, key=str)}
    pairs = ((by_key.get(_key(as_text(other))), other) for other in sorted(others - labels, key=str))
    return next(((label, other) for label, other in pairs if label is not None), None)


def _key(label: str) -> str:
    spaced = _BETWEEN_WORDS.sub(" ", unicodedata.normalize("NFKC", label).casefold())
    tidy = " ".join(spaced.split()).rstrip(".") or spaced
    return tidy.removesuffix(".0") if _WHOLE_NUMBER.fullmatch(tidy) else tidy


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
