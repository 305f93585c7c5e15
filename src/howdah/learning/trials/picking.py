"""Which texts of a sample are tried, and what is taken out of the model for each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, are_among, ranks_within, starts_of
from howdah.kernels.sparse import row_of_cells, row_sums
from howdah.learning.holdout.family_sums import ALONE, with_relatives
from howdah.learning.holdout.sample import Sample

MOST_REPEATS = 3  # tried of one family. More would say little that is new.


class Picks(NamedTuple):
    """Each field is (trials,)."""

    texts: Array  # places in the sample
    is_repeat: Array
    documents: Array  # how many it stands for, with their sample weights

    def take(self, trials: Array | slice) -> "Picks":
        return Picks(*(values[trials] for values in self))


@dataclass(frozen=True, eq=False)
class TrialTexts:
    """A sample in a random order, as a model knows it."""

    labelled: Sample  # with the labels that its texts should get
    learned: Sample  # the same texts, with the copies that the model has. It may have none.
    families: Array  # (texts,) the place of each one's family's first
    was_learned: Array | bool = False  # (texts,) whether it was in the model before this update, and so is not new

    def picks(self, by_label: bool) -> Picks:
        """Each family's first as a new text, and a few of its members as repeats.

        They come in the sample's order, or else with the labels taking turns, so that a rare one is tried in full.
        """
        is_new = (self.families == np.arange(len(self.labelled))) & (self._by_family(self.was_learned) == 0)
        repeats = np.flatnonzero(self._can_repeat)
        repeats = repeats[ranks_within(self.families[repeats]) < MOST_REPEATS]
        is_tried_again = are_among(np.arange(len(self.labelled)), repeats)
        documents = self.labelled.text_weights
        tried_share = self._by_family(documents * is_tried_again)[repeats] / self._by_family(documents)[repeats]
        repeat_documents = documents[repeats] / tried_share

        texts = np.concatenate([np.flatnonzero(is_new), repeats])
        picks = Picks(texts, np.arange(len(texts)) >= is_new.sum(), np.append(documents[is_new], repeat_documents))
        picks = picks.take(np.argsort(texts, kind="stable"))
        if by_label:
            return picks.take(np.argsort(ranks_within(self.labelled.first_labels[picks.texts]), kind="stable"))
        return picks

    @property
    def repeat_share(self) -> float:
        """Of the documents, those of which the model has a copy or a near-copy besides."""
        return float(self.labelled.documents[self._can_repeat].sum() / max(self.labelled.documents.sum(), 1))

    def families_to_leave_out(self, picks: Picks) -> Array:
        """(trials,) the family that goes out in the text's place, or `ALONE`."""
        return np.where(picks.is_repeat, ALONE, self._relatives[picks.texts])

    def taken(self, picks: Picks) -> Sample:
        """Each trial's text with the copies to take out: all, or for a repeat one with its commonest labels."""
        learned = self.learned[picks.texts]
        owners = row_of_cells(learned.starts)
        is_one = picks.is_repeat & (self._learned_copies[picks.texts] > 1)
        if not is_one.any():
            return learned
        # Where a document has several labels, those of over half the copies occur together.
        by_copies = np.lexsort((-learned.copies, owners))
        is_common = 2 * learned.copies > learned.documents[owners]
        is_common[by_copies[ranks_within(owners[by_copies]) == 0]] = True
        is_kept = is_common | ~is_one[owners]
        return replace(
            learned,
            documents=np.where(is_one, 1, learned.documents),
            starts=starts_of(is_kept)[learned.starts],
            labels=learned.labels[is_kept],
            copies=np.where(is_one[owners], 1, learned.copies)[is_kept],
            weights=np.where(is_one[owners], 1.0, learned.weights)[is_kept],
        )

    @cached_property
    def _relatives(self) -> Array:
        return with_relatives(self.families)

    @cached_property
    def _learned_copies(self) -> Array:
        """(texts,) A fractional sample weight makes no copies."""
        is_fractional = row_sums(self.learned.starts, (self.learned.weights != self.learned.copies) * 1.0) > 0
        return np.where(is_fractional, 1, self.learned.documents)

    @cached_property
    def _can_repeat(self) -> Array:
        """(texts,) whether the model has some of its family left, once one document of it is out."""
        return np.asarray(self._by_family(self._learned_copies) > np.minimum(self._learned_copies, 1))

    def _by_family(self, values: Array | bool) -> Array:
        """(texts,) the total over each one's family."""
        totals: Array = np.bincount(self.families, np.broadcast_to(values, self.families.shape))[self.families]
        return totals
