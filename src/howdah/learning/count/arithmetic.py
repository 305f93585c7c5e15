"""Adds and subtracts tables of sums: the reduction behind merge, update, forget, spilling and Spark."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product
from typing import Any

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of
from howdah.corpus.batch import Label
from howdah.corpus.memory import mixed_labels
from howdah.errors import HowdahError, quoted
from howdah.kernels.sparse import row_of_cells
from howdah.learning.count import disk
from howdah.learning.count.counts import ARRAYS, Counts

MOST_UINT32 = 2**32 - 1
SUMMED = ("label_documents", "cell_sums", "cell_documents")


def all_labels(groups: Sequence[Sequence[Label]]) -> tuple[Label, ...]:
    examples = {type(labels[0]): labels[0] for labels in groups if labels}
    if len(examples) > 1:
        raise mixed_labels(examples.values())
    return tuple(sorted({label for labels in groups for label in labels}))


def positions(some: Sequence[Label], among: Sequence[Label]) -> Array:
    places = {label: place for place, label in enumerate(among)}
    return np.array([places[label] for label in some], np.int64)


def add(tables: Sequence[Counts]) -> Counts:
    if len(tables) == 1:
        return tables[0]
    result, totals = _signed_sum(tables), [table.total for table in tables if table.total]
    return replace(
        result, cell_documents=result.cell_documents.astype(np.uint32), total=add(totals) if totals else None
    )


def subtract(counts: Counts, change: Counts) -> Counts:
    """Without the cells, features and labels that nothing is left of."""
    negated: dict[str, Any] = {name: -getattr(change, name).astype(np.int64) for name in SUMMED}
    rest = _signed_sum([counts, replace(change, **negated)])
    rows, documents = row_of_cells(rest.row_starts), rest.cell_documents
    for label in np.flatnonzero(rest.label_documents < 0):
        raise _never_learned(f"it has too few documents under {quoted(rest.labels[label])}")
    # Every document that holds a feature adds something to its sum.
    wrong = (documents < 0) | (np.sign(documents) != np.sign(rest.cell_sums))
    for cell in np.flatnonzero(wrong | (documents > rest.label_documents[rest.cell_labels])):
        term, label = rest.term(rows[cell]), rest.labels[rest.cell_labels[cell]]
        raise _never_learned(f"its sum for {quoted(term)} under {quoted(label)} does not fit")
    cells, labels = np.flatnonzero(documents), np.flatnonzero(rest.label_documents)
    sizes = np.bincount(rows[cells], minlength=len(rest.hashes))
    features = np.flatnonzero(sizes)
    total = counts.total and change.total and subtract(counts.total, change.total)
    if total and not np.array_equal(total.hashes, rest.hashes[features]):
        raise _never_learned("they had other labels")
    return replace(
        rest,
        labels=tuple(rest.labels[label] for label in labels),
        label_documents=rest.label_documents[labels],
        hashes=rest.hashes[features],
        **term_arrays(rest.terms.take(features)),
        row_starts=starts_of(sizes[features]),
        cell_labels=np.searchsorted(labels, rest.cell_labels[cells]).astype(np.uint32),
        cell_sums=rest.cell_sums[cells],
        cell_documents=documents[cells].astype(np.uint32),
        total=total,
    )


def _never_learned(evidence: str) -> HowdahError:
    return HowdahError(
        f"The model never learned some of these documents, or has forgotten them: {evidence}. Nothing was changed. "
        "Give each with the text and the label that it was learned with."
    )


def _signed_sum(tables: Sequence[Counts]) -> Counts:
    """Each table is sorted already, which NumPy's stable sort makes use of."""
    labels = all_labels([table.labels for table in tables])
    codes = [positions(table.labels, labels) for table in tables]
    label_documents = np.zeros(len(labels), np.int64)
    for table, own in zip(tables, codes, strict=True):
        label_documents[own] += table.label_documents

    hashes = np.concatenate([table.hashes for table in tables])
    order, firsts = _groups(hashes)
    rows = np.empty(len(hashes), np.int64)
    rows[order] = row_of_cells(np.append(firsts, len(hashes)))
    terms = pa.concat_arrays([table.terms for table in tables]).take(order[firsts])
    features = hashes[order[firsts]]

    old_starts = starts_of(np.concatenate([np.diff(table.row_starts) for table in tables]))
    cell_labels = np.concatenate([own[table.cell_labels] for table, own in zip(tables, codes, strict=True)])
    keys = rows[row_of_cells(old_starts)] * len(labels) + cell_labels
    order, firsts = _groups(keys)
    new_rows, new_labels = np.divmod(keys[order[firsts]], max(len(labels), 1))

    def total(name: str, dtype: type = np.int64) -> Array:
        values: Array = np.concatenate([getattr(table, name) for table in tables], dtype=dtype)
        return np.add.reduceat(values[order], firsts) if len(values) == len(keys) > 0 else values[:0]

    documents = total("cell_documents")
    could_overflow = sum(int(table.cell_sums.max(initial=0)) for table in tables) >= 2**63
    if documents.max(initial=0) > MOST_UINT32 or (could_overflow and total("cell_sums", np.float64).max() >= 2.0**63):
        raise overflow()
    return Counts(
        labels=labels,
        label_documents=label_documents,
        hashes=features,
        **term_arrays(terms),
        row_starts=starts_of(np.bincount(new_rows, minlength=len(features))),
        cell_labels=new_labels.astype(np.uint32),
        cell_sums=total("cell_sums"),
        cell_documents=documents,
        cell_occurrences=np.minimum(total("cell_occurrences"), MOST_UINT32).astype(np.uint32),
    )


