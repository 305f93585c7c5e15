"""`update`: learns the copies that a model lacks, and moves those that now come under another label."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, are_among, starts_of
from howdah.core.state import State
from howdah.documents.corpus import Corpus
from howdah.documents.spool import rereadable
from howdah.documents.tally import Tally
from howdah.errors import HowdahError, listed
from howdah.learning.count.counting import Counted
from howdah.learning.fit.carrying import Arrivals, Earlier, after_chosen_rows, refit
from howdah.learning.holdout.families import with_families
from howdah.learning.sums.arithmetic import add, positions, subtract
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import Ledger, add_ledgers
from howdah.learning.trials.learned import learned_copies
from howdah.learning.trials.picking import TrialTexts
from howdah.learning.trials.reviewed import fair_sample
from howdah.learning.weigh.weighted import WeightedTable
from howdah.operations.revise.changes import Change, Comparison, Revision, TypedLikeModel, check_has_sums
from howdah.operations.train import train


class Plan(NamedTuple):
    to_add: Ledger
    to_remove: Ledger
    revision: Revision


def update(state: State, corpus: Corpus, threads: int, repeats: bool) -> tuple[State, Revision]:
    """With `repeats`, every row is learned, whatever the model has."""
    check_has_sums(state, "update")
    updated, revision = _learned(state, corpus, threads, repeats)
    # Who has unlabelled rows picks the hard ones to label.
    if updated is not state and (state.estimates.goes_by_pool or corpus.tally.has_many_suggested):
        earlier = Earlier(state.tuning, state.counts, revision.corrected)
        updated = updated.with_evidence(after_chosen_rows(earlier, updated.tuning, updated.counts))
    return updated, revision


def _learned(state: State, corpus: Corpus, threads: int, repeats: bool) -> tuple[State, Revision]:
    if repeats:
        added = Change(state, corpus, threads).counted()
        revision = Revision(added=added.counts.documents)
        return _revised(state, added, None, add_ledgers([state.ledger, added.ledger]), corpus.tally, threads), revision
    with rereadable(corpus) as corpus:
        change = Change(state, corpus, threads)
        comparison = change.compared()
        to_add, to_remove, revision = _plan(comparison)
        if revision.already_learned + revision.corrected == state.counts.documents:  # the input has all its documents
            anew = train(TypedLikeModel(corpus, state.labels), state.given, threads, like=state)
            return replace(anew, remembered=state.remembered), revision
        if not len(to_add.entries):
            return state, revision
        added = change.counted(to_add)
        removed = change.counted(to_remove).counts if len(to_remove.entries) else None
    ledger = add_ledgers([comparison.ledger, to_add, to_remove.negated()])
    return _revised(state, added, removed, ledger, corpus.tally, threads), revision


def _plan(comparison: Comparison) -> Plan:
    """A copy that the model lacks takes the place of one that it has under other labels, and that no row matches."""
    incoming, learned = comparison.incoming, comparison.learned
    matched = np.minimum(incoming, learned)
    lacking, spare = incoming - matched, learned - matched
    _, firsts, text_of = np.unique(comparison.entries["text"], return_index=True, return_inverse=True)
    lacking_of_text = np.add.reduceat(lacking, firsts)[text_of]
    spare_so_far = starts_of(spare)[:-1]
    spare_in_earlier_entries = spare_so_far - spare_so_far[firsts][text_of]
    moved: Array = np.clip(lacking_of_text - spare_in_earlier_entries, 0, spare)

    revision = Revision(
        added=int(lacking.sum() - moved.sum()),
        corrected=int(moved.sum()),
        already_learned=int(matched.sum()),
        unchecked=int(lacking[~comparison.ledger.can_tell(comparison.entries["text"])].sum()),
        unlabelled=comparison.unlabelled,
    )
    return Plan(comparison.plan(lacking), comparison.plan(moved), revision)


def _revised(state: State, added: Counted, removed: Counts | None, ledger: Ledger, tally: Tally, threads: int) -> State:
    counts = add([state.counts, added.counts])
    counts = subtract(counts, removed) if removed else counts
    if len(counts.labels) < 2:
        raise HowdahError(f"That would leave only the label {listed(counts.labels)}. Nothing was changed.")
    corrected = removed.documents if removed else 0

    places = positions(added.counts.labels, counts.labels)
    fair = fair_sample(added.sample.relabelled(places), tally, counts)
    sample, families = with_families(fair, counts.features, threads)
    is_added = are_among(sample.draws, added.sample.draws)
    was_learned = is_added & state.ledger.holds(state.ledger.keys(sample.fingerprints, sample.token_hashes))
    learned = learned_copies(sample, ledger, counts, is_learned_as_labelled=is_added)
    # Corrected documents are no fair sample of anything, and are not tried as new texts.
    new_documents = added.counts.documents - corrected
    by_label = np.bincount(places, added.counts.label_documents, len(counts.labels))
    new = Arrivals(
        TrialTexts(sample, learned, families, was_learned),
        new_documents,
        by_label * new_documents / added.counts.documents,
    )
    table = WeightedTable(counts, state.weighting, threads)
    tuned = refit(
        [Earlier(state.tuning, state.counts, corrected)],
        table,
        state.given,
        new if new_documents and len(sample) else None,
    )
    return State.of(tuned, ledger, state.remembered)
