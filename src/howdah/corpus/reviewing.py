"""Notes what has become of Howdah's answers in a batch from a filled table."""

import re

import numpy as np
import pyarrow.compute as pc

from howdah import arrow
from howdah.corpus.layout.spelling import Speller
from howdah.documents.batch import Batch
from howdah.documents.review import MOST_ANSWERS, Answer, Review, Verdict
from howdah.kernels.texts import Texts
from howdah.kernels.written import written_hashes


def review_of(batch: Batch, speller: Speller, place: str, multi_label: bool) -> Review:
    """The batch's labels are clean. `speller` cleans the answers in the same way."""
    verdicts = batch.verdicts
    hashes = written_hashes(Texts.from_arrow(batch.texts))
    answered = np.flatnonzero(verdicts != Verdict.NOT_ANSWERED)
    drawn = answered[np.argsort(hashes[answered], kind="stable")[:MOST_ANSWERS]]
    rows = arrow.array(drawn)
    filled = batch.filled.take(rows)
    is_unchecked = arrow.array(verdicts[drawn] == Verdict.UNCHECKED)
    own = speller.clean(pc.if_else(is_unchecked, filled.field("answer"), None), place, multi_label)
    labels = (
        _as_tuple(answer if label is None else label)
        for label, answer in zip(batch.labels.take(rows).to_pylist(), own.to_pylist(), strict=True)
    )
    probabilities = map(_probability, filled.field("probability").to_pylist())
    columns = (
        hashes[drawn].tolist(),
        batch.texts.take(rows).to_pylist(),
        labels,
        verdicts[drawn].tolist(),
        probabilities,
    )
    return Review(
        answers=tuple(map(Answer, *columns)),
        unchecked=int(np.isin(verdicts, (Verdict.UNCHECKED, Verdict.HELD_BACK)).sum()),
        corrected=int((verdicts == Verdict.CORRECTED).sum()),
        reviewed=(hashes[np.isin(verdicts, (Verdict.CORRECTED, Verdict.CONFIRMED))].tobytes(),),
    )


def _as_tuple(labels: list[str] | str | None) -> tuple[str, ...]:
    return (labels,) if isinstance(labels, str) else tuple(labels or ())


def _probability(cell: str | None) -> float:
    """A spreadsheet may have saved it with a decimal comma."""
    return float(cell.replace(",", ".")) if cell and re.fullmatch(r"0[.,]\d+", cell) else np.nan
