from collections.abc import Iterable

import pyarrow as pa

from howdah.arrays import Array

class Texts:
    size: int
    def __init__(self, data: bytes | Array, offsets: Array) -> None: ...
    @staticmethod
    def from_arrow(array: pa.Array) -> Texts: ...
    @staticmethod
    def from_strings(strings: Iterable[str]) -> Texts: ...

def directory_of(hashes: Array) -> Array: ...

class Vocabulary:
    def __init__(self, hashes: Array, directory: Array, weights: Array) -> None: ...

class Bag:
    def __init__(
        self,
        tokenizer: str,
        ngrams: int,
        damped: bool = False,
        length: str = "none",
        vocabulary: Vocabulary | None = None,
    ) -> None: ...
    def words(self, texts: Texts) -> list[list[str]]: ...
    def fingerprints(self, texts: Texts) -> Array: ...
    def vectors(self, texts: Texts) -> tuple[Array, Array, Array]: ...
