from typing import Any

from howdah.arrays import Array

MOST_PARTS: int

def blended_terms(
    starts: Array, weights: Array, feature_totals: Array, idf: Array, groups: Array, parts: Array, coefficients: Array
) -> Array: ...
def changed_cells(counts: Any, features: Array, taken: Any) -> tuple[Array, Array, Array, Array, Array]: ...
def sums_without(
    removal: Any, query: Array, groups: Array, shape: tuple[int, ...], parts: Array
) -> tuple[Array, Array]: ...
