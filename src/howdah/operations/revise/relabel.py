"""`relabel`: renames labels, or joins several into one."""

from collections.abc import Mapping
from dataclasses import replace

from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.errors import HowdahError, listed, quoted
from howdah.learning.sums.arithmetic import all_labels, renamed
from howdah.learning.sums.ledger import ALL_HASHES, Ledger, add_ledgers
from howdah.learning.tune.retuning import after_joining, carried_over
from howdah.learning.weigh.weighted import WeightedTable
from howdah.limits import MAX_LABEL_CHARACTERS
from howdah.operations.revise.changes import check_has_sums


def relabel(state: State, renames: Mapping[Label, Label], threads: int) -> State:
    check_has_sums(state)
    for old in renames.keys() - set(state.labels):
        raise HowdahError(f"The model has no label {quoted(old)}. Its labels are {listed(state.labels)}.")
    for new in renames.values():
        if not isinstance(new, Label) or new != new or not 0 < len(str(new).strip()) <= MAX_LABEL_CHARACTERS:
            raise HowdahError(f"{quoted(new)} cannot be a label.")
    names = [renames.get(label, label) for label in state.labels]
    labels = all_labels([[name] for name in names])
    if len(labels) < 2:
        raise HowdahError("That would leave only one label. A classifier needs two.")
    ledger = _relabelled(state, dict(zip(state.labels, names, strict=True)), joins=len(labels) < len(names))
    table = WeightedTable(renamed(state.counts, names), state.weighting, threads)
    recipe = carried_over(state.recipe, names, labels)
    if len(labels) == len(names):
        recipe = replace(recipe, estimated_accuracy=state.recipe.estimated_accuracy)
    else:
        recipe = after_joining(recipe, state.counts, names, table, state.given)
    return State.of(table, state.given, recipe, ledger, state.columns)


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
