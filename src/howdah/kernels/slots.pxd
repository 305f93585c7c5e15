from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t

from howdah.kernels.machine cimport Buffer, lowest_bit, matching_keys, unforeseen
from howdah.kernels.vocabulary cimport Vocabulary

cdef enum:
    # A slot's kind. From `LONE` on, it is the label of the feature's only cell, plus that.
    UNKNOWN = 0
    SPARSE = 1  # its row is one or more of `Cells`
    DENSE = 2  # its row is a float for each label, and one for all of them
    LONE = 3
    KIND_MASK = 0xFFFF
    ROW_UNIT = 16  # bytes
    CELLS = 4  # side by side in a sparse row
    LAST_CELLS = 0x40000000  # a bit in the last of their labels
    BUCKET = 4  # slots
    OVERFLOW_SHIFT = 16
    TAG_SHIFT = 17
    FAR_AHEAD = 56  # how many look-ups a bucket is fetched before it is read


cdef union Content:
    float term
    uint32_t row  # where it starts, in units


cdef struct Value:
    float idf  # 0 for an unknown feature
    Content content


cdef struct Slot:
    uint64_t kind
    Value value


cdef struct Bucket:  # one line of cache
    uint32_t[BUCKET] low_tags  # 32 bits of each feature's hash
    uint32_t[BUCKET] high_tags  # 15 more, a bit that is set in a bucket that has overflowed, and the kind
    Value[BUCKET] values


cdef struct Cells:
    uint32_t[CELLS] labels  # the number of labels stands for all of them, and the next for none
    float[CELLS] terms


cdef class Slots:
    cdef Vocabulary vocabulary
    cdef const int64_t[::1] row_starts
    cdef const uint32_t[::1] cell_labels
    cdef const float[::1] cell_terms, feature_terms
    cdef int64_t labels, width  # the floats in a dense row
    cdef object index
    cdef const Bucket* buckets  # NULL until the index is whole
    cdef const uint8_t* rows
    cdef uint64_t bucket_count

    cdef const Bucket** homes_of(self, uint64_t* hashes, int64_t size, int64_t* room) noexcept nogil
    cdef const uint8_t* look_up(
        self, uint64_t* hashes, int64_t size, Slot* found, int64_t* room, Buffer* rows
    ) except NULL nogil
    cdef int64_t row_units(self, int64_t feature) noexcept nogil
    cdef Slot slot_of(self, int64_t feature, int64_t units, uint8_t* rows, int64_t row) noexcept nogil


cdef inline uint64_t tag_of(uint64_t hash) noexcept nogil:
    """47 bits. All of the hash counts, because a compact model keeps only its top and its bottom."""
    return (hash ^ hash >> 32) & 0xFFFFFFFFU | hash >> 32 << 32 + TAG_SHIFT


cdef inline uint64_t home_of(uint64_t hash, uint64_t buckets) noexcept nogil:
    """Scales the hash's top half to the number of buckets, so that sorted hashes have sorted homes."""
    return (hash >> 32) * buckets >> 32


cdef inline uint64_t matching_tags(const Bucket* bucket, uint64_t tag) noexcept nogil:
    """A bit for each slot."""
    return matching_keys(bucket.low_tags, UINT32_MAX << TAG_SHIFT, tag)


cdef inline void mark_overflowed(Bucket* bucket) noexcept nogil:
    bucket.high_tags[0] |= 1 << OVERFLOW_SHIFT


cdef inline bint goes_on_after(const Bucket* bucket, uint64_t matches) noexcept nogil:
    """Whether nothing matched and the bucket has overflowed. As one comparison, that is one branch."""
    cdef uint64_t has_overflowed = bucket.high_tags[0] >> OVERFLOW_SHIFT & 1
    return has_overflowed > matches


cdef inline uint64_t first_match(uint64_t matches) noexcept nogil:
    """With none, it is the place just past the bucket."""
    return lowest_bit(matches | 1 << BUCKET)


cdef inline Slot from_index(const Bucket* bucket, uint64_t hash, const Bucket* zeros) noexcept nogil:
    """`zeros` are two empty buckets. No branch could predict which slot matches, or whether any does."""
    cdef uint64_t tag = tag_of(hash), matches, place
    while True:
        matches = matching_tags(bucket, tag)
        if not goes_on_after(bucket, matches):
            break
        bucket += 1
    place = first_match(matches)
    bucket = <const Bucket*>unforeseen(matches != 0, bucket, zeros)
    return Slot((&bucket.high_tags[0])[place] & KIND_MASK, (&bucket.values[0])[place])


cdef inline uint32_t label_of(const Cells* cells, int64_t cell) noexcept nogil:
    return cells.labels[cell] & ~LAST_CELLS


cdef inline bint are_last(const Cells* cells) noexcept nogil:
    return cells.labels[CELLS - 1] & LAST_CELLS
