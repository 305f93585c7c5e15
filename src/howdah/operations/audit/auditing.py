"""It trains, finds near-copies, picks candidates, and scores each of those with its near-copies left out."""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from howdah.arrays import Array
from howdah.core.state import State
from howdah.corpus.read import Files
from howdah.documents.corpus import Corpus, Request
from howdah.documents.spool import Kept, rereadable
from howdah.documents.with_fields import named_cells, texts_of
from howdah.errors import HowdahError
from howdah.fields import Fields, fields_named
from howdah.learning.count.spilling import memory_bound
from howdah.learning.features import Features
from howdah.operations.audit.census import Census
from howdah.operations.audit.judging import Judge, Verdicts
from howdah.operations.audit.results import Audit, Conflict, Suspect
from howdah.operations.audit.screening import candidates, chosen_rows
from howdah.operations.train import train
from howdah.parallel import map_in_threads
from howdah.refusals import refuse_clashes
from howdah.settings import Settings

EXCERPT = 200
MOST_KEPT_BYTES = 1 << 30  # of the input, which is otherwise parsed eight times


def audit(
    corpus: Corpus, settings: Settings, top: int, threads: int, memory: int | str | None, like: State | None = None
) -> Audit:
    """With `like`, that model's word vectors are used."""
    if top < 1:
        raise HowdahError(f"--top must be at least 1, not {top}.")
    refuse_clashes("audit", *settings.facts)
    is_one_table = isinstance(corpus, Files) and corpus.is_one_table
    features = Features(
        settings.tokenizer,
        settings.ngrams,
        fields=Features.of(replace(settings, encoder=None), None, corpus.may_have_mail).fields,
    )
    request = Request(
        threads=threads, multi_label=settings.multi_label, row_numbers=is_one_table, fields=features.fields
    )
    with rereadable(corpus, request) as corpus:
        corpus = Kept(corpus, request, min(memory_bound(memory) // 8, MOST_KEPT_BYTES))
        batches = partial(corpus.batches, request)
        tasks: list[Callable[[], Any]] = [
            partial(train, corpus, settings, threads, memory, like),
            partial(Census, features, batches, threads),
        ]
        # Much of the census runs on one core, so it runs beside training where both can read the corpus at once.
        state, census = map_in_threads(lambda task: task(), tasks, threads if corpus.load() else 1)
        is_judged = np.zeros(len(census.families), bool)
        is_judged[census.text_of[candidates(state, census, top, threads, memory_bound(memory))]] = True
        judge = Judge(state, census, is_judged, threads)
        # Of the other texts with several labels, it is enough to list the copies.
        chunks = judge.chunks(chosen_rows(batches, (is_judged | census.in_conflict)[census.text_of]))
        verdicts = map_in_threads(judge.judge, chunks, threads)
        return _gather(verdicts, census.in_conflict, top, fields_named(settings.fields))


class _Ranked(NamedTuple):
    """A suspect in a heap. The least suspect sorts first, and of two equal ones the later."""

    suspicion: float
    earliness: int
    suspect: Suspect
    text: int


def _gather(verdicts: Iterable[Verdicts], in_conflict: Array, top: int, fields: Fields) -> Audit:
    conflicts: dict[int, Conflict] = {}  # by text
    worst: list[_Ranked] = []
    position = 0
    for batch, texts, doubts in verdicts:
        rows = np.union1d(np.fromiter(doubts, np.int64), np.flatnonzero(in_conflict[texts]))
        excerpts = texts_of(pc.utf8_slice_codeunits(batch.texts.take(rows), 0, EXCERPT))
        columns = (column.to_pylist() for column in (batch.ids.take(rows), batch.labels.take(rows), excerpts))
        numbers = [None] * len(rows) if batch.rows is None else batch.rows.take(rows).to_pylist()
        for row, id, label, excerpt, number in zip(rows.tolist(), *columns, numbers, strict=True):
            if in_conflict[texts[row]]:
                conflict = conflicts.setdefault(texts[row], Conflict(excerpt, []))
                conflict.documents.append((id, label))
                conflict.places.append(number or id)
            if doubt := doubts.get(row):
                cells = named_cells(batch.texts[row].as_py(), fields) if fields else None
                suspect = Suspect(id, label, *doubt, excerpt, row=number, fields=cells)
                ranked = _Ranked(-doubt.label_probability, -position - row, suspect, texts[row])
                (heapq.heappush if len(worst) < top else heapq.heappushpop)(worst, ranked)
        position += len(batch)
    places = {text: place for place, text in enumerate(conflicts)}
    suspects = [replace(entry.suspect, conflict=places.get(entry.text)) for entry in sorted(worst, reverse=True)]
    return Audit(suspects, list(conflicts.values()))
