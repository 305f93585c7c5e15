"""`howdah.audit`: finds the training documents whose labels are most likely wrong."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import Array, cut_runs, starts_of, take_runs
from howdah.core.state import State
from howdah.corpus.writers.tables import SHEET_SUFFIXES, Writing, table_writer
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus, Request
from howdah.documents.spool import rereadable
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts
from howdah.learning.count.families import Identities
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.count.sample import Sample, as_objects
from howdah.learning.count.spilling import memory_bound
from howdah.learning.tune.kin import ALONE, Kin, Members, pairs_of, with_relatives
from howdah.learning.tune.leave_one_out import LeftOut
from howdah.learning.tune.trials import CHUNK_CELLS
from howdah.operations.screening import candidates, chosen_rows
from howdah.operations.train import train
from howdah.output import PathLike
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

    def save(self, path: PathLike) -> None:
        """Writes the suspects as a table: .xlsx, .csv, .tsv, .jsonl or .parquet."""
        names = "id", "label", "suggested", "probability", "label_probability", "text"
        columns = {name: [getattr(suspect, name) for suspect in self.suspects] for name in names}
        if len(set(map(type, columns["id"]))) > 1:
            columns["id"] = list(map(str, columns["id"]))
        with table_writer(path, Writing(for_excel=True), SHEET_SUFFIXES) as writer:
            writer.write(pa.table(columns))


def audit(corpus: Corpus, settings: Settings, top: int, threads: int, memory: int | str | None) -> Audit:
    """It trains, finds near-copies, picks candidates, and scores each of those with its near-copies left out."""
    if top < 1:
        raise HowdahError(f"--top must be at least 1, not {top}.")
    for name in ("multi_label", "refine"):
        if getattr(settings, name):
            raise HowdahError(f"audit judges by leaving one label out of a Bayes model, so it takes no {flag(name)}.")
    request = Request(threads=threads)
    with rereadable(corpus, request) as corpus:
        batches = partial(corpus.batches, request)
        judge = _Judge(train(corpus, settings, threads, memory), batches, top, threads, memory_bound(memory))
        chunks = judge.chunks(chosen_rows(batches, judge.is_candidate))
        return _gather(map_in_threads(judge.judge, chunks, threads), judge.labels, top)


class _Verdicts(NamedTuple):
    """Each array is (documents,)."""

    batch: Batch
    text_numbers: Array  # one that a document shares with its copies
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
        rows = np.flatnonzero((suggested >= 0) | in_conflict)
        columns = (
            column.take(rows) for column in (batch.ids, batch.labels, pc.utf8_slice_codeunits(batch.texts, 0, EXCERPT))
        )
        for row, id, label, excerpt in zip(rows.tolist(), *(column.to_pylist() for column in columns), strict=True):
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
    """Knows how often each text occurs under each label, and what each family of near-copies has added."""

    def __init__(
        self, state: State, batches: Callable[[], Iterator[Batch]], top: int, threads: int, memory: int
    ) -> None:
        self.state, self.labels, self.table = state, state.labels, state.table(threads)
        self.table = self.table if state.recipe.meaning else self.table.without_meaning()
        self.codes, parts = LabelCodes(self.labels), []

        def texts() -> Iterator[pa.Array]:
            for batch in batches():
                parts.append(self.codes.encode(batch.labels)[1])
                yield batch.texts

        # Texts are numbered in order of fingerprint. A *pair* is a text under one label.
        self.fingerprints, families, text_of = Identities.of(state.features, texts(), threads)
        codes, self.families, self.documents = np.concatenate(parts), with_relatives(families), np.bincount(text_of)
        pairs, self.copies = np.unique(text_of << 32 | codes, return_counts=True)
        self.pair_labels = pairs.astype(np.uint32)
        self.starts = np.searchsorted(pairs, np.arange(len(self.fingerprints) + 1) << 32)  # of each text's pairs
        (wordless,), _ = state.features.bag().identify(Texts.from_strings([""]))
        self.in_conflict = (np.diff(self.starts) > 1) & (self.fingerprints != wordless)
        self.is_candidate = candidates(state, batches, families[text_of], top, threads, memory)
        # Of the other texts with several labels, it is enough to list the copies.
        self.is_judged = np.isin(np.arange(len(families)), text_of[self.is_candidate])
        self.is_candidate = (self.is_judged | self.in_conflict)[text_of]
        self.families[~np.isin(self.families, self.families[self.is_judged])] = ALONE
        self.kin = self._kin(batches(), self.families[text_of], codes)

    def _kin(self, batches: Iterator[Batch], families: Array, codes: Array) -> Kin:
        """`families` and `codes` are those of each document."""
        has_kin = families != ALONE

        def members() -> Iterator[Members]:
            first = 0
            for batch in batches if has_kin.any() else ():
                rows = np.flatnonzero(has_kin[first : first + len(batch)])
                yield Members(batch.texts.take(rows), families[first + rows], codes[first + rows], np.ones(len(rows)))
                first += len(batch)

        return Kin(self.table, pairs_of(families[has_kin], codes[has_kin]), members())

    def chunks(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        size = max(TOKEN_BYTES * CHUNK_CELLS // len(self.labels), 1)
        for batch in batches:
            yield from (batch[rows] for rows in cut_runs(starts_of(batch.sizes + TOKEN_BYTES), size))

    def judge(self, batch: Batch) -> _Verdicts:
        fingerprints, tokens = self.state.features.bag().identify(Texts.from_arrow(batch.texts))
        texts = np.searchsorted(self.fingerprints, fingerprints)
        suggested, own, best = np.full(len(batch), -1), np.zeros(len(batch)), np.zeros(len(batch))
        if (rows := self.is_judged[texts]).any():
            suggested[rows], own[rows], best[rows] = self._weigh(
                batch.filter(pa.array(rows)), texts[rows], tokens[rows]
            )
        return _Verdicts(batch, texts, self.in_conflict[texts], suggested, own, best)

    def _weigh(self, batch: Batch, texts: Array, tokens: Array) -> tuple[Array, Array, Array]:
        """The last three fields of `_Verdicts`."""
        fingerprints, (_, codes) = self.fingerprints[texts], self.codes.encode(batch.labels)
        starts, pairs = take_runs(self.starts, texts)
        sample = Sample(
            texts=as_objects(batch.texts),
            lots=fingerprints,
            fingerprints=fingerprints,
            tokens=tokens,
            documents=self.documents[texts],
            starts=starts,
            labels=self.pair_labels[pairs],
            copies=self.copies[pairs],
            weights=self.copies[pairs],
        )
        left_out = LeftOut(sample, self.table, None, (self.kin, self.families[texts]), self.state.recipe.has_letters)
        chances = self._probabilities(left_out, self.in_conflict[texts])  # (documents, labels)

        own_cells = np.arange(len(batch)), codes
        own = chances[own_cells]
        chances[own_cells] = 0
        best = chances.max(axis=1)
        return np.where((best >= own) & (best > 0), chances.argmax(axis=1), -1), own, best

    def _probabilities(self, left_out: LeftOut, in_conflict: Array) -> Array:
        recipe = self.state.recipe
        scores = left_out.scores(self.state.given, recipe, self.state.scorer.label_scales)
        by_model = recipe.calibration.probabilities(scores, left_out.evidence)
        # Where leaving it out shows nothing, only the other labels of a text's copies speak against its own.
        by_copies = left_out.copies / left_out.copies.sum(axis=1, keepdims=True) * in_conflict[:, None]
        return np.where(left_out.can_be_judged[:, None], by_model, by_copies)
