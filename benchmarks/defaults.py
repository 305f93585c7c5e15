"""Finds the default coefficients: those that do best on the training sets of many corpora together, at several sizes.

It prints the tables that learning/channels/*/measured.py hold. No test set is read.
"""

import random
from math import sqrt
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import howdah
from benchmarks.accuracy import CORPORA
from benchmarks.corpora import data_folder, read_jsonl, suite
from howdah.documents.memory import as_corpus
from howdah.kernels.log_loss import log_loss
from howdah.learning.channels import channels_of
from howdah.learning.count.counting import count
from howdah.learning.fit.defaults import label_factor
from howdah.learning.holdout.families import with_families
from howdah.learning.trials.picking import TrialTexts
from howdah.learning.trials.running import run_trials
from howdah.model.model import state_of

SIZES = (300, 1_000, 3_000, 30_000)
MOST_TRIALS = 2_500
RIDGE = 2e-3  # toward equal coefficients


class Problem:
    """The new texts' trials of one model."""

    def __init__(self, texts, channels):
        counts = channels[0].table.counts
        trials = run_trials(texts, channels, counts.label_documents)
        used = np.flatnonzero(trials.is_scored & ~trials.is_repeat)[:MOST_TRIALS]
        self.terms, self.targets = trials.terms[used], trials.targets[used]
        self.priors = [term for channel in channels for term in channel.terms]
        self.equal = np.array([term.default / len(channels) for term in self.priors])
        self.scales = np.full(len(used), label_factor(len(counts.labels)))
        # Each corpus counts about alike, however hard it is. The smallest models count half.
        own_loss, _ = self.loss(best_coefficients([self], [1]))
        self.weight = (2 if counts.documents >= 1_000 else 1) / sqrt(own_loss)

    def loss(self, coefficients):
        texts, terms, labels = self.terms.shape
        weights = np.full(texts, 1 / texts)
        return log_loss(
            self.terms, np.arange(terms), self.targets, weights, self.scales, coefficients, np.zeros(labels), False
        )[:2]


def best_coefficients(problems, weights):
    equal = problems[0].equal

    def total(coefficients):
        losses, gradients = zip(*(problem.loss(coefficients) for problem in problems), strict=True)
        loss = np.average(losses, weights=weights) + RIDGE * ((coefficients - equal) ** 2).sum() / 2
        return loss, np.average(gradients, axis=0, weights=weights) + RIDGE * (coefficients - equal)

    bounds = [(0 if term.lowest > 0 else None, None) for term in problems[0].priors]
    return minimize(total, equal / 2, jac=True, bounds=bounds, options={"ftol": 1e-10}).x


def problems():
    """Each with the name of its last channel."""
    small = [data_folder() / f"small/topics-{name}.train.jsonl.gz" for name in ("german", "turkish", "tamil")]
    tickets = Path(__file__).parent.parent / "examples/tickets/train.jsonl"
    for path in [*(suite(name, "train") for name in CORPORA), *small, tickets]:
        rows = list(zip(*read_jsonl(path), strict=True))
        random.Random(5).shuffle(rows)
        for size in sorted({min(size, len(rows)) for size in SIZES}):
            corpus = as_corpus(*zip(*rows[:size], strict=True))
            state = state_of(howdah.train(corpus))
            sample, families = with_families(
                count(corpus.batches(), state.given, state.features, 1).sample, state.features, 1
            )
            channels = channels_of(state.table(), state.given)
            for last, channel in enumerate(channels, 1):
                yield channel.name, Problem(TrialTexts(sample, sample, families), channels[:last])


def main():
    by_channel = {}
    for name, problem in problems():
        by_channel.setdefault(name, []).append(problem)
    for name, own in by_channel.items():
        coefficients = best_coefficients(own, [problem.weight for problem in own]).round(2).tolist()
        print(
            name,
            {
                term.name: coefficient
                for term, coefficient in zip(own[0].priors, coefficients, strict=True)
                if coefficient
            },
        )


if __name__ == "__main__":
    main()
