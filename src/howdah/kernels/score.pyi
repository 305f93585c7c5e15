from typing import Any

from howdah.arrays import Array
from howdah.kernels.slots import Slots
from howdah.kernels.tokenize import Bag, Texts

LEAST_LIKENESS: float

class Kernel:
    def __init__(
        self,
        weights: Any,
        slots: Slots,
        has_unit_length: bool,
        scores_unknown: bool,
        unknown_idf: float,
        letters: Kernel | None,
    ) -> None: ...
    def score(self, bag: Bag, texts: Texts) -> tuple[Array, Array]: ...
    def from_letters(self, bag: Bag, text: Texts) -> Array: ...
