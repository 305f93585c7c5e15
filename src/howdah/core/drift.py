"""Notices a batch that is much less familiar to a model than its training text was.

New topics mostly come in known words, so counting unknown words misses them. But the model is unsure of them. So the
sign is the share of answers whose probability is as low as that of the least sure trials. A multi-label model has no
record of its best label's probability, and goes by the share of a text's words that it knows.
"""

import numpy as np

from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.documents.tally import Tally
from howdah.learning.fit.answers import EDGES
from howdah.learning.fit.evidence import FAMILIARITY_EDGES, FEWEST_TEXTS

USUAL_SHARE = 0.15  # of the trials, at most, count as doubtful
LEAST_EXCESS = 0.07  # over that share. Ordinary batches add up to about 0.02.
CAUTION = 3  # standard errors


class Watch:
    def __init__(self, state: State) -> None:
        evidence = state.tuning.evidence
        self._goes_by_words = state.given.multi_label
        if self._goes_by_words:
            edges = FAMILIARITY_EDGES[1:]
            sizes = evidence.familiarities
        else:
            edges, sizes = EDGES, evidence.answers.new_by_bin
        self._trials = 0.0 if state.estimates.why_none else float(sizes.sum())
        shares = np.cumsum(sizes)[: len(edges)] / (self._trials or 1)  # of the trials below each edge
        place = max(int(np.searchsorted(shares, USUAL_SHARE, "right")) - 1, 0)
        self._edge, self._usual_share = float(edges[place]), float(shares[place])

    def of(self, batch: Batch, answers: Predictions, is_counted: Array | bool = True) -> Tally:
        is_counted = (batch.sizes > 0) & is_counted & (True if answers.is_alone is None else ~answers.is_alone)
        signs = answers.overlap.familiarity if self._goes_by_words else answers.confidences * answers.known
        return Tally(answered=int(is_counted.sum()), doubtful=int((is_counted & (signs < self._edge)).sum()))

    def warning(self, tally: Tally) -> str | None:
        """`tally` is the sum of what `of` gave."""
        if min(tally.answered, self._trials) < FEWEST_TEXTS:
            return None
        share = tally.doubtful / tally.answered
        usual = self._usual_share
        pooled = (tally.doubtful + usual * self._trials) / (tally.answered + self._trials)
        error = np.sqrt(pooled * (1 - pooled) * (1 / tally.answered + 1 / self._trials))
        if share - usual < max(LEAST_EXCESS, CAUTION * error):
            return None
        sign = (
            "have many unknown words"
            if self._goes_by_words
            else f"get a probability under {min(self._edge, 0.999):.3g}"
        )
        return (
            f"These texts are less familiar than the training text: {share:.0%} {sign}, where {usual:.0%} is usual. "
            "Label some of them, and `howdah update` the model."
        )
