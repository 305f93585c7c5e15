from typing import Any

from howdah.arrays import Array
from howdah.kernels.bag import Bag
from howdah.kernels.texts import Texts

def spell(bag: Bag, texts: Texts) -> tuple[Array, Array, Array, Array, Array]: ...
def distinct_ngrams(
    features: Array, ends: Array, texts: Array, all_features: int
) -> tuple[Array, Array, Array, Array]: ...
def add_words(counts: Any, starts: Array, words: Array) -> tuple[Array, Array, Array, Array]: ...
