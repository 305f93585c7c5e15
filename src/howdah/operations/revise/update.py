"""`update`: learns the copies that a model lacks, and moves the texts that now come under another label."""

import numpy as np

from howdah.arrays import Array, starts_of
from howdah.core.state import State
from howdah.documents.corpus import Corpus
from howdah.documents.spool import rereadable
from howdah.errors import HowdahError, listed
from howdah.learning.sums.arithmetic import add, subtract
from howdah.learning.sums.ledger import Ledger, add_ledgers
from howdah.learning.tune.retuning import Tuned, retune
from howdah.learning.weigh.weighted import WeightedTable
from howdah.operations.revise.changes import Change, Comparison, Revision


def update(state: State, corpus: Corpus, threads: int, repeats: bool) -> tuple[State, Revision]:
    """With `repeats`, every row is learned, whatever the model has."""
    removed = None
    if repeats:
        added = Change(state, corpus, threads).counted()
        revision = Revision(added=added.counts.documents)
    else:
        with rereadable(corpus) as corpus:
            change = Change(state, corpus, threads)
            to_add, to_remove, revision = _plan(Comparison.of(change.listed(), state.ledger), state.ledger)
            if not len(to_add.entries):
                return state, revision
            added = change.counted(to_add)
            removed = change.counted(to_remove) if len(to_remove.entries) else None

    counts, ledgers = add([state.counts, added.counts]), [state.ledger, added.ledger]
    if removed:
        counts, ledgers = subtract(counts, removed.counts), [*ledgers, removed.ledger.negated()]
    if len(counts.labels) < 2:
        raise HowdahError(f"That would leave only the label {listed(counts.labels)}. Nothing was changed.")
    table = WeightedTable(counts, state.weighting, threads)
    sample = added.sample[np.flatnonzero(~state.ledger.holds(added.sample.fingerprints))]
    recipe = retune([Tuned(state.recipe, state.counts)], table, state.given, added._replace(sample=sample))
    return State.of(table, state.given, recipe, add_ledgers(ledgers), state.columns), revision


def _plan(comparison: Comparison, ledger: Ledger) -> tuple[Ledger, Ledger, Revision]:
    """The copies to add, and those to remove.

    A copy that the model lacks first takes the place of one that it has under other labels, and that the change does
    not give. Such a text also gives up the labels that the change does not name at all, however many copies they have.
    """
    _, entries, given, held = comparison
    matched = np.minimum(given, held)
    lacking, spare = given - matched, held - matched
    _, firsts, text_of = np.unique(entries["text"], return_index=True, return_inverse=True)

    def by_text(copies: Array) -> Array:
        totals: Array = np.add.reduceat(copies, firsts)
        return totals

    def before(copies: Array) -> Array:
        """(entries,) how many the earlier entries of the same text have."""
        running = starts_of(copies)[:-1]
        earlier: Array = running - running[firsts][text_of]
        return earlier

    dropped = np.where((given == 0) & (by_text(lacking) > 0)[text_of], held, 0)
    still_lacking = np.maximum(by_text(lacking) - by_text(dropped), 0)
    removed = dropped + np.clip(still_lacking[text_of] - before(spare - dropped), 0, spare - dropped)
    # The copies that were moved beyond those given all go to the text's first new label set.
    beyond = np.maximum(by_text(removed) - by_text(lacking), 0)
    added = lacking + beyond[text_of] * ((lacking > 0) & (before(lacking) == 0))

    corrected = int(np.minimum(by_text(lacking), by_text(removed)).sum())
    unchecked = int(lacking[~ledger.can_tell(entries["text"])].sum())
    revision = Revision(int(lacking.sum()) - corrected, corrected, int(matched.sum()), unchecked)
    return comparison.plan(added), comparison.plan(removed), revision
