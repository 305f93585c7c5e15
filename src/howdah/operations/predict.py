"""Predicting: answers in memory, as records, or as a file with a row for each input row."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array
from howdah.core.answer_columns import answer_records, answer_table
from howdah.core.drift import Watch
from howdah.core.predictions import Predictions
from howdah.core.scoring import answer, answer_batches, map_answers
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.corpus.writers.tables import SHEET_SUFFIXES, Writing, checked_suffix, table_writer, with_others
from howdah.corpus.writers.writer import Encoded, Writer
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.documents.memory import Column, as_corpus
from howdah.documents.with_fields import MARK
from howdah.kernels.texts import Texts
from howdah.output import PathLike
from howdah.parallel import thread_count

# So few that making Arrow batches of them would take longer than scoring them.
FEW_TEXTS, FEW_CHARACTERS = 32, 30_000


def predict_labels(state: State, texts: Corpus | Column, wanted: Wanted, threads: int | None) -> list[Any]:
    if few := _few(state, texts):
        return answer(state, few).results(wanted.threshold)
    return [label for answers in _predict(state, texts, threads) for label in answers.results(wanted.threshold)]


def predict_array(
    state: State, texts: Corpus | Column, name: Literal["probabilities", "scores"], threads: int | None
) -> Array:
    parts = (getattr(answers, name) for answers in _predict(state, texts, threads))
    return np.concatenate([np.empty((0, len(state.labels))), *parts])


def _predict(state: State, texts: Corpus | Column, threads: int | None) -> Iterator[Predictions]:
    if few := _few(state, texts):
        return iter([answer(state, few)])
    request = state.request(thread_count(threads), labelled=False, row_ids=False)
    return (answers for _, answers in answer_batches(state, as_corpus(texts).batches(request), request.threads))


def predict_records(state: State, texts: Corpus | Column, wanted: Wanted, threads: int) -> Iterator[dict[str, Any]]:
    if few := _few(state, texts):
        return iter(answer_records(list(range(few.size)), answer(state, few), wanted))
    batches = as_corpus(texts).batches(state.request(threads, labelled=False, row_ids=True))
    answered = answer_batches(state, batches, threads)
    return (row for batch, answers in answered for row in answer_records(batch.ids.to_pylist(), answers, wanted))


def predict_to(state: State, corpus: Corpus, path: PathLike, wanted: Wanted, writing: Writing, threads: int) -> int:
    corpus.check_output(path)
    request = state.request(threads, labelled=False, row_ids=True, other_columns=writing.keep_columns)
    with table_writer(path, writing, SHEET_SUFFIXES) as writer:
        write_answers(state, corpus.batches(request), writer, checked_suffix(path, SHEET_SUFFIXES), wanted, threads)
    corpus.tally += writer.tally
    return writer.rows


def _few(state: State, texts: object) -> Texts | None:
    if not isinstance(texts, list) or len(texts) > FEW_TEXTS:
        return None
    for text in texts:
        if type(text) is not str or len(text) >= FEW_CHARACTERS:
            return None
    return Texts.from_strings([text.replace(MARK, " ") for text in texts] if state.features.fields else texts)


def write_answers(
    state: State, batches: Iterable[Batch], writer: Writer, suffix: str, wanted: Wanted, threads: int
) -> None:
    watch = Watch(state)

    def encode(batch: Batch, answers: Predictions) -> Encoded:
        encoded = writer.encode(with_others(answer_table(batch.ids, answers, wanted, suffix), batch.others))
        return encoded._replace(tally=encoded.tally + watch.of(batch, answers))

    for encoded in map_answers(state, encode, batches, threads):
        writer.write(encoded)
    if not writer.rows:  # the columns, at least
        nothing = arrow.array([], pa.large_string())
        writer.write(encode(Batch(nothing, ids=nothing), answer(state, Texts.from_strings([]))))
