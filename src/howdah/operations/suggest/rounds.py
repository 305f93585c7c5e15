"""One round of choosing, under one model. `suggest` takes a whole round, and `label` a text or two of each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, are_among
from howdah.core.scoring import answer_all
from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.corpus import Request
from howdah.documents.memory import Documents
from howdah.kernels.texts import Texts
from howdah.learning.channels.embedding.from_encoder import Embedding
from howdah.learning.channels.embedding.from_words import WordEmbedding
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample
from howdah.learning.pool.cells import field_vectors
from howdah.learning.pool.choosing import CANDIDATES, Candidates, Chooser, doubts_of, joined_vectors
from howdah.learning.pool.likeness import Likeness
from howdah.operations.train import train_under
from howdah.parallel import map_in_threads
from howdah.settings import Settings


class Round:
    """`taken` are the texts that have a label or were passed over. About `count` more will be chosen."""

    def __init__(
        self, unlabelled: Sample, taken: Sample, features: Features, model: State | None, count: int, threads: int
    ) -> None:
        fresh = np.flatnonzero(~are_among(unlabelled.token_hashes, taken.token_hashes))
        self.candidates = candidates = unlabelled[fresh[: max(CANDIDATES, 2 * count)]]
        self.answers = answer_all(model, candidates.strings, threads) if model and len(candidates) else None
        if not len(candidates):
            return
        doubts = np.ones(len(candidates))
        if self.answers:
            doubts = doubts_of(self.answers.probabilities, self.answers.known, self.answers.is_multi_label)
        documents = pa.concat_arrays([candidates.strings, taken.strings])
        cells = field_vectors(features, documents) if features.fields else None
        self._likeness = Likeness(candidates, taken, cells, features, threads)
        vectors = _vectors(features, documents[: len(candidates) + CANDIDATES], cells, threads)
        own, of_taken = np.split(vectors, [len(candidates)])
        self._chooser = Chooser(Candidates(own, candidates.documents, doubts), of_taken, count, threads)

    def __iter__(self) -> Iterator[int]:
        """Places among the candidates, the most useful first. Each counts as taken from then on."""
        while len(self.candidates) and (place := self._chooser.best(self._likeness.admit)) is not None:
            yield place

    def take(self, place: int) -> None:
        """For a candidate that was chosen in another way."""
        self._likeness.admit(place)
        self._chooser.take(place)


def model_of(
    rows: Sequence[tuple[str, Sequence[Label]]], settings: Settings, features: Features, threads: int
) -> State | None:
    """Of some texts with their labels. None until there are two labels, and a word."""
    if len({label for _, labels in rows for label in labels}) < 2:
        return None
    if settings.multi_label and any(len(labels) != 1 for _, labels in rows):
        corpus = Documents([text for text, _ in rows], [labels for _, labels in rows])
    else:
        corpus = Documents(
            [text for text, labels in rows for _ in labels], [own for _, labels in rows for own in labels]
        )
        settings = replace(settings, multi_label=False)
    request = Request(threads=threads, row_ids=False, multi_label=settings.multi_label, most_rows=features.batch_rows)
    return train_under(features, corpus, request, settings)


def _vectors(features: Features, documents: pa.Array, cells: Array | None, threads: int) -> Array:
    channels = [channel for channel in (WordEmbedding, Embedding) if channel.has_source(features)]
    step = features.batch_rows or CANDIDATES // 4

    def of_batch(start: int) -> Array:
        texts = Texts.from_arrow(documents[start : start + step])
        of_fields = [] if cells is None else [cells[start : start + texts.size]]
        return joined_vectors([channel.vectors(features, texts) for channel in channels] + of_fields, texts.size)

    return np.concatenate(list(map_in_threads(of_batch, range(0, len(documents), step), threads)))
