"""Rewrites text as its tokens with spaces between them: all that the two tokenizers do differently.

The Unicode tables ship with Howdah, so that a model cuts the same words on every Python. For each character:

    entry    bits 0-2 the class of its folded form, bit 3 ATTACHES, bit 4 EXPANDS, bits 8- folded form XOR itself
    detail   bits 0-7 its combining class, bits 8- where `expansions` holds its length and decomposed form
"""

from functools import cache
from pathlib import Path

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from howdah.kernels.machine cimport Buffer, fold_ascii, reserve

cdef enum:
    SEPARATOR = 0
    WORD = 1
    MARK = 2
    SOLO = 3  # a token by itself: an emoji, or a letter of a script without spaces
    FLAG = 4  # half of a country's flag
    CLASS_BITS = 7
    ATTACHES = 8  # may change the character before it
    EXPANDS = 16  # does not fold to exactly one character

    LONGEST_CLUSTER = 32  # Unicode's stream-safe text has at most 30 marks in a row
    LONGEST_EXPANSION = 18
    SPARE = 512  # room for the largest cluster, and for vector stores past the end


cdef class Tables:
    def __init__(self, version):
        with np.load(Path(__file__).with_name(f"unicode{version}.npz")) as file:
            self.blocks, self.entries, self.details = file["blocks"], file["entries"], file["details"]
            self.expansions, self.pairs, self.composites = file["expansions"], file["pairs"], file["composites"]


tables_of = cache(Tables)


cdef struct Output:
    uint8_t* end
    int last  # the class of the token that is open at `end`


cdef int64_t fold_whitespace(const uint8_t* text, int64_t size, Buffer* folded) except -1 nogil:
    cdef uint8_t* output = reserve(folded, size)
    cdef uint8_t byte
    cdef int64_t i
    for i in range(size):
        byte = text[i]
        output[i] = 32 if (byte == 9) | (byte == 10) | (byte == 12) | (byte == 13) else byte
    return size


cdef int64_t fold_unicode(
    Tables tables, const uint8_t* text, int64_t size, int64_t readable, Buffer* folded
) except -1 nogil:
    """Folds each character alone, and goes back one when the next turns out to attach to it.

    So many bytes are `readable`: the text's, and any that follow it.
    """
    cdef const uint16_t* block_of = &tables.blocks[0]
    cdef const uint32_t* entry_of = &tables.entries[0]
    # Outside clusters, a character at most doubles in size.
    cdef Output output = Output(reserve(folded, 2 * size + SPARE), SEPARATOR)
    cdef Output before = output
    cdef int64_t position = 0, previous = 0, start, written, last_step = min(size, readable - 15)
    cdef uint32_t code, entry
    while position < size:
        if text[position] < 128 and position + 16 <= readable:
            if output.last >= SOLO:
                output.end[0] = 32
                output.end += 1
            written = fold_ascii(text + position, output.end)
            # In a loop of its own, the next step need not wait for this one's result.
            while written == 16 and position + 16 < last_step:
                position += 16
                output.end += 16
                written = fold_ascii(text + position, output.end)
            written = min(written, size - position)
            position += written
            output.end += written
            output.last = (output.end - 1)[0] != 32
            previous = position - 1
            before = Output(output.end - 1, SEPARATOR)
            continue
        # Most of Chinese and Japanese is characters of three bytes that are tokens as they stand.
        while text[position] >> 4 == 14 and position + 4 <= size:
            code = decode_three(text + position)
            if entry_of[block_of[code >> 7] << 7 | code & 127] != SOLO:
                break
            previous, before = position, output
            output.end[0] = 32
            output.end += output.last != SEPARATOR
            memcpy(output.end, text + position, 4)
            position += 3
            output = Output(output.end + 3, SOLO)
        start = position
        code = decode(text, size, &position)
        entry = entry_of[block_of[code >> 7] << 7 | code & 127]
        if not entry & ATTACHES:
            previous, before = start, output
        if not entry & (ATTACHES | EXPANDS):
            output = write(output, code ^ entry >> 8, entry & CLASS_BITS)
            continue
        written = before.end - folded.data
        before.end = reserve(folded, written + 2 * (size - previous) + SPARE) + written
        output = fold_cluster(tables, text, size, &previous, before)
        position, before = previous, output
    return output.end - folded.data


