"""The table of sums, which all threads add to at once.

It is cut into shards by the top bits of the hash. A thread queues its additions by shard and applies a queue
under that shard's lock, so each cell exists once and there is nothing to merge.
"""

import numpy as np

cimport cython
from cpython.pythread cimport (
    PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock, PyThread_type_lock,
)
from libc.math cimport ceil
from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from howdah.kernels.bag cimport Bag
from howdah.kernels.drain cimport drain_shards
from howdah.kernels.machine cimport Buffer, bit_length, reserve
from howdah.kernels.shard cimport MOST_SHARD_BITS, Cell, Shard, add_cells, free_shard
from howdah.kernels.texts cimport Texts

cdef enum:
    QUEUE_STEP = 512  # a thread tries for the lock after this many additions...
    QUEUE_SIZE = 2048  # ...and waits for it after this many
    QUEUE_STRIDE = QUEUE_SIZE + 2  # keeps the queues' ends out of each other's cache sets
    QUEUED_TEXT = 1 << 18
    ATTEMPTS = 1000


@cython.final
cdef class Table:
    """Sums by feature and label, in units of 1 / `unit`. Call `add` from any threads, and then `drain`."""

    cdef Shard* shards
    cdef int shard_bits
    cdef double unit

    def __cinit__(self, double unit, int threads):
        self.unit = unit
        self.shard_bits = min(max(bit_length(8 * threads - 1), 4), <int>MOST_SHARD_BITS)
        self.shards = <Shard*>calloc(1 << self.shard_bits, sizeof(Shard))
        if self.shards == NULL:
            raise MemoryError()
        for index in range(1 << self.shard_bits):
            self.shards[index].lock = PyThread_allocate_lock()
            if self.shards[index].lock == NULL:
                raise MemoryError()

    def __dealloc__(self):
        cdef int index
        if self.shards:
            for index in range(1 << self.shard_bits):
                free_shard(self.shards + index)
                if self.shards[index].lock:
                    PyThread_free_lock(self.shards[index].lock)
            free(self.shards)

    @property
    def bytes(self):
        cdef int64_t total = 0
        cdef Shard* shard
        for shard in self.shards[:1 << self.shard_bits]:
            total += shard.size * sizeof(Cell) + shard.terms_size + (sizeof(uint32_t) << shard.bits)
        return total

    def add(
        self, Bag bag, Texts texts, const int64_t[::1] label_starts, const uint32_t[::1] labels,
        const double[::1] weights,
    ):
        """Counts documents under their labels. Returns what `Bag.identify` would.

        A document's values are multiplied by its weight. As a document, it counts that often, rounded up.
        """
        if not (len(label_starts) - 1 == len(weights) == texts.size and label_starts[texts.size] == len(labels)):
            raise ValueError("Each text needs its labels and its weight.")
        result = np.empty((3, texts.size), np.uint64)
        cdef uint64_t[:, ::1] identities = result
        cdef Queues queues = Queues(self)
        cdef int64_t document, place
        with nogil:
            for document in range(texts.size):
                bag.read(texts, document)
                bag.write_identity(&identities[0, document], texts.size)
                for place in range(label_starts[document], label_starts[document + 1]):
                    queues.add(bag, labels[place], weights[document])
            queues.flush_all()
        return result

    def drain(self, const uint32_t[::1] new_labels, map_in_threads):
        """Empties the table into arrays sorted by hash and label. Label k becomes `new_labels[k]`."""
        return drain_shards(self.shards, self.shard_bits, new_labels, map_in_threads)


@cython.final
@cython.internal
cdef class Queues:
    """One thread's waiting additions, with the text that their terms point into."""

    cdef Table table
    cdef Buffer additions, text
    cdef size_t text_size
    cdef uint32_t[1 << MOST_SHARD_BITS] sizes

    def __cinit__(self, Table table):
        self.table = table
        reserve(&self.additions, QUEUE_STRIDE * sizeof(Cell) << table.shard_bits)

    def __dealloc__(self):
        free(self.additions.data)
        free(self.text.data)

    cdef int add(self, Bag bag, uint32_t label, double weight) except -1 nogil:
        if self.text_size > QUEUED_TEXT:
            self.flush_all()
        cdef size_t base = self.text_size
        self.text_size += bag.text_size + 1  # with the space that ends it
        memcpy(reserve(&self.text, self.text_size + 64) + base, bag.folded.data, bag.text_size + 1)

        cdef Cell* queues = <Cell*>self.additions.data
        cdef const uint64_t* hashes = bag.hashes
        cdef const double* values = bag.values
        cdef const uint32_t* counts = bag.counts
        cdef const uint32_t* first_tokens = bag.first_tokens
        cdef const uint32_t* edges = bag.edges
        cdef const int64_t* features = NULL if bag.vocabulary is None else bag.features
        cdef uint32_t copies = <uint32_t>ceil(weight), size
        cdef int shift = 64 - self.table.shard_bits
        cdef double unit = self.table.unit
        cdef Cell* addition
        cdef int64_t i, index, value
        for i in range(bag.size):
            if features and features[i] < 0:
                continue
            value = <int64_t>(values[i] * unit + 0.5)
            if weight != 1:  # after rounding, so that a weight of 2 is two copies exactly
                value = <int64_t>ceil(value * weight) if value * weight < 2.0**63 else -1
            index = hashes[i] >> shift
            size = self.sizes[index] + 1
            addition, self.sizes[index] = queues + index * QUEUE_STRIDE + size - 1, size
            addition.hash = hashes[i]
            addition.sum = value
            addition.label = label
            addition.documents = copies
            addition.occurrences = min(<uint64_t>counts[i] * copies, <uint64_t>UINT32_MAX)
            addition.term = base + edges[2 * first_tokens[i]]
            if size % QUEUE_STEP == 0:
                self.flush(index, size == QUEUE_SIZE)
        return 0

    cdef int flush(self, int index, bint wait) except -1 nogil:
        cdef Shard* shard = self.table.shards + index
        if self.sizes[index] and PyThread_acquire_lock(shard.lock, wait):
            try:
                add_cells(shard, <Cell*>self.additions.data + index * QUEUE_STRIDE, self.sizes[index], self.text.data)
            finally:
                PyThread_release_lock(shard.lock)
            self.sizes[index] = 0
        return 0

    cdef int flush_all(self) except -1 nogil:
        """Goes round many times before it waits for a lock, because being woken takes longer than a flush."""
        cdef int attempt, index
        cdef uint32_t left = 0
        for attempt in range(ATTEMPTS + 1):
            left = 0
            for index in range(1 << self.table.shard_bits):
                self.flush(index, attempt == ATTEMPTS)
                left |= self.sizes[index]
            if not left:
                break
        self.text_size = 0
        return 0
