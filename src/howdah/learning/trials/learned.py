"""Finds which copies of a sample's texts a model has learned."""

import numpy as np

from howdah.arrays import Array, starts_of, take_runs
from howdah.kernels.sparse import row_of_cells
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.holdout.sample import Sample
from howdah.learning.sums.arithmetic import positions
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import Ledger
from howdah.learning.trials.running import in_chunks
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings


def learned_copies(sample: Sample, ledger: Ledger, counts: Counts, is_learned_as_labelled: Array) -> Sample:
    """The sample's texts with the labels and copies that the ledger lists.

    Of those that it does not list, the ones that are `is_learned_as_labelled` keep their own, and the rest get none.
    """
    keys = ledger.keys(sample.fingerprints, sample.token_hashes)
    entry_starts, entries = ledger.entries_for(keys)
    used, set_of = np.unique(entries["labels"], return_inverse=True)
    label_sets = [ledger.label_sets[place] for place in used.tolist()]
    set_labels = positions([label for labels in label_sets for label in labels], counts.labels)
    label_starts, members = take_runs(starts_of(np.array(list(map(len, label_sets)), np.int64)), set_of)
    entry_of = row_of_cells(label_starts)

    is_own = is_learned_as_labelled & (np.diff(entry_starts) == 0)
    labelled_owners = row_of_cells(sample.starts)
    own = is_own[labelled_owners]
    listed_copies = entries["copies"][entry_of]
    return sample.with_labels(
        owners=np.append(row_of_cells(entry_starts)[entry_of], labelled_owners[own]),
        labels=np.append(set_labels[members], sample.labels[own]),
        copies=np.append(listed_copies, sample.copies[own]),
        weights=np.append(listed_copies, sample.weights[own]),
        documents=np.where(is_own, sample.documents, np.diff(starts_of(entries["copies"])[entry_starts])),
    )


def could_be_learned(sample: Sample, table: WeightedTable, settings: Settings) -> Array:
    """(texts,) for where the ledger cannot tell: whether the sums have all that the text's documents would have added.

    Nearly every new text has a feature that its label lacks. Leaving out the few that do not errs on the safe side.
    """
    found = [np.empty(0, bool)]
    for texts, near in in_chunks(sample, np.arange(len(sample)), table):
        left_out = LeftOut(sample[texts], table, near=near)
        found.append(left_out.fits_the_table & (settings.prunes | ~left_out.has_new_features))
    return np.concatenate(found)
