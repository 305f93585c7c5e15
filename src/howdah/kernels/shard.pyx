"""One part of the table of sums: cells in order of arrival, and a hash index to find them by.

Frequent features arrive early, so their cells lie together and stay in cache. The index is made of buckets that fill
one cache line. A slot holds a cell's number in its low bits, and a tag from the cell's key in the rest; 0 is empty.
"""

from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from howdah.kernels.machine cimport (
    BUCKET_SLOTS, add_overflows, free_pages, lowest_bit, matching_slots, prefetch, prefetch_to_write, reserve_pages,
    space_bits,
)
from howdah.kernels.tokenize cimport LENGTH_MASK

cdef enum:
    FIRST_BITS = 10
    MOST_BITS = 31
    LOOK_AHEAD = 32


cdef struct Index:
    uint32_t* slots
    uint32_t numbers  # the bits of a slot that hold a cell's number; also the last slot's position
    int shift


cdef inline Index index_of(const Shard* shard) noexcept nogil:
    return Index(<uint32_t*>shard.index.data, (1U << shard.bits) - 1, 64 - shard.bits)


cdef inline uint64_t key_of(const Cell* cell) noexcept nogil:
    # The golden ratio spreads the labels of a feature evenly.
    return (cell.hash << MOST_SHARD_BITS) + cell.label * 0x9E3779B97F4A7C15ULL


cdef inline uint32_t* bucket_of(Index index, uint64_t key) noexcept nogil:
    return index.slots + (key >> index.shift & -BUCKET_SLOTS)


cdef inline uint32_t* next_bucket(Index index, const uint32_t* bucket) noexcept nogil:
    return index.slots + ((bucket - index.slots + BUCKET_SLOTS) & index.numbers)


cdef inline uint32_t tag_of(Index index, uint64_t key) noexcept nogil:
    return (<uint32_t>key | 0x80000000U) & ~index.numbers


cdef inline bint is_same(const Cell* a, const Cell* b) noexcept nogil:
    return (a.hash == b.hash) & (a.label == b.label)


cdef int add_cells(Shard* shard, const Cell* additions, int64_t size, const uint8_t* text) except -1 nogil:
    """Works in three steps, each some way ahead of the next, so that none waits for memory."""
    while (shard.size + size) * 4 > 3LL << shard.bits:
        grow_index(shard)
    cdef Cell* cells = <Cell*>reserve_pages(&shard.cells, (shard.size + size + 1) * sizeof(Cell))
    cdef Index index = index_of(shard)
    cdef uint32_t[2 * LOOK_AHEAD] guesses
    cdef const Cell* addition
    cdef Cell* cell
    cdef uint32_t guess
    cdef int64_t i
    cdef bint overflow = False
    for i in range(-2 * LOOK_AHEAD, size):
        if i + 2 * LOOK_AHEAD < size:
            prefetch(bucket_of(index, key_of(additions + i + 2 * LOOK_AHEAD)))
        if 0 <= i + LOOK_AHEAD < size:
            guesses[(i + LOOK_AHEAD) & (2 * LOOK_AHEAD - 1)] = guess_cell(index, cells, additions + i + LOOK_AHEAD)
        if i < 0:
            continue
        addition, guess = additions + i, guesses[i & (2 * LOOK_AHEAD - 1)]
        cell = cells + guess
        if not (is_same(cell, addition) & (guess < shard.size)):
            cell = find_or_make(shard, index, addition, text)
        overflow |= add_overflows(cell.sum, addition.sum, &cell.sum) | (addition.sum < 0)
        cell.documents += addition.documents
        overflow |= cell.documents < addition.documents
        cell.occurrences = min(<uint64_t>cell.occurrences + addition.occurrences, <uint64_t>UINT32_MAX)
    cells[shard.size].term = shard.terms_size
    if overflow or shard.terms_size > UINT32_MAX:
        with gil:
            raise OverflowError()
    return 0


