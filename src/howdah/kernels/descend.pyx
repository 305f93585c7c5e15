"""Stochastic gradient descent on the squared hinge loss, each label against the rest, over the cells that exist."""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.stdlib cimport free

from howdah.kernels.lanes cimport LANES, Lanes, every_lane, lanes_at, set_lanes
from howdah.kernels.machine cimport Buffer, Pages, free_pages, prefetch, reserve, reserve_pages

cdef extern from * nogil:
    "WIDENED(run_step)"
    void run_step(void* job)

cdef enum:
    RUN = 4  # cells of a sparse row that are listed at once
    LOOK_AHEAD = 32
    # A row's *code* is where it starts, in bytes, and in these low bits its number of cells. With all of them set, it is
    # dense: a weight for each label, and then a rate for each, which is 0 where there is no cell.
    SIZE_BITS = 20
    DENSE = 0xFFFFF


cdef struct Cell:
    uint32_t label
    float weight, rate


cdef struct Use:  # of a cell or a dense row, by one document
    void* place
    float value


@cython.final
cdef class Descent:
    """Moves its own copy of the cells, and `features` and `biases` in place. `features` may be empty.

    A label's margin is its bias plus the sum of value * (cell + feature), all over the values' L2 length.
    """

    cdef const int64_t[::1] row_starts
    cdef const uint32_t[::1] cell_labels
    cdef float[::1] features, steps
    cdef double[::1] biases
    cdef double feature_rate, bias_rate
    cdef int64_t labels, width
    cdef int64_t[::1] rows  # their codes
    cdef uint8_t[::1] memory
    cdef Buffer dense_buffer, sparse_buffer
    # For each entry of the loaded vectors: its row's code, its value, and its feature if that has a weight.
    cdef Pages entry_rows, entry_values, entry_features
    cdef int64_t entries
    # The document of this step.
    cdef Use* dense
    cdef Use* sparse
    cdef int64_t dense_size, sparse_size, own_count
    cdef const uint32_t* own_labels
    cdef double shared, scale, rate, total

    def __init__(
        self, row_starts, cell_labels, const float[::1] cells, const float[::1] rates, features, feature_rate, biases,
        bias_rate,
    ):
        self.row_starts, self.cell_labels = row_starts, cell_labels
        self.features, self.feature_rate, self.biases, self.bias_rate = features, feature_rate, biases, bias_rate
        self.labels = len(biases)
        self.width = (self.labels + LANES - 1) // LANES * LANES
        self.steps = np.zeros(self.width, np.float32)
        self.rows = np.empty(len(row_starts) - 1, np.int64)
        cdef int64_t feature, cell, size, start = 0, dense_bytes = 2 * self.width * sizeof(float)
        cdef Cell* own
        cdef float* dense
        with nogil:
            for feature in range(self.rows.shape[0]):
                size = self.row_starts[feature + 1] - self.row_starts[feature]
                self.rows[feature] = start << SIZE_BITS | DENSE
                start += dense_bytes * (6 * size > self.width)
            for feature in range(self.rows.shape[0]):  # after the dense ones, which are read most and so lie together
                size = self.row_starts[feature + 1] - self.row_starts[feature]
                if 6 * size <= self.width:
                    self.rows[feature] = start << SIZE_BITS | size
                    start += size * <int64_t>sizeof(Cell)
        memory = np.zeros(start + 64, np.uint8)
        self.memory = memory[-memory.ctypes.data % 64:]
        with nogil:
            for feature in range(self.rows.shape[0]):
                own = <Cell*>&self.memory[self.rows[feature] >> SIZE_BITS]
                dense = <float*>own
                for cell in range(self.row_starts[feature], self.row_starts[feature + 1]):
                    if self.rows[feature] & DENSE == DENSE:
                        dense[self.cell_labels[cell]] = cells[cell]
                        dense[self.width + self.cell_labels[cell]] = rates[cell]
                    else:
                        own[cell - self.row_starts[feature]] = Cell(self.cell_labels[cell], cells[cell], rates[cell])

    def __dealloc__(self):
        free(self.dense_buffer.data)
        free(self.sparse_buffer.data)
        free_pages(&self.entry_rows)
        free_pages(&self.entry_values)
        free_pages(&self.entry_features)

    def unload(self):
        self.entries = 0

    def load(self, const int64_t[::1] features, const double[::1] values):
        """Keeps the entries of some vectors, after those loaded before. Their rows are looked up once for all passes."""
        cdef int64_t size = features.shape[0], end = self.entries + size, i
        if not size:
            return
        cdef int64_t* rows = <int64_t*>reserve_pages(&self.entry_rows, end * sizeof(int64_t)) + self.entries
        cdef float* kept_values = <float*>reserve_pages(&self.entry_values, end * sizeof(float)) + self.entries
        cdef uint32_t* kept_features
        with nogil:
            for i in range(size):
                prefetch(&self.rows[features[min(i + LOOK_AHEAD, size - 1)]])
                rows[i], kept_values[i] = self.rows[features[i]], values[i]
            if self.features.shape[0]:
                kept_features = <uint32_t*>reserve_pages(&self.entry_features, end * sizeof(uint32_t)) + self.entries
                for i in range(size):
                    kept_features[i] = features[i]
        self.entries = end

    def cells(self):
        """As they are now."""
        result = np.empty(self.cell_labels.shape[0], np.float32)
        cdef float[::1] weights = result
        cdef int64_t feature, cell
        cdef void* own
        with nogil:
            for feature in range(self.rows.shape[0]):
                own = &self.memory[self.rows[feature] >> SIZE_BITS]
                for cell in range(self.row_starts[feature], self.row_starts[feature + 1]):
                    if self.rows[feature] & DENSE == DENSE:
                        weights[cell] = (<float*>own)[self.cell_labels[cell]]
                    else:
                        weights[cell] = (<Cell*>own)[cell - self.row_starts[feature]].weight
        return result

    def run(
        self, const int64_t[::1] starts, const int64_t[::1] label_starts, const uint32_t[::1] labels,
        const int64_t[::1] order, double first_rate, double last_rate,
    ):
        """One step for each document in `order`, at a rate that falls evenly. `starts` are among the loaded entries."""
        if starts[starts.shape[0] - 1] != self.entries:
            raise ValueError("These are not the documents that are loaded.")
        cdef const int64_t* rows = <int64_t*>self.entry_rows.data
        cdef const float* values = <float*>self.entry_values.data
        cdef const uint32_t* features = <uint32_t*>self.entry_features.data
        cdef int64_t done, document, start, size, i
        with nogil:
            for done in range(order.shape[0]):
                document = order[done]
                start = starts[document]
                size = starts[document + 1] - starts[document]
                if not size:
                    continue
                self.list_uses(&rows[start], &values[start], size)
                self.shared = 0
                for i in range(start, start + size if self.features.shape[0] else 0):
                    self.shared += <double>values[i] * self.features[features[i]]
                self.own_labels = &labels[label_starts[document]]
                self.own_count = label_starts[document + 1] - label_starts[document]
                self.rate = first_rate + (last_rate - first_rate) * done / order.shape[0]
                run_step(<void*>self)
                for i in range(start, start + size if self.features.shape[0] else 0):
                    self.features[features[i]] += values[i] * self.total * self.feature_rate

    cdef int list_uses(self, const int64_t* rows, const float* values, int64_t size) except -1 nogil:
        """No branch could predict a row's kind or size, so each is written to both lists, and mostly in vain."""
        cdef Use* dense = <Use*>reserve(&self.dense_buffer, (size + 1) * sizeof(Use))
        cdef Use* sparse = <Use*>reserve(&self.sparse_buffer, (size * (self.width // 6) + RUN) * sizeof(Use))
        cdef int64_t dense_size = 0, sparse_size = 0, i, cell, cells, ahead, is_dense
        cdef uint8_t* memory = &self.memory[0]
        cdef double squares = 0
        cdef Cell* own
        for i in range(size):
            own, cells = <Cell*>(memory + (rows[i] >> SIZE_BITS)), rows[i] & DENSE
            is_dense = cells == DENSE
            cells &= is_dense - 1
            prefetch(own)
            prefetch(<char*>own + 64 * is_dense)
            prefetch(<char*>own + 128 * is_dense)
            dense[dense_size] = Use(own, values[i])
            dense_size += is_dense
            cell = 0
            while True:
                for ahead in range(RUN):
                    sparse[sparse_size + cell + ahead] = Use(own + cell + ahead, values[i])
                cell += RUN
                if cell >= cells:
                    break
            sparse_size += cells
            squares += <double>values[i] * values[i]
        self.dense, self.dense_size, self.sparse, self.sparse_size = dense, dense_size, sparse, sparse_size
        self.scale = 1 / sqrt(squares)
        return 0

    cdef inline void step(self) noexcept nogil:
        cdef float* steps = &self.steps[0]
        cdef const Use* dense = self.dense
        cdef const Use* sparse = self.sparse
        cdef int64_t width = self.width, first, i
        cdef Lanes even, odd, moves
        cdef float* weights
        cdef Cell* cell
        for first from 0 <= first < width by LANES:
            even = odd = every_lane(0)  # two sums, so that neither waits for the other
            for i in range(0, self.dense_size - 1, 2):
                even += every_lane(dense[i].value) * lanes_at(<float*>dense[i].place + first)
                odd += every_lane(dense[i + 1].value) * lanes_at(<float*>dense[i + 1].place + first)
            for i in range(self.dense_size // 2 * 2, self.dense_size):
                even += every_lane(dense[i].value) * lanes_at(<float*>dense[i].place + first)
            set_lanes(steps + first, even + odd)
        for i in range(self.sparse_size):
            cell = <Cell*>sparse[i].place
            steps[cell.label] += sparse[i].value * cell.weight
        if not self.find_steps():
            return
        for i in range(self.dense_size):
            weights = <float*>dense[i].place
            for first from 0 <= first < width by LANES:
                moves = every_lane(dense[i].value) * lanes_at(steps + first) * lanes_at(weights + width + first)
                set_lanes(weights + first, lanes_at(weights + first) + moves)
        for i in range(self.sparse_size):
            cell = <Cell*>sparse[i].place
            cell.weight += sparse[i].value * steps[cell.label] * cell.rate

    cdef inline bint find_steps(self) noexcept nogil:
        """Turns each label's sum into its step, and moves the biases. Returns whether any step is not 0."""
        cdef int64_t label, own = 0
        cdef double margin, step
        cdef bint moves = False
        self.total = 0
        for label in range(self.labels):  # the document's own labels come in order
            margin = (self.steps[label] + self.biases[label] + self.shared) * self.scale
            if own < self.own_count and self.own_labels[own] == label:
                step = min(max(1 - margin, 0.0), 2.0) * self.rate * self.scale
                own += 1
            else:
                step = -min(max(1 + margin, 0.0), 2.0) * self.rate * self.scale
            self.steps[label] = step
            self.total += step
            self.biases[label] += step * self.bias_rate
            moves |= step != 0
        return moves


cdef void run_step_anywhere "run_step_anywhere"(void* job) noexcept nogil:
    (<Descent>job).step()
