"""Scores documents with their families left out, and says how likely each one's labels are."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howdah import arrow
from howdah.arrays import Array, cut_runs, starts_of
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.texts import Texts
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.holdout.family_sums import ALONE, with_relatives
from howdah.learning.holdout.left_out import LeftOut, Relatives
from howdah.learning.holdout.sample import Sample
from howdah.learning.identity import Identities
from howdah.learning.trials.learned import learned_copies
from howdah.learning.trials.running import chunk_tokens, score_left_out
from howdah.operations.audit.census import Census
from howdah.operations.audit.results import Labels
from howdah.operations.audit.votes import label_priors, with_votes

TOKEN_BYTES = 6  # roughly, with its space


class Doubt(NamedTuple):
    """About a document for which other labels are at least as probable as its own."""

    suggested: Labels
    probability: float
    label_probability: float


class Verdicts(NamedTuple):
    batch: Batch
    texts: Array  # (documents,) each one's number in the census
    doubts: dict[int, Doubt]  # by row


class Judge:
    def __init__(self, state: State, census: Census, is_judged: Array, threads: int) -> None:
        """`is_judged` is (texts,). Of the others, a verdict only gives the number."""
        self.state = state
        self.census = census
        self.is_judged = is_judged
        self.channels = state.channels(threads)
        self.table = self.channels[0].table
        self.codes = LabelCodes(state.labels)
        self.families = with_relatives(census.families)
        self.families[~np.isin(self.families, self.families[is_judged])] = ALONE
        self.family_sums = census.family_sums(self.table, self.families)
        names = [term.name for channel in self.channels for term in channel.terms]
        self.coefficients = np.array([state.tuning.coefficients.get(name, 0) for name in names])

    def chunks(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        size = TOKEN_BYTES * chunk_tokens(self.table, self.channels)
        for batch in batches:
            yield from (batch[rows] for rows in cut_runs(starts_of(batch.sizes + TOKEN_BYTES), size))

    def judge(self, batch: Batch) -> Verdicts:
        identities = Identities.of(self.state.features, Texts.from_arrow(batch.texts))
        texts = self.census.token_hashes.searchsorted(identities.token_hashes)
        is_judged = self.is_judged[texts] & (identities.tokens > 0)
        if not is_judged.any():
            return Verdicts(batch, texts, {})
        judged = batch.filter(arrow.array(is_judged))
        rows = np.flatnonzero(is_judged)
        starts, labels = self.codes.encode(judged.labels)
        given = Sample.of_documents(judged.texts, identities.take(rows), starts, labels, np.ones(len(rows)))
        has_label = np.zeros((len(rows), len(self.state.labels)), bool)
        has_label[row_of_cells(starts), labels] = True
        probabilities = self._probabilities(given, self.families[texts[rows]], has_label)
        doubts = (self._doubts_of_each_label if self.state.given.multi_label else self._doubts)(
            probabilities, has_label
        )
        return Verdicts(batch, texts, {int(rows[place]): doubt for place, doubt in doubts})

    def _probabilities(self, given: Sample, families: Array, has_label: Array) -> Array:
        """(documents, labels). Where nothing speaks for or against a document's labels, they are taken to be right."""
        state = self.state
        taken = learned_copies(given, self.census.ledger, state.counts, np.zeros(len(given), bool))
        left_out = LeftOut(taken, self.table, Relatives(self.family_sums, families))
        terms, overlap, _ = score_left_out(left_out, self.channels)
        scores = np.einsum("tcl,c->tl", terms, self.coefficients) + state.tuning.offsets
        by_text = state.tuning.calibration.probabilities(scores, overlap)
        is_scored = (overlap.known & ~left_out.is_lonely)[:, None]
        priors = label_priors(state)
        votes = left_out.copies / left_out.documents[:, None]
        # Without its family, a text is often unfamiliar. That must not hide what its known words say.
        unbounded = replace(state.tuning.calibration, unfamiliar=()).probabilities(scores, overlap)
        in_family = with_votes(np.where(is_scored, unbounded, priors), votes, priors, state.given.multi_label)
        return np.where(left_out.documents[:, None] > 1, in_family, np.where(is_scored, by_text, has_label))

    def _doubts(self, probabilities: Array, has_label: Array) -> Iterator[tuple[int, Doubt]]:
        own = probabilities[has_label]
        others = probabilities * ~has_label
        for row in np.flatnonzero(others.max(axis=1) >= own).tolist():
            best = int(others[row].argmax())
            yield row, Doubt(self.state.labels[best], float(others[row, best]), float(own[row]))

    def _doubts_of_each_label(self, probabilities: Array, has_label: Array) -> Iterator[tuple[int, Doubt]]:
        """A label is in doubt if the document has it and probably should not, or the other way round."""
        rights = np.where(has_label, probabilities, 1 - probabilities)
        for row in np.flatnonzero(rights.min(axis=1) <= 0.5).tolist():
            is_suggested = has_label[row] ^ (rights[row] <= 0.5)
            if not (is_suggested.any() or self.state.tuning.calibration.may_be_none):
                is_suggested[probabilities[row].argmax()] = True
            if (is_suggested != has_label[row]).any():
                least = float(rights[row].min())
                yield row, Doubt(self.state.names[:-1][is_suggested].tolist(), 1 - least, least)
