from howdah.arrays import Array
from howdah.kernels.bag import Bag
from howdah.kernels.texts import Texts

WHOLE: int
ITEMS: int
WORDS: int
NUMBER: int
DATE: int

def field_tokens(documents: Texts, words: Bag, wanted: bytes) -> Texts: ...
def text_sizes(documents: Texts) -> Array: ...
def add_rows(
    scores: Array, texts: Array, rows: Array, values: Array, starts: Array, labels: Array, terms: Array
) -> None: ...
