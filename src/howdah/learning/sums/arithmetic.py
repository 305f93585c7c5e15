"""Adds and subtracts tables of sums: the reduction behind merge, update, forget, spilling and Spark."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, starts_of
from howdah.documents.batch import Label
from howdah.documents.labels import mixed_labels
from howdah.encoder.finding import MIXED
from howdah.errors import HowdahError, quoted
from howdah.kernels.sparse import row_of_cells
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.dense import add_dense

MOST_UINT32 = 2**32 - 1
SUMMED = ("label_documents", "cell_sums", "cell_documents")


def all_labels(groups: Sequence[Sequence[Label]]) -> tuple[Label, ...]:
    examples = {type(labels[0]): labels[0] for labels in groups if labels}
    if len(examples) > 1:
        raise mixed_labels(examples.values())
    return tuple(sorted({label for labels in groups for label in labels}))


def positions(some: Sequence[Label], among: Sequence[Label]) -> Array:
    """-1 for a label that is not there."""
    places = {label: place for place, label in enumerate(among)}
    return np.array([places.get(label, -1) for label in some], np.int64)


def add(tables: Sequence[Counts]) -> Counts:
    if len(tables) == 1:
        return tables[0]
    result = _signed_sum(tables)
    totals = [table.total for table in tables if table.total]
    fields = [table.fields for table in tables if table.fields]
    return replace(
        result,
        cell_documents=result.cell_documents.astype(np.uint32),
        total=add(totals) if totals else None,
        fields=add(fields) if fields else None,
    )


def renamed(counts: Counts, names: Sequence[Label]) -> Counts:
    """With a new name for each label. Those that get the same one are added up."""
    result = _signed_sum([replace(counts, labels=tuple(names))])
    fields = counts.fields and renamed(counts.fields, names)
    return replace(result, cell_documents=result.cell_documents.astype(np.uint32), total=counts.total, fields=fields)


def subtract(counts: Counts, change: Counts) -> Counts:
    """Without the cells, features and labels that nothing is left of."""
    negated: dict[str, Any] = {name: -getattr(change, name).astype(np.int64) for name in SUMMED}
    negated["dense"] = {key: -array for key, array in change.dense.items()}
    rest = _signed_sum([counts, replace(change, **negated, bare_documents=-change.bare_documents)])
    if rest.features.encoder and rest.features.encoder.probe == MIXED:
        raise HowdahError(
            "The encoder rounds its vectors otherwise here than where the model learned some of its documents, so none "
            "can be taken out exactly. Nothing was changed. Use the same version of ONNX Runtime and the same kind of "
            "processor, or train again."
        )
    _check_was_learned(rest)
    rest = replace(
        _without_empty(rest), fields=counts.fields and change.fields and subtract(counts.fields, change.fields)
    )
    total = counts.total and change.total and subtract(counts.total, change.total)
    if total is None:
        return rest
    is_covered = (
        len(total.hashes)
        and (total.hashes.take(total.hashes.searchsorted(rest.hashes), mode="clip") == rest.hashes).all()
    )
    if (
        rest.bare_documents < 0
        or (len(rest.hashes) and not is_covered)
        or (len(total.hashes) > len(rest.hashes) and not rest.bare_documents)
    ):
        raise _never_learned("they had other labels")
    return rest.beside(total)


def _check_was_learned(rest: Counts) -> None:
    """Stops unless some documents could have made the table that a subtraction left."""
    for label in np.flatnonzero(rest.label_documents < 0):
        raise _never_learned(f"it has too few documents under {quoted(rest.labels[label])}")
    documents = rest.cell_documents
    is_wrong = (documents < 0) | (documents > rest.label_documents[rest.cell_labels])
    is_wrong |= np.sign(documents) != np.sign(rest.cell_sums)  # each document with a feature adds to its sum
    for cell in np.flatnonzero(is_wrong):
        term = rest.term(row_of_cells(rest.row_starts)[cell])
        label = rest.labels[rest.cell_labels[cell]]
        raise _never_learned(f"its sum for {quoted(term)} under {quoted(label)} does not fit")


def _without_empty(counts: Counts) -> Counts:
    cells, labels = np.flatnonzero(counts.cell_documents), np.flatnonzero(counts.label_documents)
    row_sizes = np.bincount(row_of_cells(counts.row_starts)[cells], minlength=len(counts.hashes))
    rows = np.flatnonzero(row_sizes)
    new_places = np.full(len(counts.labels), -1)
    new_places[labels] = np.arange(len(labels))
    return Counts(
        features=counts.features,
        labels=tuple(counts.labels[label] for label in labels),
        label_documents=counts.label_documents[labels],
        hashes=counts.hashes[rows],
        **term_arrays(counts.terms.take(arrow.array(rows))),
        row_starts=starts_of(row_sizes[rows]),
        cell_labels=new_places[counts.cell_labels[cells]].astype(np.uint32),
        cell_sums=counts.cell_sums[cells],
        cell_documents=counts.cell_documents[cells].astype(np.uint32),
        bare_documents=counts.bare_documents,
        dense=add_dense([counts.dense], [new_places], len(labels)),
    )


def _never_learned(evidence: str) -> HowdahError:
    return HowdahError(
        f"The model never learned some of these documents, or has forgotten them: {evidence}. Nothing was changed. "
        "Give each with the text and the label that it was learned with."
    )


def _signed_sum(tables: Sequence[Counts]) -> Counts:
    """Lays all tables end to end, sorts their cells by (new row, new label), and adds up each run of equal ones.

    Each table is sorted already, which NumPy's stable sort makes use of. `cell_documents` comes out signed.
    """
    labels = all_labels([table.labels for table in tables])
    new_labels = [positions(table.labels, labels) for table in tables]
    label_documents = np.zeros(len(labels), np.int64)
    for table, places in zip(tables, new_labels, strict=True):
        np.add.at(label_documents, places, table.label_documents)

    old_hashes = np.concatenate([table.hashes for table in tables])  # (old rows,)
    rows = _Runs.of(old_hashes)
    terms = pa.concat_arrays([table.terms for table in tables]).take(arrow.array(rows.firsts))

    old_starts = starts_of(np.concatenate([np.diff(table.row_starts) for table in tables]))
    cell_rows = rows.numbers()[row_of_cells(old_starts)]  # (old cells,)
    cell_labels = np.concatenate([new[table.cell_labels] for table, new in zip(tables, new_labels, strict=True)])
    cells = _Runs.of(cell_rows * len(labels) + cell_labels)

    def total(name: str, dtype: type = np.int64) -> Array:
        return cells.sums(np.concatenate([getattr(table, name) for table in tables], dtype=dtype))

    documents = total("cell_documents")
    has_occurrences = all(len(table.cell_occurrences) == len(table.cell_labels) for table in tables)
    occurrences = total("cell_occurrences") if has_occurrences else np.empty(0)
    could_overflow = sum(table.cell_sums.sum(dtype=np.float64) for table in tables) >= 2**62
    if documents.max(initial=0) > MOST_UINT32 or (could_overflow and total("cell_sums", np.float64).max() >= 2.0**63):
        raise overflow()
    return Counts(
        features=tables[0].features.summed_with(table.features for table in tables),
        labels=labels,
        label_documents=label_documents,
        hashes=old_hashes[rows.firsts],
        **term_arrays(terms),
        row_starts=starts_of(np.bincount(cell_rows[cells.firsts], minlength=len(terms))),
        cell_labels=cell_labels[cells.firsts].astype(np.uint32),
        cell_sums=total("cell_sums"),
        cell_documents=documents,
        cell_occurrences=np.minimum(occurrences, MOST_UINT32).astype(np.uint32),
        bare_documents=sum(table.bare_documents for table in tables),
        dense=add_dense([table.dense for table in tables], new_labels, len(labels)),
    )


def overflow() -> HowdahError:
    return HowdahError("A sum has passed what a model can hold. Train on fewer documents.")


def term_arrays(terms: pa.Array) -> dict[str, Any]:
    _, starts, data = terms.buffers()
    term_starts = np.frombuffer(starts, np.int64, len(terms) + 1) if len(terms) else np.zeros(1, np.int64)
    return {"term_starts": term_starts, "term_bytes": np.frombuffer(data or b"", np.uint8, term_starts[-1])}


class _Runs(NamedTuple):
    """The runs of equal keys that sorting makes."""

    order: Array  # (keys,) the order that sorts them
    starts: Array  # (runs + 1,) where in that order each run starts

    @classmethod
    def of(cls, keys: Array) -> "_Runs":
        order = np.argsort(keys, kind="stable")
        ordered = keys[order]
        is_start = np.ones(len(keys) + 1, bool)
        is_start[1:-1] = ordered[1:] != ordered[:-1]
        return cls(order, np.flatnonzero(is_start))

    @property
    def firsts(self) -> Array:
        """(runs,) where each run's first key stood before sorting."""
        firsts: Array = self.order[self.starts[:-1]]
        return firsts

    def numbers(self) -> Array:
        """(keys,) the run that each key is in."""
        numbers = np.empty(len(self.order), np.int64)
        numbers[self.order] = row_of_cells(self.starts)
        return numbers

    def sums(self, values: Array) -> Array:
        """(runs,) the total of each run."""
        return np.add.reduceat(values[self.order], self.starts[:-1]) if len(self.order) else values
