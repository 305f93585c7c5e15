from typing import Any, NamedTuple

from howdah.arrays import Array

MOST_PARTS: int

def blended_terms(
    starts: Array, weights: Array, feature_totals: Array, idf: Array, groups: Array, parts: Array, coefficients: Array
) -> Array: ...

class Changes(NamedTuple):
    starts: Array
    places: Array
    labels: Array
    lost_sums: Array
    lost_documents: Array
    sums_before: Array
    documents_before: Array
    row_documents: Array
    row_cells: int

def changed_cells(counts: Any, features: Array, taken: Any) -> Changes: ...
def sums_without(
    removal: Any, query: Array, groups: Array, shape: tuple[int, ...], parts: Array
) -> tuple[Array, Array]: ...