cdef inline uint32_t guess_cell(Index index, const Cell* cells, const Cell* addition) noexcept nogil:
    """The number of the cell that is probably the one, or else 0. Fetches what will be read next."""
    cdef uint64_t key = key_of(addition)
    cdef const uint32_t* bucket = bucket_of(index, key)
    cdef uint32_t matches = matching_slots(bucket, ~index.numbers, tag_of(index, key))
    cdef uint32_t last = bucket[BUCKET_SLOTS - 1]
    cdef uint32_t guess = bucket[lowest_bit(matches | 1 << (BUCKET_SLOTS - 1))] & index.numbers & -(matches != 0)
    prefetch_to_write(cells + guess)
    prefetch(bucket + BUCKET_SLOTS * ((last != 0) & (matches == 0)))
    return guess


cdef inline Cell* find_or_make(Shard* shard, Index index, const Cell* addition, const uint8_t* text) except NULL nogil:
    cdef uint64_t key = key_of(addition)
    cdef uint32_t* bucket = bucket_of(index, key)
    cdef uint32_t matches
    cdef Cell* cell
    while True:
        matches = matching_slots(bucket, ~index.numbers, tag_of(index, key))
        while matches:
            cell = <Cell*>shard.cells.data + (bucket[lowest_bit(matches)] & index.numbers)
            if is_same(cell, addition):
                return cell
            matches &= matches - 1
        if bucket[BUCKET_SLOTS - 1] == 0:
            break
        bucket = next_bucket(index, bucket)
    enter(index, key, shard.size)
    cell = <Cell*>shard.cells.data + shard.size
    cell[0] = Cell(addition.hash, 0, addition.label, 0, 0, shard.terms_size)
    keep_term(shard, text + addition.term, addition.hash & LENGTH_MASK)
    shard.size += 1
    return cell


cdef inline void enter(Index index, uint64_t key, uint32_t number) noexcept nogil:
    cdef uint32_t* bucket = bucket_of(index, key)
    while bucket[BUCKET_SLOTS - 1]:
        bucket = next_bucket(index, bucket)
    bucket[lowest_bit(matching_slots(bucket, UINT32_MAX, 0))] = tag_of(index, key) | number


cdef int grow_index(Shard* shard) except -1 nogil:
    cdef int bits = max(shard.bits + 1, <int>FIRST_BITS)
    if bits > MOST_BITS:
        with gil:
            raise OverflowError()
    memset(reserve_pages(&shard.index, sizeof(uint32_t) << bits), 0, sizeof(uint32_t) << bits)
    shard.bits = bits
    cdef Index index = index_of(shard)
    cdef const Cell* cells = <Cell*>shard.cells.data
    cdef int64_t i
    for i in range(shard.size):
        if i + LOOK_AHEAD < shard.size:
            prefetch_to_write(bucket_of(index, key_of(cells + i + LOOK_AHEAD)))
        enter(index, key_of(cells + i), i)
    return 0


cdef inline int keep_term(Shard* shard, const uint8_t* text, int order) except -1 nogil:
    """Stores the `order` + 1 tokens at `text`, with one space between them. Reads up to 64 bytes past them."""
    cdef size_t end = shard.terms_size, size
    cdef uint64_t spaces
    cdef int token
    for token in range(order + 1):
        while text[0] == 32:
            text += 1
        spaces = 0
        while not spaces:
            spaces = space_bits(text)
            size = lowest_bit(spaces) + 1 if spaces else 64
            memcpy(reserve_pages(&shard.terms, end + 64) + end, text, 64)
            text, end = text + size, end + size
    shard.terms_size = end - 1
    return 0


cdef void free_shard(Shard* shard) noexcept nogil:
    free_pages(&shard.cells)
    free_pages(&shard.terms)
    free_pages(&shard.index)
    shard.size = shard.terms_size = shard.bits = 0
