"""What to expect of a model, going by its evidence."""

from dataclasses import dataclass
from functools import cached_property

from howdah.arrays import Array
from howdah.learning.fit.evidence import FEWEST_TEXTS, Evidence

MOST_LONELY = 0.2  # of the new texts. A lonely one cannot come out right, though a later one of its label could.
MOST_STALE = 0.05  # of the evidence. Each stale document can turn one answer, so an estimate is off by about this much.
LEAST_SIZE = 0.6  # of the model that was tried, beside today's. In a stream of small updates, it is two thirds.
MANY_REPEATS = 0.2  # of the documents
TUNE = "`howdah tune` measures it again from labelled rows."
UNLABELLED = "Train with --unlabelled, and name the file that they were chosen from."
MUCH_FROM_POOL = 0.2  # of the estimate
MOST_ERROR = 0.036  # the standard error of such an estimate. 200 labelled texts are always enough.


@dataclass(frozen=True, eq=False)
class Estimates:
    evidence: Evidence
    label_documents: Array  # those that the model has now

    @cached_property
    def why_none(self) -> str | None:
        """A sentence without its capital, where the evidence says nothing of this model."""
        return "too few rows are labelled. Label some more rows." if self.rough_range else self._why_unfit

    @cached_property
    def _why_unfit(self) -> str | None:
        evidence = self.evidence
        if evidence.chosen_share > 1 - LEAST_SIZE:
            return f"rows that were chosen for labelling are no fair sample. {UNLABELLED}"
        if evidence.stale_share(self.label_documents) > MOST_STALE:
            return f"the model has changed since it was tuned, or its documents came sorted by label. {TUNE}"
        if self.label_documents[evidence.label_model_sizes == 0].any():
            return f"the model has a label that came after it was tuned. {TUNE}"
        if evidence.label_model_sizes.sum() / evidence.documents < LEAST_SIZE * self.label_documents.sum():
            return f"the model is much larger than those that were tried, as after a merge. {TUNE}"
        if evidence.lonely > MOST_LONELY * evidence.new_texts:
            return "too many labels have only one text."
        if evidence.new_texts < FEWEST_TEXTS:
            has_faded = evidence.documents < self.label_documents.sum() / 4
            return f"too few texts have been tried. {TUNE}" if has_faded else "there are too few different texts."
        return None

    @property
    def rough_range(self) -> tuple[float, float] | None:
        """In place of an estimate from probabilities, where too few labels have calibrated those."""
        return self.likely_range if self.goes_by_pool and self.evidence.error > MOST_ERROR else None

    @property
    def likely_range(self) -> tuple[float, float] | None:
        """Of the accuracy on new texts: two standard errors either way."""
        if self._why_unfit:
            return None
        middle = self.evidence.new_right / self.evidence.new_texts
        error = self.evidence.error
        return max(middle - 2 * error, 0), min(middle + 2 * error, 1)

    @property
    def goes_by_pool(self) -> bool:
        """Whether they come largely from the probabilities of unlabelled rows."""
        return self.evidence.pool_share > MUCH_FROM_POOL

    @property
    def accuracy(self) -> float | None:
        """On new texts."""
        return None if self.why_none else self.evidence.new_right / self.evidence.new_texts

    @property
    def repeat_share(self) -> float | None:
        """Of the documents, those with a copy or a near-copy."""
        searched = self.evidence.searched_documents
        return self.evidence.repeated_documents / searched if searched else None

    @property
    def has_many_repeats(self) -> bool:
        return (self.repeat_share or 0) >= MANY_REPEATS

    @property
    def repeat_accuracy(self) -> float | None:
        """Given only where many texts are repeats."""
        evidence = self.evidence
        if self.why_none or not self.has_many_repeats or evidence.repeats < FEWEST_TEXTS:
            return None
        return evidence.repeats_right / evidence.repeats

    def coverage(self, precision: float) -> float | None:
        """The share of new texts that get an answer at this precision. None where there is no evidence."""
        answers = self.evidence.answers
        if self.why_none or not len(answers.keys):
            return None
        threshold = answers.lowest_threshold(precision)
        return 0.0 if threshold is None else answers.coverage(threshold)
