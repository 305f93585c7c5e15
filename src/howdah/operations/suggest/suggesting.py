"""`suggest`: the rows that are most worth labelling next, each with the guess of a model of those labelled so far."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array, are_among
from howdah.core.predictions import Predictions
from howdah.core.scoring import answer_batches
from howdah.core.state import State
from howdah.corpus.layout.suggestions import COLUMNS
from howdah.corpus.read import read
from howdah.corpus.writers.tables import SHEET_SUFFIXES, Writing, checked_suffix, table_writer
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus, Request
from howdah.documents.memory import Columns
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts
from howdah.learning.channels.embedding.from_encoder import Embedding
from howdah.learning.channels.embedding.from_words import WordEmbedding
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample, Sampler, draws_of
from howdah.learning.identity import Identities
from howdah.learning.overlap import Overlap
from howdah.learning.pool.choosing import CANDIDATES, Candidates, choose, doubts_of, joined_vectors
from howdah.learning.pool.embedding import learn_word_vectors
from howdah.learning.pool.likeness import Likeness
from howdah.limits import MAX_SUGGESTIONS
from howdah.operations.train import train_under
from howdah.output import PathLike
from howdah.parallel import map_in_threads
from howdah.settings import Settings


@dataclass(frozen=True)
class Suggestion:
    id: Any
    text: str
    suggested: Label | None  # None where there is no model yet, or it knows no word of the text
    probability: float | None


@dataclass(frozen=True)
class Suggestions:
    suggestions: list[Suggestion]  # the most useful first
    labelled: int  # how many rows have a label already
    unlabelled: int

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.suggestions)

    def __len__(self) -> int:
        return len(self.suggestions)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The objects that `howdah suggest --json` prints."""
        return (dict(vars(suggestion)) for suggestion in self)

    def save(self, path: PathLike) -> None:
        """Writes a sheet with an empty column `label`: .xlsx, .csv, .tsv, .jsonl or .parquet."""
        ids, texts = [own.id for own in self], [own.text for own in self]
        columns = [
            arrow.array(ids if len(set(map(type, ids))) == 1 else list(map(str, ids))),
            arrow.array(texts, pa.string()),
            pa.nulls(len(self), pa.string()),
            arrow.array([own.suggested for own in self]),
            arrow.array([own.probability and round(own.probability, 4) for own in self], pa.float64()),
        ]
        columns[3] = columns[3].cast(pa.string()) if columns[3].type == pa.null() else columns[3]
        check_sheet_path(path)
        with table_writer(path, Writing(for_excel=True), SHEET_SUFFIXES) as writer:
            writer.write(pa.table(columns, list(COLUMNS)))


def check_sheet_path(path: PathLike) -> None:
    """A sheet that is there already may hold hours of someone's work."""
    checked_suffix(path, SHEET_SUFFIXES)
    if os.path.isfile(path) and os.path.getsize(path) and _has_labels(path):
        raise HowdahError(
            f"{path} has labels in it, which a new sheet would overwrite. Give it as an input, and -o another name."
        )


def _has_labels(path: PathLike) -> bool:
    try:
        return any(
            read(path, similar_labels="keep", label_separator="none", encoding="latin-1", skip_bad=True).batches(
                Request(multi_label=True, row_ids=False)
            )
        )
    except HowdahError:  # it is no table of texts and labels
        return False


class Drawn(NamedTuple):
    """A sample of the rows with a label, and one of the others."""

    labelled: Sample
    labels: list[Label]  # by their codes in that sample
    unlabelled: Sample
    ids: dict[int, Any]  # of the first unlabelled row with each draw
    sizes: tuple[int, int]  # of all rows of the two kinds


