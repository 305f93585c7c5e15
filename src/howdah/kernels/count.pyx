"""The table of sums, which all threads add to at once.

It is cut into shards by the top bits of the hash. A thread queues its additions by shard and applies a queue
under that shard's lock, so memory does not grow with the number of threads and there is nothing to merge.
"""

import numpy as np

cimport cython
from cpython.pythread cimport (
    PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock, PyThread_type_lock,
)
from libc.math cimport ceil
from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, qsort
from libc.string cimport memcpy

from howdah.kernels.machine cimport (
    Buffer, add_overflows, bit_length, double_pages, free_pages, lowest_bit, prefetch, prefetch_to_write, reserve,
    space_bits,
)
from howdah.kernels.tokenize cimport ORDER_BITS, Bag, Texts

cdef enum:
    FIRST_BITS = 9
    QUEUE_STEP = 256  # a thread tries for the lock after this many additions...
    QUEUE_SIZE = 1024  # ...and waits for it after this many
    LOOK_AHEAD = 24
    QUEUED_TEXT = 1 << 20

cdef uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15


cdef struct Cell:
    uint64_t hash
    int64_t sum
    uint32_t label
    uint32_t documents  # 0 in an empty slot
    uint32_t occurrences  # stops at its largest value
    uint32_t term  # where the shard's `terms` hold the length and bytes of the feature


cdef struct Addition:
    uint64_t hash
    int64_t value
    uint32_t label
    uint32_t documents
    uint32_t occurrences
    uint32_t term_start  # in the queued text, which the feature's number of tokens then goes through


cdef struct Shard:
    PyThread_type_lock lock
    Cell* cells
    int64_t size
    int bits
    Buffer terms
    size_t terms_size
    uint8_t[72] padding  # keeps neighbours off one cache line


cdef inline uint64_t slot_of(uint64_t hash, uint32_t label, int bits) noexcept nogil:
    # Slots keep their order as a shard doubles, so that growing is one sweep through memory.
    return (hash << 8) + label * GOLDEN_RATIO >> 64 - bits


cdef int grow(Shard* shard, Buffer* scratch) except -1 nogil:
    cdef int bits = shard.bits + 1 if shard.cells else FIRST_BITS
    cdef Cell* old = <Cell*>reserve(scratch, (shard.size + 1) * sizeof(Cell))
    pack(shard, old)
    cdef Cell* cells = <Cell*>double_pages(shard.cells, sizeof(Cell) << bits)
    if cells == NULL:
        with gil:
            raise MemoryError()
    cdef uint64_t slot, mask = (1ULL << bits) - 1
    cdef int64_t i
    for i in range(shard.size):
        slot = slot_of(old[i].hash, old[i].label, bits)
        while cells[slot].documents:
            slot = slot + 1 & mask
        cells[slot] = old[i]
    shard.cells, shard.bits = cells, bits
    return 0


cdef void pack(const Shard* shard, Cell* packed) noexcept nogil:
    """Copies the cells without the gaps between them, and perhaps one gap after them."""
    cdef int64_t i, size = 0
    for i in range(1LL << shard.bits if shard.cells else 0):
        packed[size] = shard.cells[i]
        size += packed[size].documents != 0


