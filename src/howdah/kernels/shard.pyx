"""One part of the table of sums: cells in order of arrival, and a hash index to find them by.

Frequent features arrive early, so their cells lie together and stay in cache. The index is made of buckets that fill
one cache line. A slot holds a cell's number in its low bits, and a tag from the cell's key in the rest; 0 is empty.
"""

from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from howdah.kernels.machine cimport (
    BUCKET_SLOTS, free_pages, grow_pages, lowest_bit, matching_slots, prefetch_later, prefetch_to_write, reserve_pages,
    space_bits,
)
from howdah.kernels.tokenize cimport LENGTH_MASK

cdef enum:
    FIRST_BITS = 10
    MOST_BITS = 31
    LOOK_AHEAD = 32
    RING = 4 * LOOK_AHEAD

cdef uint32_t NO_LABEL = UINT32_MAX

cdef extern from * nogil:
    "WIDENED(run_adding)"
    void run_adding(void* job)


cdef struct Adding:
    Shard* shard
    const Cell* additions
    int64_t size
    const uint8_t* text
    bint has_overflowed, has_failed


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
    while (shard.size + size) * 4 > 3LL << shard.bits:
        grow_index(shard)
    cdef Cell* cells = <Cell*>reserve_pages(&shard.cells, (shard.size + size + 1) * sizeof(Cell))
    cdef Adding job = Adding(shard, additions, size, text, False, False)
    run_adding(&job)
    cells[shard.size].term = shard.terms_size
    if job.has_failed:
        with gil:
            raise MemoryError()
    if job.has_overflowed or shard.terms_size > UINT32_MAX:
        with gil:
            raise OverflowError()
    return 0


cdef void run_adding_anywhere "run_adding_anywhere"(void* adding) noexcept nogil:
    """Works in three steps, each some way ahead of the next, so that none waits for memory."""
    cdef Adding* job = <Adding*>adding
    cdef const Cell* additions = job.additions
    cdef Cell* cells = <Cell*>job.shard.cells.data
    cdef Index index = index_of(job.shard)
    cdef uint64_t[RING] keys
    cdef Cell* guesses[RING]
    cdef const Cell* addition
    cdef Cell* cell
    cdef int64_t size = job.size, signs = 0
    cdef uint64_t i, carries = 0, documents
    cells[job.shard.size].label = NO_LABEL  # in an empty shard, that is what a guess finds
    for i in range(<uint64_t>(2 * LOOK_AHEAD + size)):
        if i < <uint64_t>size:
            keys[i % RING] = key_of(additions + i)
            prefetch_later(bucket_of(index, keys[i % RING]))
        if i - LOOK_AHEAD < <uint64_t>size:
            guesses[(i - LOOK_AHEAD) % RING] = guess_cell(index, cells, keys[(i - LOOK_AHEAD) % RING])
        if i < 2 * LOOK_AHEAD:
            continue
        addition = additions + i - 2 * LOOK_AHEAD
        cell = guesses[(i - 2 * LOOK_AHEAD) % RING]
        if not is_same(cell, addition):
            cell = find_or_make(job.shard, index, addition, job.text)
            if cell == NULL:
                job.has_failed = True
                return
        cell.sum = <uint64_t>cell.sum + <uint64_t>addition.sum
        signs |= cell.sum | addition.sum
        documents = <uint64_t>cell.documents + addition.documents
        cell.documents = documents
        carries |= documents
        cell.occurrences = min(<uint64_t>cell.occurrences + addition.occurrences, <uint64_t>UINT32_MAX)
    job.has_overflowed = signs < 0 or carries > UINT32_MAX


cdef inline Cell* guess_cell(Index index, Cell* cells, uint64_t key) noexcept nogil:
    """The cell that is probably the one, or else any. Fetches it."""
    cdef const uint32_t* bucket = bucket_of(index, key)
    cdef uint32_t matches = matching_slots(bucket, ~index.numbers, tag_of(index, key))
    cdef Cell* guess = cells + (bucket[lowest_bit(matches | 1 << (BUCKET_SLOTS - 1))] & index.numbers & -(matches != 0))
    prefetch_to_write(guess)
    return guess


cdef inline Cell* find_or_make(Shard* shard, Index index, const Cell* addition, const uint8_t* text) noexcept nogil:
    """NULL if there is no memory."""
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
    if not keep_term(shard, text + addition.term, addition.hash & LENGTH_MASK):
        return NULL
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


cdef inline bint keep_term(Shard* shard, const uint8_t* text, int order) noexcept nogil:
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
            if end + 64 > shard.terms.capacity and not grow_pages(&shard.terms, end + 64):
                return False
            memcpy(shard.terms.data + end, text, 64)
            text, end = text + size, end + size
    shard.terms_size = end - 1
    return True


cdef void free_shard(Shard* shard) noexcept nogil:
    free_pages(&shard.cells)
    free_pages(&shard.terms)
    free_pages(&shard.index)
    shard.size = shard.terms_size = shard.bits = 0
