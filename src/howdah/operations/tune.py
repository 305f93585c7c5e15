"""`tune`: fits a model's numbers again from labelled rows, and learns none of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from howdah.arrays import Array, cut_runs, starts_of
from howdah.core.scoring import answer
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.errors import HowdahError, listed, quoted
from howdah.kernels.texts import Texts
from howdah.learning.channels import channels_of
from howdah.learning.channels.channel import Channel, Scored, Term
from howdah.learning.channels.sparse.formulas import blends
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.fit.blend import Blend, fit_blend
from howdah.learning.fit.calibration import Guess
from howdah.learning.fit.evidence import FEWEST_TEXTS, Evidence
from howdah.learning.fit.fitting import calibrated, fit, fit_afresh
from howdah.learning.holdout.families import with_families
from howdah.learning.holdout.sample import Sample, Sampler
from howdah.learning.identity import Identities
from howdah.learning.overlap import Overlap
from howdah.learning.sums.ledger import Lookups
from howdah.learning.trials.learned import could_be_learned, learned_copies
from howdah.learning.trials.picking import TrialTexts
from howdah.learning.trials.reviewed import fair_sample
from howdah.learning.trials.running import most_trials, run_trials, trials_of
from howdah.learning.trials.trials import Trials
from howdah.operations.revise.changes import TypedLikeModel
from howdah.parallel import map_in_threads

FEWEST_TO_MISS = 10  # rows that a label should have had. That none of so many comes is no chance.


def tune(state: State, corpus: Corpus, threads: int) -> State:
    if not state.kind.is_compact:
        state.counts.check()
    state.ledger.check()
    sample, label_sizes = _sampled(state, TypedLikeModel(corpus, state.labels), threads)
    sample, families = with_families(fair_sample(sample, corpus.tally, state.counts), state.features, threads)
    texts = TrialTexts(sample, _learned(state, sample, threads), families)
    tuned = (_tune_all if state.kind.can_leave_out else _tune_finished_weights)(state, texts, label_sizes, threads)
    if why := tuned.estimates.why_none:
        if not state.kind.can_leave_out and texts.learned.documents.any():
            why = f"a {state.kind} model cannot leave out the texts that it has learned, and too few others are left."
        raise HowdahError(f"Cannot tune on {corpus.name}: {why} Give at least {FEWEST_TEXTS} different texts.")
    return tuned


def _sampled(state: State, corpus: Corpus, threads: int) -> tuple[Sample, Array]:
    """The sample that `train` would draw, and all the documents of each label."""
    sampler = Sampler()
    codes = LabelCodes(state.labels)

    def encoded(batch: Batch) -> tuple[Batch, Array, Array]:
        starts, labels = codes.encode(batch.labels)
        is_known = labels < len(state.labels)
        # With several labels, each is a question of its own, so the rest of such a row still holds.
        if not is_known.all() and not state.given.multi_label:
            lacking = list(codes.codes)[len(state.labels)]
            raise HowdahError(
                f"The model has no label {quoted(lacking)}. Its labels are {listed(state.labels)}. "
                "Give those rows one of them, or leave them out."
            )
        return batch, starts_of(is_known)[starts], labels[is_known]

    def offer(item: tuple[Batch, Array, Array]) -> tuple[Array, Lookups]:
        batch, starts, labels = item
        identities = Identities.of(state.features, Texts.from_arrow(batch.texts))
        sampler.offer(batch.texts, identities, starts, labels, np.ones(len(batch)))
        keys = state.ledger.keys(identities.fingerprints, identities.token_hashes)
        return np.bincount(labels, minlength=len(state.labels)), state.ledger.look_up(keys)

    batches = corpus.batches(state.request(threads, labelled=True, row_ids=False))
    label_sizes = np.zeros(len(state.labels), np.int64)
    lookups = Lookups()
    for more_sizes, more_lookups in map_in_threads(offer, map(encoded, batches), threads):
        label_sizes += more_sizes
        lookups += more_lookups
    if not lookups.texts:
        raise corpus.no_documents()
    if corpus.tally.has_many_suggested:
        raise HowdahError(
            "Cannot tune on rows that `howdah suggest` chose, since they are the hard ones. Give rows that were picked "
            "at random, or train again with --unlabelled."
        )
    _check_no_label_is_missing(state, label_sizes, corpus)
    if state.kind.is_compact and lookups.seem_learned:
        raise HowdahError(
            f"The model has learned much of {corpus.name}, and a compact model cannot leave those texts out. "
            "Give rows that it has not learned."
        )
    return sampler.sample(), label_sizes


def _check_no_label_is_missing(state: State, label_sizes: Array, corpus: Corpus) -> None:
    """The rows are taken to show how common each label is, so the model would learn never to give a missing one."""
    usual = np.maximum(state.counts.label_documents, 1)
    is_missing = (label_sizes == 0) & (usual / usual.sum() * label_sizes.sum() >= FEWEST_TO_MISS)
    if is_missing.any():
        raise HowdahError(
            f"{corpus.name} has no row of {listed(state.names[:-1][is_missing], 5)}. Give rows of every label, as "
            "often as they really come. For one that has become rare, a few rows that the model has learned will do."
        )


def _learned(state: State, sample: Sample, threads: int) -> Sample:
    if state.kind.is_compact or state.kind.is_imported:  # it has nothing to tell by
        return sample.without_copies()
    is_learned = np.zeros(len(sample), bool)
    unlisted = np.flatnonzero(~state.ledger.can_tell(state.ledger.keys(sample.fingerprints, sample.token_hashes)))
    if len(unlisted):
        is_learned[unlisted] = could_be_learned(sample[unlisted], state.table(threads), state.given)
    return learned_copies(sample, state.ledger, state.counts, is_learned)


def _tune_all(state: State, texts: TrialTexts, label_sizes: Array, threads: int) -> State:
    def run(channels: Sequence[Channel]) -> Trials:
        return run_trials(texts, channels, label_sizes)

    past = state.tuning.evidence
    if len(texts.labelled) >= past.blend_texts:
        tuned = fit_afresh(run, channels_of(state.table(threads), state.given))
    else:  # a few rows must not undo a blend that many more have shown to be good
        channels = state.channels(threads)
        past = past.on_blend([term.name for channel in channels for term in channel.terms])
        tuned = fit(run(channels), channels, past, state.counts.documents)
    return State.of(tuned, state.ledger, state.remembered)


def _tune_finished_weights(state: State, texts: TrialTexts, label_sizes: Array, threads: int) -> State:
    """For weights that cannot be made again from sums. Their scores are the blend's only term."""
    trials = _scored_as_they_are(state, texts, label_sizes, threads)
    none = Evidence.none(len(state.labels))
    sharpness = state.tuning.calibration.usual_sharpness
    scorer = state.scorer
    scores = trials.terms[:, 0].astype(np.float64)
    if blends(state.given):  # a named formula keeps its own answers
        whole = Term("scores", default=sharpness, deviation=3 * sharpness, lowest=sharpness / 100)
        fitted = fit_blend(trials, [whole], none, threads)
        sharpness = fitted.coefficients[whole.name]
        scores = fitted.scores / sharpness
        scorer = scorer.shifted(fitted.offsets / sharpness)
    blend = Blend(state.tuning.coefficients, state.tuning.offsets, scores, Guess(sharpness, uncertainty=3.0), none)
    tuning = calibrated(trials, blend, max(state.counts.documents, 1), threads)
    tuning = replace(tuning, calibration=replace(tuning.calibration, alone=state.tuning.calibration.alone))
    return replace(state, tuning=tuning, scorer=scorer, estimated_loss=None)


def _scored_as_they_are(state: State, texts: TrialTexts, label_sizes: Array, threads: int) -> Trials:
    """One text of each family of which the model has learned none."""
    picks = replace(texts, was_learned=texts.learned.documents > 0).picks(by_label=state.given.balance)
    picks = picks.take(~picks.is_repeat).take(slice(most_trials(len(state.labels), state.given.multi_label)))
    terms = np.empty((len(picks.texts), 1, len(state.labels)), np.float32)

    def score(some: slice) -> Overlap:
        answers = answer(state, Texts.from_arrow(texts.labelled[picks.texts[some]].strings))
        # A softmax ignores what all labels have in common, and single precision is kept for the rest.
        terms[some, 0] = answers.scores if state.given.multi_label else answers.scores - answers.scores[:, :1]
        return answers.overlap

    parts = cut_runs(starts_of(texts.labelled.tokens[picks.texts]), 1 << 12)
    scored = Scored(terms, Overlap.joined([Overlap.none(), *map_in_threads(score, parts, threads)]), cost=0)
    balance = label_sizes if state.given.balance else None
    return trials_of(state.counts, texts.labelled, picks, scored, np.zeros(len(terms), bool), balance, None)
