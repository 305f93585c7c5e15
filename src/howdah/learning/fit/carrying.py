"""What becomes of the evidence when the sums change. Evidence belongs to the documents that it was measured on.

1. An input that has all of the model's documents is tuned on afresh: operations/revise/update.py then just trains.
2. Otherwise the evidence fades by the share of the documents that were added, corrected or forgotten. The trials of the
   new documents are added to it, unless they have only some of the labels. The numbers are fitted to the sum.
3. Evidence goes *stale* by the share of the documents that were corrected or forgotten, and as far as the labels' sizes
   shift. With a little of that, there is no estimate (see estimates.py). With much, or if the model now has other
   channels, the evidence is dropped, and the defaults stand until new evidence comes.
4. Rows that were chosen for labelling are the hard ones. They tune the numbers, but the estimates stay those of the
   model before them, until it has outgrown those.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.learning.channels import CHANNELS, channels_of
from howdah.learning.fit.evidence import FEWEST_TEXTS, Evidence
from howdah.learning.fit.fitting import fit, no_trials
from howdah.learning.fit.label_mix import is_one_sided
from howdah.learning.fit.tuning import Tuned, Tuning
from howdah.learning.sums.arithmetic import positions
from howdah.learning.sums.counts import Counts
from howdah.learning.trials.picking import TrialTexts
from howdah.learning.trials.running import run_trials
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

TOO_STALE = 0.25
RECENT_DOCUMENTS = 100  # about so many of the last show whether a stream is sorted by label


class Earlier(NamedTuple):
    """A model that a revision starts from."""

    tuning: Tuning
    counts: Counts
    withdrawn: int = 0  # how many of its documents are forgotten, or get another label


class Arrivals(NamedTuple):
    """The documents that an update adds."""

    texts: TrialTexts
    documents: int
    label_documents: Array  # (labels,)


def refit(earlier: Sequence[Earlier], table: WeightedTable, settings: Settings, new: Arrivals | None = None) -> Tuned:
    """Tunes a revised table. The earlier models had the same `settings`, and their order does not matter."""
    counts = table.counts
    in_order = sorted(
        earlier, key=lambda x: (x.counts.documents, repr(x.tuning.coefficients), repr(x.tuning.calibration))
    )
    each = [(carried(model, counts), model) for model in in_order]
    evidence, largest = each[-1]  # its choice of channels stands as long as its evidence does
    wanted = largest.tuning.channels if evidence.blend_texts >= FEWEST_TEXTS else CHANNELS
    channels = channels_of(table, settings, wanted)
    names = {channel.name for channel in channels}
    # What a model with other channels has shown says nothing of this one.
    usable = (own if model.tuning.channels == names else own.dropped() for own, model in each)
    past = sum(usable, Evidence.none(len(counts.labels)))
    if new is None:
        return fit(no_trials(channels), channels, past, documents=0)

    recent = past.label_recent * np.exp(-new.documents / RECENT_DOCUMENTS) + new.label_documents
    past = replace(past, label_recent=recent)
    if is_one_sided(recent, counts.label_documents):  # a fit to these would favour their labels
        return fit(no_trials(channels), channels, past, documents=0)
    # A large model was tuned on a small share of its documents, so the new ones may count at twice that rate at most.
    # Else a small batch would outweigh all that came before it.
    rate = 2 * past.blend_texts / past.documents if past.blend_texts else 1
    trials = run_trials(new.texts, channels, counts.label_documents).worth_at_most(rate * new.documents)
    return fit(trials, channels, past, new.documents)


def after_chosen_rows(model: Earlier, tuning: Tuning, counts: Counts) -> Evidence:
    """The evidence of `tuning`, which is that of the revised `counts`, with the earlier model's outcomes."""
    past = carried(model, counts)
    evidence = tuning.evidence
    is_alike = tuning.channels == model.tuning.channels and past.new_texts > 0
    fair_share = is_alike * (1 - past.chosen_share) * min(model.counts.documents / counts.documents, 1)
    return replace(
        evidence.with_outcomes_of(past * (model.tuning.evidence.new_texts / (past.new_texts or 1))),  # unfaded
        chosen_documents=(1 - fair_share) * evidence.documents,
        pool_documents=model.tuning.evidence.pool_share * evidence.documents,
    )


def carried(model: Earlier, counts: Counts) -> Evidence:
    """A model's evidence, as far as it holds for the revised `counts`."""
    places = positions(model.counts.labels, counts.labels)
    labels = len(counts.labels)
    evidence = model.tuning.evidence.relabelled(places, labels)
    before = model.counts.documents
    evidence = replace(
        evidence, withdrawn_documents=evidence.withdrawn_documents + evidence.documents * model.withdrawn / before
    )
    faded = evidence * ((before - model.withdrawn) / max(before, counts.documents))
    faded = replace(faded, label_recent=evidence.label_recent)
    return faded.dropped() if faded.stale_share(counts.label_documents) > TOO_STALE else faded
