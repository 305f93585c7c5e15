"""A Laplace approximation: the loss of some texts near its minimum, as a quadratic in some named coefficients.

Such quadratics add up, so that a later fit can weigh texts that are long gone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from howdah.arrays import Array


@dataclass(frozen=True, eq=False)
class Quadratic:
    """loss(x) = x' curvature x / 2 - pull' x"""

    names: tuple[str, ...] = ()
    curvature: Array = field(default_factory=lambda: np.zeros((0, 0)))  # (names, names)
    pull: Array = field(default_factory=lambda: np.zeros(0))  # (names,)

    def on(self, names: Sequence[str]) -> "Quadratic":
        """In these coefficients. It says nothing of one that it lacks, and holds its others at 0."""
        known = {name: place for place, name in enumerate(self.names)}
        places = np.array([known.get(name, -1) for name in names], np.int64)
        padded = np.zeros((len(known) + 1, len(known) + 1))
        padded[:-1, :-1] = self.curvature
        return Quadratic(tuple(names), padded[places[:, None], places], np.append(self.pull, 0)[places])

    def __add__(self, other: "Quadratic") -> "Quadratic":
        names = sorted({*self.names, *other.names})
        first = self.on(names)
        second = other.on(names)
        return Quadratic(first.names, first.curvature + second.curvature, first.pull + second.pull)

    def __mul__(self, factor: float) -> "Quadratic":
        return Quadratic(self.names, self.curvature * factor, self.pull * factor)