def suggest(corpus: Corpus, count: int, settings: Settings, threads: int) -> Suggestions:
    if not 1 <= count <= MAX_SUGGESTIONS:
        raise HowdahError(f"--count must be from 1 to {MAX_SUGGESTIONS:,}, not {count:,}.")
    features = Features.of(settings)
    drawn = _drawn(corpus, features, Request(threads=threads, multi_label=settings.multi_label, labels_optional=True))
    labelled, unlabelled = drawn.labelled, drawn.unlabelled
    candidates = unlabelled[np.flatnonzero(~are_among(unlabelled.token_hashes, labelled.token_hashes))]
    if not len(candidates):
        raise HowdahError(
            f"There is no text left to label in {corpus.name}. If what was taken for its labels is something else, "
            "add an empty column called label."
        )
    every = Sample.joined([labelled.without_copies(), unlabelled])
    features = replace(features, word_vectors=learn_word_vectors(every, features, settings.may_spell, threads))
    model = _model_of(drawn, settings, features, threads)

    candidates = candidates[: max(CANDIDATES, 2 * count)]
    answers = model and _answers(model, candidates, threads)
    doubts = np.ones(len(candidates))
    if answers:
        doubts = doubts_of(answers.probabilities, answers.known, answers.is_multi_label)
    places = choose(
        Candidates(_vectors(features, candidates, threads), candidates.documents, doubts),
        _vectors(features, labelled[:CANDIDATES], threads),
        count,
        Likeness(candidates, labelled, features, threads).admit,
        threads,
    )

    guesses = answers.labels() if answers else [None] * len(candidates)
    suggestions = [
        Suggestion(
            id=drawn.ids[int(candidates.draws[place])],
            text=candidates.texts[place].decode(),
            suggested=guesses[place],
            probability=float(answers.confidences[place]) if answers and guesses[place] is not None else None,
        )
        for place in places
    ]
    return Suggestions(suggestions, *drawn.sizes)


def _drawn(corpus: Corpus, features: Features, request: Request) -> Drawn:
    labelled, unlabelled, codes = Sampler(), Sampler(), LabelCodes()
    ids: dict[int, Any] = {}
    with_label = without_label = 0

    def identified(batch: Batch) -> tuple[Batch, Identities]:
        return batch, Identities.of(features, Texts.from_arrow(batch.texts)).evenly_drawn()

    for batch, identities in map_in_threads(identified, corpus.batches(request), request.threads):
        has_label = np.zeros(len(batch), bool) if batch.labels is None else arrow.to_numpy(batch.labels.is_valid())
        if size := int(has_label.sum()):
            own = batch.filter(arrow.array(has_label))
            labelled.offer(own.texts, identities.take(has_label), *codes.encode(own.labels), np.ones(size))
            batch, identities = batch.filter(arrow.array(~has_label)), identities.take(~has_label)
        no_labels = np.zeros(len(batch) + 1, np.int64), np.empty(0, np.uint32)
        taken = unlabelled.offer(batch.texts, identities, *no_labels, np.ones(len(batch)))
        draws, firsts = np.unique(draws_of(identities)[taken], return_index=True)
        for draw, id in zip(draws.tolist(), batch.ids.take(arrow.array(taken[firsts])).to_pylist(), strict=True):
            ids.setdefault(draw, id)
        with_label += size
        without_label += len(batch)
    return Drawn(labelled.sample(), list(codes.codes), unlabelled.sample(), ids, (with_label, without_label))


def _model_of(drawn: Drawn, settings: Settings, features: Features, threads: int) -> State | None:
    """None until there are two labels. Copies count once."""
    sample = drawn.labelled
    if len(set(sample.labels.tolist())) < 2:
        return None
    names = [drawn.labels[code] for code in sample.labels.tolist()]
    texts, sizes = [text.decode() for text in sample.texts], np.diff(sample.starts)
    if settings.multi_label and (sizes != 1).any():
        rows = Columns(texts, [names[start : start + size] for start, size in zip(sample.starts, sizes, strict=False)])
    else:
        rows = Columns([text for text, size in zip(texts, sizes.tolist(), strict=True) for _ in range(size)], names)
        settings = replace(settings, multi_label=False)
    request = Request(threads=threads, row_ids=False, multi_label=settings.multi_label, most_rows=features.batch_rows)
    return train_under(features, rows, request, settings)


def _vectors(features: Features, sample: Sample, threads: int) -> Array:
    channels = [channel for channel in (WordEmbedding, Embedding) if channel.has_source(features)]

    def of_batch(batch: Batch) -> Array:
        texts = Texts.from_arrow(batch.texts)
        return joined_vectors([channel.vectors(features, texts) for channel in channels], texts.size)

    batches = list(Batch(sample.strings).pieces(features.batch_rows or CANDIDATES // 4)) or [Batch(sample.strings)]
    return np.concatenate(list(map_in_threads(of_batch, batches, threads)))


def _answers(model: State, sample: Sample, threads: int) -> Predictions:
    parts = [own for _, own in answer_batches(model, Batch(sample.strings).pieces(CANDIDATES // 4), threads)]
    scores, overlap = np.concatenate([own.scores for own in parts]), Overlap.joined(own.overlap for own in parts)
    return Predictions(model.names, scores, overlap, model.tuning)