cdef int apply(Shard* shard, const Addition* queue, int64_t size, const uint8_t* text, Buffer* scratch) except -1 nogil:
    while (shard.size + size) * 4 > 3LL << shard.bits:
        grow(shard, scratch)
    cdef Cell* cells = shard.cells
    cdef Cell* cell
    cdef const Addition* addition
    cdef int bits = shard.bits
    cdef uint64_t slot, mask = (1ULL << bits) - 1
    cdef int64_t i
    cdef bint overflow = False
    for i in range(min(size, LOOK_AHEAD)):
        prefetch_to_write(cells + slot_of(queue[i].hash, queue[i].label, bits))
    for i in range(size):
        if i + LOOK_AHEAD < size:
            slot = slot_of(queue[i + LOOK_AHEAD].hash, queue[i + LOOK_AHEAD].label, bits)
            prefetch_to_write(cells + slot)
            prefetch_to_write(cells + slot + 1)
        addition = queue + i
        slot = slot_of(addition.hash, addition.label, bits)
        cell = cells + slot
        while (cell.hash ^ addition.hash) | (cell.label ^ addition.label) | (cell.documents == 0):
            if cell.documents == 0:
                cell.hash, cell.label = addition.hash, addition.label
                cell.term = keep_term(shard, text + addition.term_start, addition.hash & ORDER_BITS)
                shard.size += 1
                break
            slot = slot + 1 & mask
            cell = cells + slot
        overflow |= add_overflows(cell.sum, addition.value, &cell.sum) | (addition.value < 0)
        cell.documents += addition.documents
        overflow |= cell.documents < addition.documents
        cell.occurrences = min(<uint64_t>cell.occurrences + addition.occurrences, <uint64_t>UINT32_MAX)
    if overflow or shard.terms_size > UINT32_MAX:
        with gil:
            raise OverflowError()
    return 0


cdef inline int64_t keep_term(Shard* shard, const uint8_t* text, int order) except -1 nogil:
    """Stores the `order` + 1 tokens at `text`, with one space between them."""
    cdef size_t place = shard.terms_size, end = place + 4
    cdef uint64_t spaces
    cdef uint32_t size
    cdef int token
    for token in range(order + 1):
        while text[0] == 32:
            text += 1
        spaces = 0
        while not spaces:
            spaces = space_bits(text)
            size = lowest_bit(spaces) + 1 if spaces else 64
            memcpy(reserve(&shard.terms, end + 64) + end, text, 64)
            text, end = text + size, end + size
    size = end - place - 5
    memcpy(shard.terms.data + place, &size, 4)
    shard.terms_size = end - 1
    return place


cdef inline uint32_t term_size(const Shard* shard, const Cell* cell) noexcept nogil:
    cdef uint32_t size = 0
    memcpy(&size, shard.terms.data + cell.term, 4)
    return size


cdef inline bint precedes(const Cell* a, const Cell* b) noexcept nogil:
    return (a.hash < b.hash) | (a.hash == b.hash) & (a.label < b.label)


cdef int compare(const void* a, const void* b) noexcept nogil:
    return precedes(<const Cell*>b, <const Cell*>a) - precedes(<const Cell*>a, <const Cell*>b)


cdef void sort_cells(Cell* cells, int64_t size, int shard_bits, Cell* scratch, uint32_t* ends) noexcept nogil:
    """Deals the cells into as many buckets, which leaves little for an insertion sort to do."""
    cdef int bits = bit_length(size), shift = 64 - bits
    cdef int64_t i, place
    cdef uint32_t start = 0
    for i in range(size):
        ends[cells[i].hash << shard_bits >> shift] += 1
    for i in range(1LL << bits):
        start, ends[i] = start + ends[i], start
    for i in range(size):
        place = cells[i].hash << shard_bits >> shift
        scratch[ends[place]] = cells[i]
        ends[place] += 1
    start = 0
    for i in range(1LL << bits):
        if ends[i] - start > 32:  # a word that many labels have
            qsort(scratch + start, ends[i] - start, sizeof(Cell), compare)
        start = ends[i]
    for i in range(size):
        place = i
        while place and precedes(scratch + i, cells + place - 1):
            cells[place] = cells[place - 1]
            place -= 1
        cells[place] = scratch[i]


cdef void empty(Shard* shard) noexcept nogil:
    if shard.cells:
        free_pages(shard.cells, sizeof(Cell) << shard.bits)
    free(shard.terms.data)
    shard.cells, shard.size, shard.bits, shard.terms, shard.terms_size = NULL, 0, 0, Buffer(NULL, 0), 0