cdef inline Output write(Output output, uint32_t code, int kind) noexcept nogil:
    cdef uint8_t* end = output.end
    end[0] = 32
    if kind == WORD:
        end += output.last >= SOLO
    elif kind == SEPARATOR:
        return Output(end + 1, SEPARATOR)
    elif kind == MARK:
        if output.last == SEPARATOR:
            return output
        kind = output.last
    elif kind == FLAG and output.last == FLAG:
        kind = SOLO
    else:
        end += output.last != SEPARATOR
    if code < 0x80:
        end[0] = code
        return Output(end + 1, kind)
    if code < 0x800:
        end[0], end[1] = 0xC0 | code >> 6, 0x80 | code & 63
        return Output(end + 2, kind)
    if code < 0x10000:
        end[0], end[1], end[2] = 0xE0 | code >> 12, 0x80 | code >> 6 & 63, 0x80 | code & 63
        return Output(end + 3, kind)
    end[0], end[1] = 0xF0 | code >> 18, 0x80 | code >> 12 & 63
    end[2], end[3] = 0x80 | code >> 6 & 63, 0x80 | code & 63
    return Output(end + 4, kind)


cdef inline uint32_t row_of(Tables tables, uint32_t code) noexcept nogil:
    return tables.blocks[code >> 7] << 7 | code & 127


cdef inline uint8_t combining_class(Tables tables, uint32_t code) noexcept nogil:
    return tables.details[row_of(tables, code)] & 255


cdef Output fold_cluster(
    Tables tables, const uint8_t* text, int64_t size, int64_t* position, Output output
) noexcept nogil:
    """Normalises a character with those that attach to it: decompose, order the marks, compose."""
    cdef uint32_t[LONGEST_CLUSTER + LONGEST_EXPANSION] cluster
    cdef int length = 0, i
    cdef int64_t first = position[0], following
    cdef uint32_t code, expansion
    while position[0] < size and length < LONGEST_CLUSTER:
        following = position[0]
        code = decode(text, size, &following)
        if position[0] > first and not tables.entries[row_of(tables, code)] & ATTACHES:
            break
        position[0] = following
        expansion = tables.details[row_of(tables, code)] >> 8
        if expansion == 0:
            length = insert_in_order(tables, cluster, length, code)
        else:
            for i in range(<int>tables.expansions[expansion]):
                length = insert_in_order(tables, cluster, length, tables.expansions[expansion + 1 + i])
    for i in range(compose(tables, cluster, length)):
        output = write(output, cluster[i], tables.entries[row_of(tables, cluster[i])] & CLASS_BITS)
    return output


cdef inline int insert_in_order(Tables tables, uint32_t* cluster, int length, uint32_t code) noexcept nogil:
    cdef int place = length
    cdef uint8_t rank = combining_class(tables, code)
    while rank and place and combining_class(tables, cluster[place - 1]) > rank:
        cluster[place] = cluster[place - 1]
        place -= 1
    cluster[place] = code
    return length + 1


cdef inline int compose(Tables tables, uint32_t* cluster, int length) noexcept nogil:
    cdef int kept = 0, starter = -1, i
    cdef uint8_t rank, last_rank = 0
    cdef uint32_t composite
    for i in range(length):
        rank = combining_class(tables, cluster[i])
        if starter >= 0 and (kept == starter + 1 or last_rank < rank):
            composite = composite_of(tables, cluster[starter], cluster[i])
            if composite:
                cluster[starter] = composite
                continue
        if rank == 0:
            starter = kept
        cluster[kept], last_rank = cluster[i], rank
        kept += 1
    return kept


cdef inline uint32_t composite_of(Tables tables, uint32_t first, uint32_t second) noexcept nogil:
    """The one character that two compose to, or 0. Hangul composes by arithmetic."""
    if 0x1100 <= first < 0x1113 and 0x1161 <= second < 0x1176:
        return 0xAC00 + ((first - 0x1100) * 21 + second - 0x1161) * 28
    if 0xAC00 <= first < 0xD7A4 and (first - 0xAC00) % 28 == 0 and 0x11A8 <= second < 0x11C3:
        return first + second - 0x11A7
    cdef uint64_t pair = <uint64_t>first << 21 | second
    cdef int64_t low = 0, span = tables.pairs.shape[0], half
    while span > 1:
        half = span // 2
        low += half if tables.pairs[low + half] <= pair else 0
        span -= half
    return tables.composites[low] if tables.pairs[low] == pair else 0
