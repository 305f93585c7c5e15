"""Unlabelled rows: a sample of them, the word vectors that they give, and what they say of a model's accuracy."""

from dataclasses import dataclass, replace

import numpy as np

from howdah.arrays import Array, are_among
from howdah.core.scoring import answer_all
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request
from howdah.errors import HowdahError
from howdah.kernels.texts import Texts
from howdah.learning.features import Features
from howdah.learning.fit.evidence import FEWEST_TEXTS
from howdah.learning.fit.outcomes import expected_outcomes
from howdah.learning.holdout.families import with_families
from howdah.learning.holdout.sample import Sample, Sampler
from howdah.learning.identity import Identities
from howdah.learning.pool.embedding import learn_word_vectors
from howdah.learning.trials.running import most_trials
from howdah.parallel import map_in_threads
from howdah.settings import Settings

SCORED_TEXTS = 2_000  # their mean probability is then within about half a point


@dataclass(frozen=True, eq=False)
class Pool:
    sample: Sample
    families: Array
    documents: int  # all, of which the sample has some

    @classmethod
    def of(cls, corpus: Corpus, features: Features, request: Request) -> "Pool":
        """Every row counts, and no label is read."""
        sampler = Sampler()

        def offer(batch: Batch) -> int:
            identities = Identities.of(features, Texts.from_arrow(batch.texts)).evenly_drawn()
            sampler.offer_unlabelled(batch.texts, identities)
            return len(batch)

        request = replace(request, labelled=False, labels_optional=True, row_ids=False, most_rows=None)
        documents = sum(map_in_threads(offer, corpus.batches(request), request.threads))
        return cls(*with_families(sampler.sample(), features, request.threads), documents)


def with_word_vectors(features: Features, pool: Pool, settings: Settings, name: str, threads: int) -> Features:
    if word_vectors := learn_word_vectors(pool.sample, features, settings.may_spell, threads):
        return replace(features, word_vectors=word_vectors)
    raise HowdahError(
        f"There is nothing to learn from {name}: no two different texts in it have a word in common. "
        "Give --unlabelled more rows."
    )


def measured_on(state: State, pool: Pool, threads: int) -> State:
    """With estimates that go by its probabilities on the rows that it has not learned."""
    sample, families = pool.sample, pool.families
    is_learned = state.ledger.holds(state.ledger.keys(sample.fingerprints, sample.token_hashes))
    is_new = ~are_among(families, families[is_learned])
    if is_new.sum() < FEWEST_TEXTS:
        return state.with_evidence(replace(state.tuning.evidence, chosen_documents=0.0))
    scored = sample[np.flatnonzero(is_new)[: min(SCORED_TEXTS, most_trials(len(state.labels), multi_label=False))]]
    answers = answer_all(state, scored.strings, threads)
    expected = expected_outcomes(state.counts, answers.scores, answers.overlap, scored.documents, state.tuning)
    unlearned = pool.documents * sample.documents[is_new].sum() / sample.documents.sum()
    share = float(unlearned / (unlearned + state.counts.documents))
    return state.with_evidence(state.tuning.evidence.with_pool(expected, share))