@cython.final
cdef class Table:
    """Sums by feature and label, in units of 1 / `unit`. Call `add` from any threads, and then `drain`."""

    cdef Shard* shards
    cdef int shard_bits
    cdef double unit

    def __cinit__(self, double unit, int threads):
        self.unit = unit
        self.shard_bits = min(max(bit_length(8 * threads - 1), 5), 8)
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
                empty(self.shards + index)
                if self.shards[index].lock:
                    PyThread_free_lock(self.shards[index].lock)
            free(self.shards)

    @property
    def bytes(self):
        cdef int64_t total = 0, index
        for index in range(1 << self.shard_bits):
            total += (sizeof(Cell) << self.shards[index].bits) + self.shards[index].terms.capacity
        return total

    def add(self, Bag bag, Texts texts, const int64_t[::1] label_starts, const uint32_t[::1] labels, const double[::1] weights):
        """Counts documents under their labels. Returns the fingerprint and the number of tokens of each.

        A document's values are multiplied by its weight. As a document, it counts that often, rounded up.
        """
        if not label_starts.shape[0] - 1 == weights.shape[0] == texts.size or label_starts[texts.size] != labels.shape[0]:
            raise ValueError("Each text needs its labels and its weight.")
        fingerprint_array, length_array = np.empty(texts.size, np.uint64), np.empty(texts.size, np.int64)
        cdef uint64_t[::1] fingerprints = fingerprint_array
        cdef int64_t[::1] lengths = length_array
        cdef Queues queues = Queues(self)
        cdef int64_t document, place
        with nogil:
            for document in range(texts.size):
                bag.read(texts, document)
                fingerprints[document], lengths[document] = bag.fingerprint, bag.tokens
                for place in range(label_starts[document], label_starts[document + 1]):
                    queues.add(bag, labels[place], weights[document])
            queues.flush_all()
        return fingerprint_array, length_array

    def drain(self, const uint32_t[::1] new_labels, map_in_threads):
        """Empties the table into arrays sorted by hash and label. Label k becomes `new_labels[k]`."""
        indices = range(1 << self.shard_bits)
        sizes = list(map_in_threads(lambda index: self.sort(index, new_labels), indices))
        starts = np.cumsum([(0, 0, 0), *sizes], axis=0)
        features, cells, term_bytes = starts[len(sizes)]
        arrays = {
            "hashes": np.empty(features, np.uint64),
            "row_starts": np.empty(features + 1, np.int64),
            "term_starts": np.empty(features + 1, np.int64),
            "term_bytes": np.empty(term_bytes, np.uint8),
            "cell_labels": np.empty(cells, np.uint32),
            "cell_sums": np.empty(cells, np.int64),
            "cell_documents": np.empty(cells, np.uint32),
            "cell_occurrences": np.empty(cells, np.uint32),
        }
        arrays["row_starts"][features], arrays["term_starts"][features] = cells, term_bytes
        list(map_in_threads(lambda index: self.export(index, *starts[index], **arrays), indices))
        return arrays

    def sort(self, int index, const uint32_t[::1] new_labels):
        """Sorts a shard, and returns its number of features, of cells, and of bytes in its terms."""
        cdef Shard* shard = self.shards + index
        if shard.size == 0:
            return 0, 0, 0
        cdef uint8_t[::1] scratch = np.empty(shard.size * sizeof(Cell), np.uint8)
        cdef uint32_t[::1] ends = np.zeros(1LL << bit_length(shard.size), np.uint32)
        cdef int64_t i, features = 1, term_bytes
        cdef bint is_new
        with nogil:
            pack(shard, shard.cells)
            for i in range(shard.size):
                shard.cells[i].label = new_labels[shard.cells[i].label]
            sort_cells(shard.cells, shard.size, self.shard_bits, <Cell*>&scratch[0], &ends[0])
            term_bytes = term_size(shard, shard.cells)
            for i in range(1, shard.size):
                is_new = shard.cells[i].hash != shard.cells[i - 1].hash
                features += is_new
                term_bytes += term_size(shard, shard.cells + i) * is_new
        return features, shard.size, term_bytes

    def export(
        self, int index, int64_t feature, int64_t place, int64_t term_start,
        uint64_t[::1] hashes, int64_t[::1] row_starts, int64_t[::1] term_starts, uint8_t[::1] term_bytes,
        uint32_t[::1] cell_labels, int64_t[::1] cell_sums, uint32_t[::1] cell_documents,
        uint32_t[::1] cell_occurrences,
    ):
        """Copies a sorted shard to its place in the arrays, and frees it."""
        cdef Shard* shard = self.shards + index
        cdef const Cell* cell
        cdef int64_t i
        with nogil:
            for i in range(shard.size):
                cell = shard.cells + i
                if i + LOOK_AHEAD < shard.size:
                    prefetch(shard.terms.data + cell[LOOK_AHEAD].term)
                if i == 0 or cell.hash != (cell - 1).hash:
                    hashes[feature], row_starts[feature], term_starts[feature] = cell.hash, place, term_start
                    memcpy(&term_bytes[term_start], shard.terms.data + cell.term + 4, term_size(shard, cell))
                    term_start += term_size(shard, cell)
                    feature += 1
                cell_labels[place], cell_sums[place] = cell.label, cell.sum
                cell_documents[place], cell_occurrences[place] = cell.documents, cell.occurrences
                place += 1
            empty(shard)


