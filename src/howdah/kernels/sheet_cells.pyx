"""Finds the cells in the XML of a worksheet, so that some can be replaced and all else passed on as it is.

It checks no grammar: the reader has been through the same XML.
"""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, strlen

from howdah.kernels.machine cimport Buffer, reserve

cdef enum:
    BEYOND = 1 << 20  # a column that no sheet has
    LARGEST = 1 << 30  # numbers stop growing here

cdef enum Content:
    NOTHING, VALUE, FORMULA_OR_ERROR

END_OF_ROW = BEYOND
EMPTY, COMPUTED = NOTHING, FORMULA_OR_ERROR
CELL = np.dtype([(name, np.int64) for name in ("row", "column", "start", "end", "style", "style_start", "style_end", "content")])


cdef struct Cell:
    int64_t row
    int64_t column
    int64_t start
    int64_t end
    int64_t style  # -1 for none
    int64_t style_start  # where its number stands
    int64_t style_end
    int64_t content


cdef struct Span:
    int64_t start
    int64_t end


cdef struct Tag:
    int64_t start
    int64_t end
    Span name  # without its prefix
    bint opens
    bint closes
    Span reference  # the values of some attributes
    Span style
    Span kind
    Span custom_format


cdef inline bint is_word(const uint8_t* xml, Span span, const char* word) noexcept nogil:
    return span.end - span.start == <int64_t>strlen(word) and memcmp(xml + span.start, word, strlen(word)) == 0


cdef inline int64_t after(const uint8_t* xml, int64_t at, int64_t size, const char* word) noexcept nogil:
    """The end of the next `word`, or -1."""
    cdef int64_t length = strlen(word)
    while at + length <= size:
        if memcmp(xml + at, word, length) == 0:
            return at + length
        at += 1
    return -1


cdef inline bint read_tag(const uint8_t* xml, int64_t at, int64_t size, Tag* tag) noexcept nogil:
    """The next tag, if it is whole. A comment or the like neither opens nor closes anything."""
    cdef const uint8_t* found = <const uint8_t*>memchr(xml + at, b"<", size - at)
    cdef Span nothing = Span(0, 0), key = nothing, value
    if found == NULL or found - xml + 2 >= size:
        return False
    at = found - xml
    tag[0] = Tag(at, -1, nothing, False, False, nothing, nothing, nothing, nothing)
    if found[1] == b"?":
        tag.end = after(xml, at, size, "?>")
    elif found[1] == b"!":
        tag.end = after(xml, at, size, "-->") if found[2] == b"-" else after(xml, at, size, "]]>")
    if found[1] == b"?" or found[1] == b"!":
        return tag.end >= 0

    tag.opens = found[1] != b"/"
    at += 1 if tag.opens else 2
    tag.name.start = at
    while at < size and xml[at] > b" " and xml[at] != b">" and xml[at] != b"/":
        if xml[at] == b":":
            tag.name.start = at + 1
        at += 1
    tag.name.end = at
    while at < size and xml[at] != b">":
        if xml[at] == b'"' or xml[at] == b"'":
            found = <const uint8_t*>memchr(xml + at + 1, xml[at], size - at - 1)
            if found == NULL:
                return False
            value = Span(at + 1, found - xml)
            note_attribute(xml, key, value, tag)
            at = value.end
        elif xml[at] > b" " and xml[at] != b"=":
            key = Span(key.start if key.end == at else at, at + 1)
        at += 1
    tag.end = at + 1
    tag.closes = not tag.opens or xml[at - 1] == b"/"
    return at < size


cdef inline void note_attribute(const uint8_t* xml, Span key, Span value, Tag* tag) noexcept nogil:
    if is_word(xml, key, "r"):
        tag.reference = value
    elif is_word(xml, key, "s"):
        tag.style = value
    elif is_word(xml, key, "t"):
        tag.kind = value
    elif is_word(xml, key, "customFormat"):
        tag.custom_format = value


cdef inline int64_t number_in(const uint8_t* xml, Span span, int64_t otherwise) noexcept nogil:
    cdef int64_t at, number = 0
    for at in range(span.start, span.end):
        if b"0" <= xml[at] <= b"9":
            number = min(10 * number + xml[at] - 48, LARGEST)
    return number if span.end > span.start else otherwise


cdef inline int64_t column_in(const uint8_t* xml, Span reference, int64_t otherwise) noexcept nogil:
    cdef int64_t at, number = 0
    for at in range(reference.start, reference.end):
        if xml[at] >= b"A":
            number = min(26 * number + xml[at] % 32, BEYOND)  # the same for a letter in either case
    return number - 1 if number else otherwise


def cells_in(const uint8_t[::1] content, int64_t last_row):
    """Takes the inside of `sheetData` from between two rows on, and the number of the row before.

    Returns a `CELL` for each cell of each whole row, the number of bytes in those rows, and whether `sheetData` ends
    there. Each row ends in an entry of no length in the column `END_OF_ROW`, which has the row's own style.
    """
    cdef int64_t size = content.shape[0], count = 0, whole_count = 0, whole_size = 0, depth = 0
    cdef const uint8_t* xml = &content[0] if size else NULL
    cdef Buffer found = Buffer(NULL, 0)
    cdef Cell cell = Cell(0, 0, 0, 0, 0, 0, 0, 0), row = cell
    cdef Tag tag
    cdef bint is_row = False, is_cell = False, has_style
    tag.end = 0
    row.row = last_row
    try:
        with nogil:
            while depth >= 0 and tag.end < size and read_tag(xml, tag.end, size, &tag):
                if tag.opens and depth == 0:
                    is_row = is_word(xml, tag.name, "row")
                    has_style = is_word(xml, tag.custom_format, "1") or is_word(xml, tag.custom_format, "true")
                    row.row = number_in(xml, tag.reference, row.row + is_row)
                    row.style = number_in(xml, tag.style, 0) if has_style else -1
                    cell.column, cell.end = -1, tag.end
                elif tag.opens and depth == 1:
                    is_cell = is_row and is_word(xml, tag.name, "c")
                    if is_cell:
                        cell.row, cell.column = row.row, column_in(xml, tag.reference, cell.column + 1)
                        cell.start = tag.start
                        cell.style = number_in(xml, tag.style, 0)
                        cell.style_start, cell.style_end = tag.style.start, tag.style.end
                        cell.content = FORMULA_OR_ERROR if is_word(xml, tag.kind, "e") else NOTHING
                elif tag.opens and depth == 2 and is_cell:
                    cell.content = max(cell.content, FORMULA_OR_ERROR if is_word(xml, tag.name, "f") else VALUE)
                depth += <int>tag.opens - <int>tag.closes
                if tag.closes and depth == 1 and is_cell:
                    cell.end = tag.end
                    (<Cell*>reserve(&found, (count + 1) * sizeof(Cell)))[count] = cell
                    count += 1
                elif tag.closes and depth == 0:
                    row.column, row.start, row.end = BEYOND, cell.end, cell.end
                    (<Cell*>reserve(&found, (count + 1) * sizeof(Cell)))[count] = row
                    count += is_row
                    whole_count, whole_size = count, tag.end
        cells = np.frombuffer((<char*>found.data)[:whole_count * sizeof(Cell)] if whole_count else b"", CELL)
        return cells, whole_size, depth < 0
    finally:
        free(found.data)
