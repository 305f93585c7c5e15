"""`howdah.audit`: finds the training documents whose labels are most likely wrong."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from howdah.arrays import Array, cut_runs, starts_of, take_runs
from howdah.corpus.batch import Batch, Corpus, Label, Request
from howdah.corpus.memory import Column, as_corpus
from howdah.corpus.spool import rereadable
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Bag, Texts
from howdah.learning.count.sample import Sample, as_objects
from howdah.learning.tune.leave_one_out import LeftOut
from howdah.learning.tune.trials import CHUNK_CELLS
from howdah.model.model import Model
from howdah.model.training import train
from howdah.parallel import map_in_threads, thread_count
from howdah.settings import flag

EXCERPT = 200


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


def audit(
    texts: Corpus | Column, labels: Column | None = None, *, top: int = 20, threads: int | None = None, **settings: Any
) -> Audit:
    """Trains with the `settings` of `howdah.train`, and then scores every document with its copies left out."""
    if top < 1:
        raise HowdahError(f"--top must be at least 1, not {top}.")
    for name in filter(settings.get, ("multi_label", "refine")):
        raise HowdahError(f"audit judges by leaving one label out of a Bayes model, so it takes no {flag(name)}.")
    request = Request(threads=thread_count(threads))
    with rereadable(as_corpus(texts, labels), request) as corpus:
        judge = _Judge(train(corpus, threads=threads, **settings), corpus.batches(request))
        conflicts: dict[int, Conflict] = {}
        worst: list[tuple[float, int, Suspect, int]] = []
        position = 0
        for batch, groups, suggested, chances in map_in_threads(
            judge.judge, judge.chunks(corpus.batches(request)), request.threads
        ):
            for row in np.flatnonzero((suggested >= 0) | judge.in_conflict[groups]).tolist():
                id, label, text = batch.ids[row].as_py(), batch.labels[row].as_py(), batch.texts[row].as_py()[:EXCERPT]
                if judge.in_conflict[groups[row]]:
                    conflicts.setdefault(groups[row], Conflict(text, [])).documents.append((id, label))
                if suggested[row] >= 0:
                    own, best = chances[row].tolist()
                    suspect = Suspect(id, label, judge.labels[suggested[row]], best, own, text)
                    entry = -own, -position - row, suspect, groups[row]
                    (heapq.heappush if len(worst) < top else heapq.heappushpop)(worst, entry)
            position += len(batch)
    places = {group: place for place, group in enumerate(conflicts)}
    suspects = [replace(suspect, conflict=places.get(group)) for *_, suspect, group in sorted(worst, reverse=True)]
    return Audit(suspects, list(conflicts.values()))


class _Judge:
    """Knows how often each text occurs under each label, which takes some 40 bytes a document."""

    def __init__(self, model: Model, batches: Iterator[Batch]) -> None:
        self.model, self.labels = model, model.labels
        self.codes = {label: code for code, label in enumerate(self.labels)}
        self.table = model.table()
        fingerprints, _, codes = map(np.concatenate, zip(*map(self._identify, batches), strict=True))
        self.fingerprints, groups, self.documents = np.unique(fingerprints, return_inverse=True, return_counts=True)
        pairs, self.copies = np.unique(groups << 32 | codes, return_counts=True)
        self.pair_labels = pairs.astype(np.uint32)
        self.starts = np.searchsorted(pairs, np.arange(len(self.fingerprints) + 1) << 32)
        wordless = Bag(model.settings.tokenizer, 1).identify(Texts.from_strings([""]))[0][0]
        self.in_conflict = (np.diff(self.starts) > 1) & (self.fingerprints != wordless)

    def chunks(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        size = max(6 * CHUNK_CELLS // len(self.labels), 1)  # a token takes about six bytes
        for batch in batches:
            yield from (batch[rows] for rows in cut_runs(starts_of(batch.sizes + 6), size))

    def judge(self, batch: Batch) -> tuple[Batch, Array, Array, Array]:
        """For each document: its group of copies, a better label or -1, and the probabilities of both."""
        fingerprints, tokens, codes = self._identify(batch)
        groups = np.searchsorted(self.fingerprints, fingerprints)
        starts, pairs = take_runs(self.starts, groups)
        sample = Sample(
            as_objects(batch.texts),
            fingerprints,
            tokens,
            self.documents[groups],
            starts,
            self.pair_labels[pairs],
            *[self.copies[pairs]] * 2,
        )
        left_out = LeftOut(sample, self.table, self.model.settings)
        scores = left_out.scores(self.model.settings, self.model.recipe, self.model.scorer.label_scales)
        chances = self.model.recipe.calibration.probabilities(scores, left_out.evidence)
        # Where leaving it out shows nothing, only the other labels of a text's copies speak against its own.
        copies, rows = left_out.copies, np.arange(len(batch))
        by_copies = copies / copies.sum(axis=1, keepdims=True) * self.in_conflict[groups, None]
        chances = np.where(left_out.can_be_judged[:, None], chances, by_copies)
        own = chances[rows, codes].copy()
        chances[rows, codes] = 0
        best = chances.max(axis=1)
        return (
            batch,
            groups,
            np.where((best >= own) & (best > 0), chances.argmax(axis=1), -1),
            np.column_stack([own, best]),
        )

    def _identify(self, batch: Batch) -> tuple[Array, Array, Array]:
        fingerprints, tokens = Bag(self.model.settings.tokenizer, 1).identify(Texts.from_arrow(batch.texts))
        return fingerprints, tokens, np.array([self.codes[label] for label in batch.labels.to_pylist()], np.int64)
