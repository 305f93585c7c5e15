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
        places = [self.names.index(name) if name in self.names else -1 for name in names]
        curvature = np.pad(self.curvature, (0, 1))[np.ix_(places, places)]
        return Quadratic(tuple(names), curvature, np.append(self.pull, 0)[places])

    def __add__(self, other: "Quadratic") -> "Quadratic":
        names = sorted({*self.names, *other.names})
        first, second = self.on(names), other.on(names)
        return Quadratic(first.names, first.curvature + second.curvature, first.pull + second.pull)

    def __mul__(self, factor: float) -> "Quadratic":
        return Quadratic(self.names, self.curvature * factor, self.pull * factor)
