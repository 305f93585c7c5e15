from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport realloc

cdef extern from "machine.h" nogil:
    void prefetch(const void* address)
    void prefetch_later(const void* address)
    void prefetch_to_write(const void* address)
    void prefetch_row(const void* first, int64_t size)
    int lowest_bit(uint64_t word)
    int bit_length(uint64_t word)
    const void* unforeseen(bint condition, const void* if_so, const void* if_not)
    uint64_t load64(const uint8_t* text)
    uint64_t mix(uint64_t a, uint64_t b)
    int fold_ascii(const uint8_t* text, uint8_t* folded)
    uint32_t with_plain_spaces(const uint8_t* text, uint8_t* copy)
    void pick_bytes(const uint8_t* source, uint64_t places, uint8_t* target)
    uint64_t space_bits(const uint8_t* text)
    int64_t list_edges(const uint8_t* text, int64_t size, uint32_t* edges)
    size_t spare_room(size_t size)

    enum: BUCKET_SLOTS
    uint32_t matching_slots(const uint32_t* slots, uint32_t mask, uint32_t wanted)
    uint32_t matching_keys(const uint32_t* halves, uint32_t mask, uint64_t wanted)

    ctypedef struct Pages:
        uint8_t* data
        size_t capacity
    bint grow_pages(Pages* pages, size_t size)
    void free_pages(Pages* pages)


cdef inline int64_t chosen(bint condition, int64_t if_so, int64_t if_not) noexcept nogil:
    """A choice by a mask of bits, for where no branch could be predicted."""
    cdef int64_t mask = -<int64_t>condition
    return if_so & mask | if_not & ~mask


cdef struct Buffer:
    uint8_t* data
    size_t capacity


cdef inline uint8_t* reserve(Buffer* buffer, size_t size) except NULL nogil:
    """Grows a buffer to hold `size` bytes, keeping its content."""
    cdef void* larger
    if size > buffer.capacity or buffer.data == NULL:
        size += spare_room(size)
        larger = realloc(buffer.data, size)
        if larger == NULL:
            with gil:
                raise MemoryError()
        buffer.data = <uint8_t*>larger
        buffer.capacity = size
    return buffer.data


cdef inline uint8_t* reserve_pages(Pages* pages, size_t size) except NULL nogil:
    if size > pages.capacity and not grow_pages(pages, size):
        with gil:
            raise MemoryError()
    return pages.data