@cython.final
@cython.internal
cdef class Queues:
    """One thread's waiting additions, with the text that their terms point into."""

    cdef Table table
    cdef Buffer additions, text, scratch
    cdef size_t text_size
    cdef uint32_t[256] sizes

    def __cinit__(self, Table table):
        self.table = table
        # The odd stride keeps the queues' ends out of each other's cache sets.
        reserve(&self.additions, (QUEUE_SIZE + 2) * sizeof(Addition) << table.shard_bits)

    def __dealloc__(self):
        free(self.additions.data)
        free(self.text.data)
        free(self.scratch.data)

    cdef int add(self, Bag bag, uint32_t label, double weight) except -1 nogil:
        if self.text_size > QUEUED_TEXT:
            self.flush_all()
        cdef size_t base = self.text_size
        self.text_size += bag.text_size + 1  # with the space that ends it
        memcpy(reserve(&self.text, self.text_size + 64) + base, bag.folded.data, bag.text_size + 1)

        cdef Addition* queues = <Addition*>self.additions.data
        cdef uint32_t copies = <uint32_t>ceil(weight)
        cdef int shift = 64 - self.table.shard_bits
        cdef double unit = self.table.unit
        cdef bint only_known = bag.vocabulary is not None
        cdef uint64_t hash, index
        cdef int64_t i, value
        for i in range(bag.size):
            if only_known and bag.features[i] < 0:
                continue
            hash = bag.hashes[i]
            index = hash >> shift
            value = <int64_t>(bag.values[i] * unit + 0.5)
            if weight != 1:  # after rounding, so that a weight of 2 is two copies exactly
                value = <int64_t>ceil(value * weight) if value * weight < 2.0**63 else -1
            queues[index * (QUEUE_SIZE + 2) + self.sizes[index]] = Addition(
                hash, value, label, copies, min(<uint64_t>bag.counts[i] * copies, <uint64_t>UINT32_MAX),
                base + bag.edges[2 * bag.first_tokens[i]],
            )
            self.sizes[index] += 1
            if self.sizes[index] % QUEUE_STEP == 0:
                self.flush(index, self.sizes[index] == QUEUE_SIZE)
        return 0

    cdef int flush(self, int index, bint wait) except -1 nogil:
        cdef Shard* shard = self.table.shards + index
        cdef Addition* queue = <Addition*>self.additions.data + index * (QUEUE_SIZE + 2)
        if self.sizes[index] and PyThread_acquire_lock(shard.lock, wait):
            try:
                apply(shard, queue, self.sizes[index], self.text.data, &self.scratch)
            finally:
                PyThread_release_lock(shard.lock)
            self.sizes[index] = 0
        return 0

    cdef int flush_all(self) except -1 nogil:
        cdef int wait, index
        for wait in range(2):
            for index in range(1 << self.table.shard_bits):
                self.flush(index, wait)
        self.text_size = 0
        return 0
