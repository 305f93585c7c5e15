from collections.abc import Callable
from typing import Any

from howdah.arrays import Array
from howdah.kernels.bag import Bag
from howdah.kernels.slots import Slots
from howdah.kernels.texts import Texts

LEAST_LIKENESS: float

class Linear:
    def __init__(
        self, weights: Any, slots: Slots, has_unit_length: bool, scores_unknown: bool, unknown_idf: float
    ) -> None: ...

class Kernel:
    def __init__(self, new_bag: Callable[[], Bag], words: Linear, letters: Linear | None = None) -> None: ...
    def score(self, texts: Texts) -> tuple[Array, Array]: ...
    def from_letters(self, text: Texts) -> Array: ...