def overflow() -> HowdahError:
    return HowdahError("A sum has passed what a model can hold. Train on fewer documents.")


def term_arrays(terms: pa.Array) -> dict[str, Any]:
    _, starts, data = terms.buffers()
    term_starts = np.frombuffer(starts, np.int64, len(terms) + 1) if len(terms) else np.zeros(1, np.int64)
    return {"term_starts": term_starts, "term_bytes": np.frombuffer(data or b"", np.uint8, term_starts[-1])}


def _groups(keys: Array) -> tuple[Array, Array]:
    """The order that sorts the keys, and where in it each new key starts."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    return order, np.flatnonzero(np.concatenate([[len(keys) > 0], ordered[1:] != ordered[:-1]]))


def hash_range(counts: Counts, number: int, ranges: int) -> Counts:
    """One of some equal ranges of the hashes. It has all the labels, with all their documents."""
    start, end = (
        int(counts.hashes.searchsorted(np.uint64(edge * 2**64 // ranges))) if edge < ranges else len(counts.hashes)
        for edge in (number, number + 1)
    )
    return counts[start:end]


def concatenate(parts: Iterable[Counts], on_disk: bool = False) -> Counts:
    """Puts all the ranges together again."""
    parts = iter(parts)
    first = next(parts)
    names = [name for name in ARRAYS if name != "label_documents"]

    def columns() -> Iterator[list[Array]]:
        ends: dict[tuple[int, str], int] = {}
        for part in chain([first], parts):
            arrays = []
            for level, name in product(range(2 if part.total else 1), names):
                array = getattr(part.total if level else part, name)
                if name.endswith("_starts"):  # they go on from where the last part ended
                    end = ends.get((level, name))
                    array, ends[level, name] = array if end is None else array[1:] + end, array[-1] + (end or 0)
                arrays.append(array)
            yield arrays

    arrays: list[Any] = disk.joined(columns(), on_disk)
    total = first.total and replace(first.total, **dict(zip(names, arrays[len(names) :], strict=True)))
    return replace(first, **dict(zip(names, arrays, strict=False)), total=total, on_disk=on_disk)
