"""`relabel`: renames labels, or joins several into one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.labels import plain_label
from howdah.errors import HowdahError, listed, quoted
from howdah.learning.fit.carrying import Earlier, refit
from howdah.learning.sums.arithmetic import all_labels, positions, renamed
from howdah.learning.sums.ledger import ALL_HASHES, Ledger, add_ledgers
from howdah.learning.weigh.weighted import WeightedTable
from howdah.limits import MAX_LABEL_CHARACTERS
from howdah.operations.revise.changes import check_has_sums
from howdah.refusals import JOIN


def relabel(state: State, renames: Mapping[Label, Label], threads: int) -> State:
    names = _new_names(state.labels, {plain_label(old): plain_label(new) for old, new in renames.items()})
    labels = all_labels([[name] for name in names])
    if len(labels) < 2:
        raise HowdahError("That would leave only one label. A classifier needs two.")
    joins = len(labels) < len(names)
    check_has_sums(state, JOIN if joins else "relabel")
    ledger = _relabelled(state, dict(zip(state.labels, names, strict=True)), joins)
    counts = renamed(state.counts, names)
    places = positions(names, labels)
    tuning = state.tuning.relabelled(places, len(labels))
    if not joins:
        unrefined = state.unrefined and state.unrefined.relabelled(places, len(labels))
        scorer = state.scorer.relabelled(places)
        return replace(state, counts=counts, tuning=tuning, scorer=scorer, ledger=ledger, unrefined=unrefined)
    # In each join, the largest label stays, and the documents of the others count as corrected.
    stayed = np.zeros(len(labels), np.int64)
    np.maximum.at(stayed, places, state.counts.label_documents)
    moved = min(int(counts.label_documents.sum() - stayed.sum()), counts.documents)
    tuned = refit([Earlier(tuning, counts, moved)], WeightedTable(counts, state.weighting, threads), state.given)
    return State.of(tuned, ledger, state.remembered)


def _new_names(labels: Sequence[Label], renames: Mapping[Label, Label]) -> list[Label]:
    if missing := renames.keys() - set(labels):
        raise HowdahError(f"The model has no label {quoted(missing.pop())}. Its labels are {listed(labels)}.")
    for new in renames.values():
        if not isinstance(new, Label) or new != new or not 0 < len(str(new).strip()) <= MAX_LABEL_CHARACTERS:
            raise HowdahError(f"{quoted(new)} cannot be a label.")
    return [renames.get(label, label) for label in labels]


def _relabelled(state: State, names: dict[Label, Label], joins: bool) -> Ledger:
    ledger = state.ledger
    label_sets = tuple(tuple(sorted({names[label] for label in labels})) for labels in ledger.label_sets)
    if joins and state.given.multi_label:
        shrinks = any(len(new) < len(old) for new, old in zip(label_sets, ledger.label_sets, strict=True))
        if shrinks or not ledger.is_whole or ledger.highest < ALL_HASHES:
            raise HowdahError(
                "Some documents may have two of the labels to join, and would then count twice. Train again with the "
                "new label, or `update` with those documents under it."
            )
    return add_ledgers([replace(ledger, label_sets=label_sets)])
