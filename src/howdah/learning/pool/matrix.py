"""A sparse matrix in compressed rows. Its products go through no BLAS, whose last bits depend on its threads."""

from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, cut_runs, ratios, starts_of
from howdah.kernels.neighbours import transposed
from howdah.kernels.sparse import row_sums
from howdah.kernels.vectors import DIMENSIONS, sparse_product
from howdah.parallel import map_in_threads

CELLS_AT_ONCE = 1 << 17


class Matrix(NamedTuple):
    starts: Array  # (rows + 1,)
    columns: Array  # (cells,) 32 bits
    values: Array  # (cells,) in single precision
    width: int

    @classmethod
    def of_cells(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> "Matrix":
        """The cells may come in any order. Each row keeps that order, and two cells in one place count as their sum."""
        each_alone = np.arange(len(rows) + 1), rows.astype(np.int32), values.astype(np.float32)
        starts, cells, ordered = transposed(*each_alone, shape[0])
        return cls(starts, columns[cells].astype(np.int32), ordered, shape[1])

    @classmethod
    def of_dense(cls, table: Array) -> "Matrix":
        height, width = table.shape
        columns = np.tile(np.arange(width, dtype=np.int32), height)
        return cls(np.arange(height + 1) * width, columns, np.ascontiguousarray(table, np.float32).ravel(), width)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def transpose(self) -> "Matrix":
        """Its rows have their columns in order."""
        return Matrix(*transposed(*self), self.height)

    def row_totals(self, power: int = 1) -> Array:
        return row_sums(self.starts, self.values.astype(np.float64) ** power)

    def rows_over(self, divisors: Array) -> "Matrix":
        factors = ratios(np.ones(self.height), divisors).astype(np.float32)
        return self._replace(values=self.values * factors.repeat(np.diff(self.starts)))

    def times(self, table: Array, threads: int) -> Array:
        """`table` is (width, DIMENSIONS), and the result (height, DIMENSIONS)."""
        table = np.ascontiguousarray(table, np.float32)
        assert table.shape == (self.width, DIMENSIONS)
        result = np.empty((self.height, DIMENSIONS), np.float32)

        def multiply(rows: slice) -> None:
            sparse_product(self.starts[rows.start : rows.stop + 1], self.columns, self.values, table, result[rows])

        list(map_in_threads(multiply, cut_runs(starts_of(np.diff(self.starts) + 1), CELLS_AT_ONCE), threads))
        return result


def at_length_1(vectors: Array) -> Array:
    """A vector of zeros stays one."""
    lengths = np.sqrt(np.einsum("td,td->t", vectors, vectors))
    return ratios(vectors, lengths[:, None])
