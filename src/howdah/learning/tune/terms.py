"""The terms of the blend's regression. blending.py gives their meaning."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from howdah.arrays import Array
from howdah.learning.tune.trials import Trials

KEPT_BYTES = 64 << 20  # more are worked out again whenever they are needed


@dataclass(frozen=True, eq=False)
class Terms:
    """Stands for an array of (terms, texts, labels): those of the shares, of the pulls, and of meaning."""

    trials: Trials
    patterns: Array  # (patterns, labels)
    texts: Array  # which of the trials' texts
    onto: Array | None = None  # (terms, terms): a change of the coefficients

    @property
    def shape(self) -> tuple[int, int, int]:
        candidates, groups, _, labels = self.trials.sums.shape
        return (
            candidates * groups + len(self.patterns) * (1 + groups) + len(self.trials.meanings),
            len(self.texts),
            labels,
        )

    def of_texts(self, texts: Array) -> "Terms":
        return replace(self, texts=self.texts[texts])

    def __getitem__(self, key: tuple[slice, slice]) -> Array:
        return self._worked_out(self.texts[key[1]]) if 4 * np.prod(self.shape) > KEPT_BYTES else self._all[key]

    @cached_property
    def _all(self) -> Array:
        return self._worked_out(self.texts)

    def _worked_out(self, texts: Array) -> Array:
        trials, (count, _, labels) = self.trials, self.shape
        candidates, groups = trials.sums.shape[:2]
        terms = np.empty((count, len(texts), labels), np.float32)
        shares, pulls, meanings = np.split(terms, [candidates * groups, count - len(trials.meanings)])
        meanings[:] = trials.meanings[:, texts]
        shares.reshape(candidates, groups, len(texts), labels)[:] = trials.sums[:, :, texts]
        pulled = np.vstack([np.ones(len(texts)), trials.masses[texts].T])  # the bias, and each group's weights
        by_pattern = pulls.reshape(len(self.patterns), 1 + groups, len(texts), labels)
        np.multiply(
            self.patterns.astype(np.float32)[:, None, None], pulled.astype(np.float32)[:, :, None], out=by_pattern
        )
        if (
            not trials.judged.independent
        ):  # a softmax ignores the mean, and single precision is better spent on the rest
            terms -= terms.mean(axis=2, keepdims=True)
        terms /= trials.judged.evidence.length[texts, None].astype(np.float32)
        return terms if self.onto is None else np.einsum("cd,ctl->dtl", self.onto, terms)
