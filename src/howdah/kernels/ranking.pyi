from howdah.arrays import Array

def softmax_of(
    scores: Array,
    best: Array,
    sharpness: Array,
    trust: Array,
    ceilings: Array,
    knee: float,
    tail: float,
    places: Array | None = None,
) -> Array: ...
def highest(scores: Array, count: int) -> Array: ...
def best_of_known(scores: Array, known: Array) -> Array: ...
