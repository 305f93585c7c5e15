"""Learns word vectors from all rows and a model from the labelled ones, and chooses among the others."""

from dataclasses import replace

import numpy as np

from howdah.arrays import Array, are_among
from howdah.core.scoring import answer_all
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request
from howdah.documents.memory import Columns
from howdah.errors import HowdahError
from howdah.kernels.tokenize import Texts
from howdah.learning.channels.embedding.from_encoder import Embedding
from howdah.learning.channels.embedding.from_words import WordEmbedding
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample
from howdah.learning.pool.choosing import CANDIDATES, Candidates, choose, doubts_of, joined_vectors
from howdah.learning.pool.embedding import learn_word_vectors
from howdah.learning.pool.likeness import Likeness
from howdah.limits import MAX_SUGGESTIONS
from howdah.operations.suggest.drawing import Drawn, draw
from howdah.operations.suggest.results import Suggestion, Suggestions
from howdah.operations.train import train_under
from howdah.parallel import map_in_threads
from howdah.settings import Settings


def suggest(corpus: Corpus, count: int, settings: Settings, threads: int) -> Suggestions:
    if not 1 <= count <= MAX_SUGGESTIONS:
        raise HowdahError(f"--count must be from 1 to {MAX_SUGGESTIONS:,}, not {count:,}.")
    features = Features.of(settings)
    drawn = draw(corpus, features, settings.multi_label, threads)
    taken, unlabelled = Sample.joined([drawn.labelled.without_copies(), drawn.passed]), drawn.unlabelled
    candidates = unlabelled[np.flatnonzero(~are_among(unlabelled.token_hashes, taken.token_hashes))]
    if not len(candidates) and not drawn.with_label:
        raise HowdahError(f"There is no text in {corpus.name} that has a word, and was not suggested before.")
    if not len(candidates):
        raise HowdahError(
            f"There is no text left to label in {corpus.name}. If what was taken for its labels is something else, "
            "give --label-column none."
        )
    every = Sample.joined([taken, unlabelled])
    features = replace(features, word_vectors=learn_word_vectors(every, features, settings.may_spell, threads))
    model = _model_of(drawn, settings, features, threads)

    candidates = candidates[: max(CANDIDATES, 2 * count)]
    answers = model and answer_all(model, candidates.strings, threads)
    doubts = np.ones(len(candidates))
    if answers:
        doubts = doubts_of(answers.probabilities, answers.known, answers.is_multi_label)
    places = choose(
        Candidates(_vectors(features, candidates, threads), candidates.documents, doubts),
        _vectors(features, taken[:CANDIDATES], threads),
        count,
        Likeness(candidates, taken, features, threads).admit,
        threads,
    )

    guesses = answers.labels() if answers else [None] * len(candidates)
    suggestions = Suggestions(
        Suggestion(
            id=drawn.ids[int(candidates.draws[place])],
            text=candidates.texts[place].decode(),
            suggested=guesses[place],
            probability=float(answers.confidences[place]) if answers and guesses[place] is not None else None,
        )
        for place in places
    )
    suggestions.labelled = drawn.with_label
    return suggestions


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
