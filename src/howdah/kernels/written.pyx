"""Hashes a text as it was written, apart from its spacing and its Unicode form."""

import unicodedata

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from howdah.kernels.fold cimport decode
from howdah.kernels.machine cimport Buffer, load64, lowest_bit, mix, pick_bytes, reserve, with_plain_spaces
from howdah.kernels.texts cimport Texts

# The fractional bits of the square roots of 17 and 19. They are part of the model format.
cdef uint64_t SEED_G = 0x1F83D9ABFB41BD6B
cdef uint64_t SEED_H = 0x5BE0CD19137E2179

cdef enum:  # what is known of a character
    UNSEEN
    MAY_CHANGE  # under NFC, alone or with the character before it
    STABLE
    WHITESPACE

cdef uint8_t[0x110000] kinds  # filled in as characters are met, since Python's tables are slow to go through

# For each set of 8 bits: the places of those that are set, a byte for each, and how many they are.
cdef uint64_t[256] PLACES = [int.from_bytes(bytes([i for i in range(8) if bits >> i & 1]), "little") for bits in range(256)]
cdef uint8_t[256] SIZES = [bin(bits).count("1") for bits in range(256)]
cdef uint64_t EIGHT_FURTHER = 0x0808080808080808

cdef extern from * nogil:
    "WIDENED(make_copy)"
    void make_copy(void* job)


cdef struct Copy:
    const uint8_t* text
    uint8_t* spaced
    int64_t size  # of the text, and then of the copy
    uint8_t is_stable


def as_written(str text):
    """The one form of all texts that differ only in their spacing and their Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def written_hashes(Texts texts):
    """A hash of what `as_written` makes of each text. Only a text that NFC may change goes through Python."""
    hashes, is_stable = hash_single_spaced(texts)
    others = np.flatnonzero(~is_stable).tolist()
    if others:
        strings = [texts.string(place) for place in others]
        composed = [unicodedata.normalize("NFC", string) for string in strings]
        for string in composed:
            note_kinds(string)
        hashes[others], _ = hash_single_spaced(Texts.from_strings(composed))
    return hashes


cdef note_kinds(str text):
    cdef Py_UCS4 code
    for code in text:
        if kinds[<uint32_t>code] == UNSEEN:
            kinds[<uint32_t>code] = kind_of(code)


cdef int kind_of(str character) except -1:
    if character.isspace():
        return WHITESPACE
    composes = unicodedata.category(character).startswith("M") or "\u1100" <= character <= "\u11ff"  # marks and jamo
    return MAY_CHANGE if composes or not unicodedata.is_normalized("NFC", character) else STABLE


note_kinds(bytes(range(128)).decode())


cdef hash_single_spaced(Texts texts):
    """The hashes, and whether each text is known to be in NFC."""
    hash_array = np.empty(texts.size, np.uint64)
    stable_array = np.empty(texts.size, bool)
    cdef uint64_t[::1] hashes = hash_array
    cdef uint8_t[::1] is_stable = stable_array.view(np.uint8)
    cdef Buffer spaced = Buffer(NULL, 0)
    cdef Copy copy
    cdef int64_t text
    try:
        with nogil:
            for text in range(texts.size):
                copy.text, copy.size = &texts.data[0] + texts.offsets[text], texts.offsets[text + 1] - texts.offsets[text]
                copy.spaced = reserve(&spaced, copy.size + 32)
                make_copy(&copy)
                hashes[text], is_stable[text] = hash_bytes(copy.spaced, copy.size), copy.is_stable
    finally:
        free(spaced.data)
    return hash_array, stable_array


cdef void make_copy_anywhere "make_copy_anywhere"(void* job) noexcept nogil:
    cdef Copy* copy = <Copy*>job
    copy.size = single_spaced(copy.text, copy.size, copy.spaced, &copy.is_stable)


cdef inline int64_t single_spaced(const uint8_t* text, int64_t size, uint8_t* spaced, uint8_t* is_stable) noexcept nogil:
    """Copies a text with one space for each stretch of whitespace, and none at its ends. Returns the new size."""
    cdef int64_t position = 0, written = 0, start, ascii_bytes
    cdef uint32_t bits, kept
    cdef uint8_t[16] block
    cdef bint after_space = True, may_change = False
    cdef uint8_t kind
    while position < size:
        while position + 16 <= size:
            bits = with_plain_spaces(text + position, block)
            ascii_bytes = lowest_bit(bits >> 16 | 1 << 16)
            if not ascii_bytes:
                break
            kept = ~(bits & (bits << 1 | after_space)) & (1 << ascii_bytes) - 1  # all but a second space in a row
            pick_bytes(block, PLACES[kept & 255], spaced + written)
            written += SIZES[kept & 255]
            pick_bytes(block, PLACES[kept >> 8] + EIGHT_FURTHER, spaced + written)
            written += SIZES[kept >> 8]
            after_space = bits >> ascii_bytes - 1 & 1
            if ascii_bytes < 16:
                position += ascii_bytes
                break
            position += 16
        if position == size:
            break
        start = position
        kind = kinds[decode(text, size, &position)]
        if kind == WHITESPACE:
            spaced[written] = 32
            written += not after_space
            while position < size and text[position] == 32:
                position += 1
        else:
            for start in range(start, position):
                spaced[written] = text[start]
                written += 1
        after_space = kind == WHITESPACE
        may_change |= kind < STABLE
    is_stable[0] = not may_change
    return written - (after_space and written > 0)


cdef uint64_t hash_bytes(uint8_t* data, int64_t size) noexcept nogil:
    """Pads the data with zeros to a whole block of 16 bytes."""
    cdef uint64_t state = size
    cdef int64_t block
    memset(data + size, 0, 16)
    for block in range(0, size, 16):
        state = mix(state ^ mix(load64(data + block) ^ SEED_G, load64(data + block + 8) ^ SEED_H), SEED_G)
    return state
