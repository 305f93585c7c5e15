"""`howdah.audit`: finds the training documents whose labels are most likely wrong."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from howdah.arrays import Array, cut_runs, starts_of, take_runs
from howdah.core.state import State
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus, Request
from howdah.documents.spool import rereadable
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.count.sample import Sample, as_objects
from howdah.learning.tune.leave_one_out import LeftOut
from howdah.learning.tune.trials import CHUNK_CELLS
from howdah.operations.train import train
from howdah.parallel import map_in_threads
from howdah.settings import Settings, flag

EXCERPT = 200
TOKEN_BYTES = 6  # roughly, with its space


@dataclass(frozen=True)
class Suspect:
    id: Any
    label: Label
    suggested: Label
    probability: float  # of the suggested label
    label_probability: float
    text: str  # its start
    conflict: int | None = None  # its place in `Audit.conflicts`


@dataclass(frozen=True)
class Conflict:
    """One text, or its words in the same order, under several labels."""

    text: str
    documents: list[tuple[Any, Label]]


@dataclass(frozen=True)
class Audit:
    suspects: list[Suspect]  # the least probable label first
    conflicts: list[Conflict]

    def rows(self) -> Iterator[dict[str, Any]]:
        """The objects that `howdah audit --json` prints."""
        for suspect in self.suspects:
            row = {name: value for name, value in vars(suspect).items() if name != "conflict"}
            copies = [] if suspect.conflict is None else self.conflicts[suspect.conflict].documents
            others = [{"id": id, "label": label} for id, label in copies if label != suspect.label]
            yield {**row, "same_text_as": others[:20]} if others else row


def audit(corpus: Corpus, settings: Settings, top: int, threads: int, memory: int | str | None) -> Audit:
    """Three passes: one trains, one finds the copies of each text, and one scores each with its copies left out."""
    if top < 1:
        raise HowdahError(f"--top must be at least 1, not {top}.")
    for name in ("multi_label", "refine"):
        if getattr(settings, name):
            raise HowdahError(f"audit judges by leaving one label out of a Bayes model, so it takes no {flag(name)}.")
    request = Request(threads=threads)
    with rereadable(corpus, request) as corpus:
        judge = _Judge(train(corpus, settings, threads, memory), corpus.batches(request))
        return _gather(map_in_threads(judge.judge, judge.chunks(corpus.batches(request)), threads), judge.labels, top)


class _Verdicts(NamedTuple):
    """Each array is (documents,)."""

    batch: Batch
    texts: Array  # a number that a document shares with its copies
    in_conflict: Array  # whether those have several labels
    suggested: Array  # a label that is at least as probable as the document's own, or -1
    own_probabilities: Array
    suggested_probabilities: Array


class _Ranked(NamedTuple):
    """A suspect in a heap. The least suspect sorts first, and of two equal ones the later."""

    suspicion: float
    earliness: int
    suspect: Suspect
    text: int


def _gather(verdicts: Iterable[_Verdicts], labels: Sequence[Label], top: int) -> Audit:
    conflicts: dict[int, Conflict] = {}  # by text
    worst: list[_Ranked] = []
    position = 0
    for batch, texts, in_conflict, suggested, own, best in verdicts:
        for row in np.flatnonzero((suggested >= 0) | in_conflict).tolist():
            id, label, excerpt = batch.ids[row].as_py(), batch.labels[row].as_py(), batch.texts[row].as_py()[:EXCERPT]
            if in_conflict[row]:
                conflicts.setdefault(texts[row], Conflict(excerpt, [])).documents.append((id, label))
            if suggested[row] >= 0:
                suspect = Suspect(id, label, labels[suggested[row]], float(best[row]), float(own[row]), excerpt)
                push = heapq.heappush if len(worst) < top else heapq.heappushpop
                push(worst, _Ranked(-own[row], -position - row, suspect, texts[row]))
        position += len(batch)
    places = {text: place for place, text in enumerate(conflicts)}
    suspects = [replace(entry.suspect, conflict=places.get(entry.text)) for entry in sorted(worst, reverse=True)]
    return Audit(suspects, list(conflicts.values()))


class _Judge:
    """Knows how often each text occurs under each label, which takes some 40 bytes a document."""

    def __init__(self, state: State, batches: Iterator[Batch]) -> None:
        self.state, self.labels, self.table = state, state.labels, state.table()
        fingerprints, _, codes = map(np.concatenate, zip(*map(self._identify, batches), strict=True))
        # Texts are numbered in order of fingerprint. A *pair* is a text under one label.
        self.fingerprints, texts, self.documents = np.unique(fingerprints, return_inverse=True, return_counts=True)
        pairs, self.copies = np.unique(texts << 32 | codes, return_counts=True)
        self.pair_labels = pairs.astype(np.uint32)
        self.starts = np.searchsorted(pairs, np.arange(len(self.fingerprints) + 1) << 32)  # of each text's pairs
        (wordless,), _ = state.features.bag().identify(Texts.from_strings([""]))
        self.in_conflict = (np.diff(self.starts) > 1) & (self.fingerprints != wordless)

    def chunks(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        size = max(TOKEN_BYTES * CHUNK_CELLS // len(self.labels), 1)
        for batch in batches:
            yield from (batch[rows] for rows in cut_runs(starts_of(batch.sizes + TOKEN_BYTES), size))

    def judge(self, batch: Batch) -> _Verdicts:
        fingerprints, tokens, codes = self._identify(batch)
        texts = np.searchsorted(self.fingerprints, fingerprints)
        starts, pairs = take_runs(self.starts, texts)
        labels, copies = self.pair_labels[pairs], self.copies[pairs]
        sample = Sample(
            as_objects(batch.texts), fingerprints, tokens, self.documents[texts], starts, labels, copies, copies
        )
        chances = self._probabilities(LeftOut(sample, self.table), self.in_conflict[texts])  # (documents, labels)

        own_cells = np.arange(len(batch)), codes
        own = chances[own_cells]
        chances[own_cells] = 0
        best = chances.max(axis=1)
        suggested = np.where((best >= own) & (best > 0), chances.argmax(axis=1), -1)
        return _Verdicts(batch, texts, self.in_conflict[texts], suggested, own, best)

    def _probabilities(self, left_out: LeftOut, in_conflict: Array) -> Array:
        recipe = self.state.recipe
        scores = left_out.scores(self.state.given, recipe, self.state.scorer.label_scales)
        by_model = recipe.calibration.probabilities(scores, left_out.evidence)
        # Where leaving it out shows nothing, only the other labels of a text's copies speak against its own.
        by_copies = left_out.copies / left_out.copies.sum(axis=1, keepdims=True) * in_conflict[:, None]
        return np.where(left_out.can_be_judged[:, None], by_model, by_copies)

    def _identify(self, batch: Batch) -> tuple[Array, Array, Array]:
        """Each document's fingerprint, number of tokens and label."""
        fingerprints, tokens = self.state.features.bag().identify(Texts.from_arrow(batch.texts))
        _, codes = LabelCodes(self.labels).encode(batch.labels)
        return fingerprints, tokens, codes
