"""From trials to tuned numbers.

1. blend.py         fits a coefficient for each term of each channel, or chooses one formula.
2. calibration.py   fits how sharp the probabilities are.
3. thresholds.py    finds each label's threshold, where a document may have several.
4. outcomes.py      counts what the trials then get right, for the estimates.

Each step weighs the past evidence beside the trials, and adds to it. For `train` there is none. carrying.py says what
becomes of it when the sums change.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from howdah.learning.channels.channel import Channel
from howdah.learning.channels.sparse.formulas import blends
from howdah.learning.fit.blend import FEW_TEXTS, Blend, choose_formula, fit_blend, loss_without
from howdah.learning.fit.calibration import fit_calibration, with_texts_alone
from howdah.learning.fit.defaults import terms_of
from howdah.learning.fit.evidence import FEWEST_TEXTS, Evidence
from howdah.learning.fit.outcomes import outcomes
from howdah.learning.fit.thresholds import fit_thresholds
from howdah.learning.fit.tuning import Tuned, Tuning
from howdah.learning.trials.trials import Trials

LEAST_GAIN = 0.01  # of an optional channel, as a share of the loss


def fit_afresh(run_trials: Callable[[Sequence[Channel]], Trials], channels: Sequence[Channel]) -> Tuned:
    """With no past evidence, on trials that stand for the whole model. It drops the channels that gain nothing."""
    trials = run_trials(channels)
    blend = _blend(trials, channels, Evidence.none(len(trials.counts.labels)))
    if useless := _useless_channel(trials, channels, blend):
        del trials, blend
        return fit_afresh(run_trials, [channel for channel in channels if channel is not useless])
    return _finished(trials, channels, blend, trials.counts.documents)


def fit(trials: Trials, channels: Sequence[Channel], past: Evidence, documents: int) -> Tuned:
    """What the trials and the past evidence speak for together. The trials stand for so many `documents`."""
    return _finished(trials, channels, _blend(trials, channels, past), documents)


def defaults(channels: Sequence[Channel]) -> Tuning:
    trials = no_trials(channels)
    return calibrated(trials, _blend(trials, channels, Evidence.none(len(trials.counts.labels))), 0, 1)


def no_trials(channels: Sequence[Channel]) -> Trials:
    return Trials.none(channels[0].table.counts, len(terms_of(channels)))


def calibrated(trials: Trials, blend: Blend, documents: int, threads: int) -> Tuning:
    """Steps 2 to 4."""
    calibration, evidence = fit_calibration(trials, blend.scores, blend.guess, blend.evidence, threads)
    if blend.alone is not None:
        calibration, evidence = with_texts_alone(calibration, trials, blend.alone, evidence, threads)
    thresholds = np.empty(0)
    if trials.multi_label:
        probabilities = calibration.probabilities(blend.scores, trials.overlap)
        thresholds, label_thresholds = fit_thresholds(trials, probabilities, evidence.label_thresholds)
        evidence = replace(evidence, label_thresholds=label_thresholds)
    evidence += replace(
        outcomes(trials, blend.scores, calibration, thresholds),
        documents=float(documents),
        searched_documents=float(documents * (trials.repeat_share is not None)),
        repeated_documents=documents * (trials.repeat_share or 0.0),
        label_model_sizes=float(documents) * trials.counts.label_documents,
    )
    return Tuning(blend.coefficients, blend.offsets, calibration, thresholds, evidence)


def _blend(trials: Trials, channels: Sequence[Channel], past: Evidence) -> Blend:
    if blends(channels[0].settings):
        return fit_blend(trials, terms_of(channels), past, channels[0].table.threads)
    return choose_formula(trials, terms_of(channels), past)


def _finished(trials: Trials, channels: Sequence[Channel], blend: Blend, documents: int) -> Tuned:
    tuning = calibrated(trials, blend, documents, channels[0].table.threads)
    if tuning.evidence.breadths.sum() < FEWEST_TEXTS:  # that histogram counts all texts that were ever scored
        tuning = replace(defaults(channels), evidence=tuning.evidence)
    return Tuned(tuning, channels)


def _useless_channel(trials: Trials, channels: Sequence[Channel], blend: Blend) -> Channel | None:
    optional = [channel for channel in channels if channel.is_optional]
    if not (optional and blend.fit) or trials.counts.documents < FEW_TEXTS:  # too few to show that one is of no use
        return None
    losses = [loss_without(trials, channels, channel, blend.fit) for channel in optional]
    least = min(losses)
    return optional[losses.index(least)] if least - blend.fit.loss < LEAST_GAIN * least else None
