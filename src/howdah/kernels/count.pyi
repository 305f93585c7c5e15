from collections.abc import Callable, Iterable
from typing import Any

from howdah.arrays import Array
from howdah.kernels.tokenize import Bag, Texts

class Table:
    def __init__(self, unit: float, threads: int) -> None: ...
    @property
    def bytes(self) -> int: ...
    def add(
        self, bag: Bag, texts: Texts, label_starts: Array, labels: Array, weights: Array
    ) -> tuple[Array, Array, Array]: ...
    def drain(self, new_labels: Array, map_in_threads: Callable[..., Iterable[Any]]) -> dict[str, Any]: ...
