"""The texts to try, where a team has corrected some of Howdah's answers and left the others.

The rows that it labelled are then no fair sample. The corrections are the hard ones. And a row that was labelled
earlier does too badly when it is left out, since its like were answered rightly, and so never learned. Tuned on these
alone, a model expects up to 30 points too little, and one of two labels may learn to answer at random.

All answered rows together are a fair sample. So the unchecked ones are tried too, against their answers, though they
are never learned. Some of them are mistakes that nobody noticed. The recorded probabilities say how many to expect. A
correction stands for a few of those, and for the rest, each unchecked row is in part tried against some other label.
People may look only at unsure answers, so all this is worked out for each band of probabilities.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, are_among, starts_of
from howdah.documents.labels import as_text
from howdah.documents.review import Review, Verdict
from howdah.documents.tally import Tally
from howdah.kernels.texts import Texts
from howdah.learning.holdout.sample import Sample
from howdah.learning.identity import Identities
from howdah.learning.sums.counts import Counts

MOST_STAND_INS = 8  # mistakes that one correction stands for
BANDS = 3  # each with as many expected mistakes
MOST_UNUSABLE = 0.1  # of the answered rows: those that were held back, which are hard ones, or lost their probability
HALVING = 1 / 6  # at so many corrections for each earlier row, those count half


def fair_sample(sample: Sample, tally: Tally, counts: Counts) -> Sample:
    """`sample` is of the labelled rows of the pass that gave `tally`. The result may have texts that are not."""
    review = tally.review
    if not review.is_partial(tally.documents):
        return sample
    reviewed = np.frombuffer(b"".join(review.reviewed), np.uint64)
    earlier = sample[np.flatnonzero(~are_among(sample.written_hashes, reviewed))]
    weight = 1 / (1 + (review.corrected / max(tally.documents - len(reviewed), 1) / HALVING) ** 2)
    # A weight above 1 would stand for copies.
    earlier = replace(earlier, weights=earlier.weights * weight / MOST_STAND_INS)
    return Sample.joined([earlier, _answered(review, counts)])


def _answered(review: Review, counts: Counts) -> Sample:
    places = {as_text(label): place for place, label in enumerate(counts.labels)}
    answers = [own for own in review.answers if set(own.labels) <= places.keys()]
    verdicts = np.array([own.verdict for own in answers], np.int64)
    as_labelled, as_wrong = _weights(verdicts, np.array([own.probability for own in answers], np.float64))
    texts = arrow.array([own.text for own in answers], pa.large_string())
    identities = Identities.of(counts.features, Texts.from_arrow(texts))
    starts = starts_of(np.array([len(own.labels) for own in answers], np.int64))
    labels = np.array([places[label] for own in answers for label in own.labels], np.uint32)
    parts = [Sample.of_documents(texts, identities, starts, labels, as_labelled / MOST_STAND_INS)]
    if counts.total is None:  # with several labels to a text, there is no telling which part of an answer is wrong
        steps = 1 + (identities.fingerprints % np.uint64(len(places) - 1)).astype(np.int64)
        others = ((parts[0].first_labels + steps) % len(places)).astype(np.uint32)
        parts.append(
            Sample.of_documents(texts, identities, np.arange(len(texts) + 1), others, as_wrong / MOST_STAND_INS)
        )
    return Sample.joined([part[np.flatnonzero((part.documents > 0) & (part.tokens > 0))] for part in parts])


def _weights(verdicts: Array, chances: Array) -> tuple[Array, Array]:
    """(answers,) twice: how much each counts with its label, and with another."""
    is_unchecked, is_corrected = verdicts == Verdict.UNCHECKED, verdicts == Verdict.CORRECTED
    is_unusable = np.isnan(chances) | (verdicts == Verdict.HELD_BACK)
    as_labelled, as_wrong = np.zeros((2, len(verdicts)))
    if is_unusable.sum() > MOST_UNUSABLE * len(verdicts) or not (is_unchecked & ~is_unusable).any():
        return as_labelled, as_wrong
    as_labelled[~is_unusable] = 1
    # Below these, an answer was held back, and any label there was given from scratch.
    rows = np.flatnonzero(chances >= np.nanmin(chances[is_unchecked | is_corrected]))
    rows = rows[np.argsort(chances[rows], kind="stable")]
    so_far = np.cumsum(1 - chances[rows])
    for band in np.split(rows, np.searchsorted(so_far, so_far[-1] * np.arange(1, BANDS) / BANDS)):
        corrected, unchecked = band[is_corrected[band]], band[is_unchecked[band]]
        unnoticed = min((1 - chances[band]).sum() - len(corrected), len(unchecked))
        if unnoticed <= 0:
            continue
        doubts = np.minimum(unnoticed * (1 - chances[unchecked]) / (1 - chances[unchecked]).sum(), 1)
        stood_for = min(unnoticed, (MOST_STAND_INS - 1) * len(corrected))
        as_labelled[corrected] += stood_for / max(len(corrected), 1)
        as_labelled[unchecked] -= doubts
        as_wrong[unchecked] = doubts * (1 - stood_for / unnoticed)
    return as_labelled, as_wrong
