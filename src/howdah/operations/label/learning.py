"""What is worked out after each answer: a model, what to expect of it, and which texts to ask about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from howdah.core.state import State
from howdah.documents.corpus import Request
from howdah.documents.memory import Documents
from howdah.documents.remembered import Remembered
from howdah.errors import HowdahError
from howdah.learning.features import Features
from howdah.learning.pool.embedding import learn_word_vectors
from howdah.operations.label.rows import Rows
from howdah.operations.label.saving import Record
from howdah.operations.pool import Pool, measured_on
from howdah.operations.suggest.rounds import Round, model_of
from howdah.settings import Settings

ROUND = 50  # texts that are chosen as one set, if nobody waits for a newer model


@dataclass(frozen=True)
class Learner:
    """Has what the texts alone decide."""

    settings: Settings
    features: Features
    pool: Pool
    remembered: Remembered
    threads: int

    @classmethod
    def of(cls, rows: Rows, settings: Settings, remembered: Remembered, threads: int) -> "Learner":
        features = Features.of(settings)
        pool = Pool.of(rows.corpus, features, Request(threads=threads))
        vectors = learn_word_vectors(pool.sample, features, settings.may_spell, threads) if len(pool.sample) else None
        return cls(settings, replace(features, word_vectors=vectors), pool, remembered, threads)

    def model(self, records: Sequence[Record]) -> State | None:
        """As `train --unlabelled` makes it. None until there are two labels."""
        labelled = [(own.text, own.labels) for own in records if own.labels is not None]
        try:
            state = model_of(labelled, self.settings, self.features, self.threads)
        except HowdahError:  # as while no labelled text has a word
            return None
        if state is None:
            return None
        return measured_on(replace(state, remembered=self.remembered), self.pool, self.threads)

    def round(self, model: State | None, taken: list[str]) -> Round:
        """`taken` are the texts that are not to be asked about."""
        known = Pool.of(Documents(taken, None), self.features, Request(threads=self.threads))
        return Round(self.pool.sample, known.sample, self.features, model, ROUND, self.threads)
