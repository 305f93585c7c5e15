from howdah.arrays import Array
from howdah.kernels.bag import Bag
from howdah.kernels.texts import Texts

DIMENSIONS: int
TILE_COLUMNS: int

def sparse_product(starts: Array, columns: Array, values: Array, table: Array, result: Array) -> None: ...
def text_vectors(bag: Bag, texts: Texts, codes: Array, length: float) -> Array: ...
def dense_product(vectors: Array, tiles: Array) -> Array: ...
