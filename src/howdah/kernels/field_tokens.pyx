"""Turns the cells of a document's fields into tokens, which are then counted like the words of a text.

A token is the field's number in two digits, a letter for the *view* of the cell, and a value:

    c   the whole cell, or an item of a list       03cgold
    w   a word                                     03wrefund
    p   two words in a row                         03pmy_refund
    n   a number's sign and size, coarsely         03n-   03n-2   03n-2b   for -333.3, which is from 200 to 500
    f   its first digit, and its first two         03f-2:3   03f-2:33
    d   a date's weekday, month, day and hour      03dw5   03dm01   03dd02   03dh15
    s   what kind of cell it is                    03s for any;  03sn a number;  03sd a date;  03sz zeros in front;
                                                   03si5 five digits and nothing else

Numbers and dates come in their plain form: see documents/cells/.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.stdlib cimport free

from howdah.kernels.bag cimport Bag
from howdah.kernels.machine cimport Buffer, reserve
from howdah.kernels.texts cimport MARK_BYTES, Texts, size_before_mark

cdef enum:
    WHOLE_BIT = 1
    ITEMS_BIT = 2
    WORDS_BIT = 4
    NUMBER_BIT = 8
    DATE_BIT = 16

cdef enum:
    LONGEST_VALUE = 200  # bytes. A longer cell is no category.
    LONGEST_NUMBER = 120

WHOLE, ITEMS, WORDS, NUMBER, DATE = WHOLE_BIT, ITEMS_BIT, WORDS_BIT, NUMBER_BIT, DATE_BIT

cdef int[12] MONTH_SHIFTS = [0, 3, 2, 5, 0, 3, 5, 1, 4, 6, 2, 4]  # of the weekday, in Sakamoto's method


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return b"0" <= byte <= b"9"


cdef inline int two_digits(const uint8_t* text) noexcept nogil:
    return 10 * (text[0] - 48) + text[1] - 48 if is_digit(text[0]) and is_digit(text[1]) else -1


@cython.final
@cython.internal
cdef class Writer:
    cdef Buffer output
    cdef int64_t size
    cdef int field
    cdef Bag words

    def __dealloc__(self):
        free(self.output.data)

    cdef int put(self, uint8_t view, const uint8_t* value, int64_t size) except -1 nogil:
        cdef uint8_t* token = reserve(&self.output, self.size + size + 4) + self.size
        cdef int64_t i
        token[0], token[1], token[2] = 48 + self.field // 10, 48 + self.field % 10, view
        for i in range(size):
            token[3 + i] = c"_" if value[i] <= b" " else value[i] + 32 if b"A" <= value[i] <= b"Z" else value[i]
        token[3 + size] = b" "
        self.size += size + 4
        return 0

    cdef int put_formatted(self, uint8_t view, const char* form, int first=0, int second=0, int third=0) except -1 nogil:
        """In `form`, @ is a character, # a number under 1,000, and = two digits. snprintf took most of the time."""
        cdef uint8_t[16] value
        cdef int[3] given = [first, second, third]
        cdef int size = 0, used = 0, at = 0, number, place
        while form[at]:
            if form[at] == b"@":
                value[size] = given[used]
                size, used = size + 1, used + 1
            elif form[at] == b"#" or form[at] == b"=":
                value[size], number = b"-", given[used] if given[used] >= 0 else -given[used]
                size += given[used] < 0
                used += 1
                place = 100 if number >= 100 else 10 if number >= 10 or form[at] == b"=" else 1
                while place:
                    value[size] = 48 + number // place % 10
                    size += 1
                    place = place // 10
            else:
                value[size] = form[at]
                size += 1
            at += 1
        return self.put(view, value, size)

    cdef int cell(self, const uint8_t* cell, int64_t size, int64_t readable, int wanted) except -1 nogil:
        self.put(b"s", cell, 0)
        if wanted & WHOLE_BIT and size <= LONGEST_VALUE:
            self.whole(cell, size)
        if wanted & ITEMS_BIT:
            self.items(cell, size)
        if wanted & NUMBER_BIT and self.number(cell, size):
            return 0
        if wanted & DATE_BIT and self.date(cell, size):
            return 0
        if wanted & WORDS_BIT:
            self.phrases(cell, size, readable)
        return 0

    cdef int whole(self, const uint8_t* cell, int64_t size) except -1 nogil:
        """A spreadsheet drops the zeros in front of a postcode, so they do not count."""
        cdef int64_t zeros = 0
        while zeros + 1 < size and cell[zeros] == b"0" and is_digit(cell[zeros + 1]):
            zeros += 1
        return self.put(b"c", cell + zeros, size - zeros)

    cdef int items(self, const uint8_t* cell, int64_t size) except -1 nogil:
        cdef int64_t start = 0, end, last
        for end in range(size + 1):
            if end == size or cell[end] in b",;|":
                start += start < end and cell[start] == b" "
                last = end - (start < end and cell[end - 1] == b" ")
                if 0 < last - start <= LONGEST_VALUE:
                    self.put(b"c", cell + start, last - start)
                start = end + 1
        return 0

    cdef int phrases(self, const uint8_t* cell, int64_t size, int64_t readable) except -1 nogil:
        self.words.cut_bytes(cell, size, readable)
        cdef const uint8_t* text = self.words.folded.data
        cdef const uint32_t* edges = self.words.edges
        cdef int64_t i
        for i in range(self.words.tokens):
            self.put(b"w", text + edges[2 * i], edges[2 * i + 1] - edges[2 * i])
            if i:
                self.put_pair(text, edges + 2 * i - 2)
        return 0

    cdef int put_pair(self, const uint8_t* text, const uint32_t* edges) except -1 nogil:
        self.put(b"p", text + edges[0], edges[1] - edges[0])
        cdef int64_t i, size = edges[3] - edges[2]
        cdef uint8_t* second = reserve(&self.output, self.size + size + 1) + self.size
        self.output.data[self.size - 1] = b"_"
        for i in range(size):
            second[i] = text[edges[2] + i]
        second[size] = b" "
        self.size += size + 1
        return 0

    cdef int number(self, const uint8_t* cell, int64_t size) except -1 nogil:
        """Returns whether it is one."""
        cdef int is_negative = cell[0] == b"-", sign = b"-" if is_negative else b"+"
        cdef int64_t point = size, first = -1, i
        if size > LONGEST_NUMBER or size == is_negative or not is_digit(cell[is_negative]):
            return False
        for i in range(is_negative, size):
            if cell[i] == b"." and point == size:
                point = i
            elif not is_digit(cell[i]):
                return False
            elif first < 0 and cell[i] != b"0":
                first = i
        self.put_formatted(b"s", "n")
        if point == size and not is_negative:
            self.put_formatted(b"s", "z" if size > 1 and cell[0] == b"0" else "i#", size)
        if first < 0:
            self.put_formatted(b"n", "0")
            self.put_formatted(b"f", "0")
            return True
        cdef int power = point - first - (first < point), leading = cell[first] - 48
        cdef int64_t second = first + 1 + (first + 1 == point)
        self.put_formatted(b"n", "@", sign)
        self.put_formatted(b"n", "@#", sign, power)
        self.put_formatted(b"n", "@#@", sign, power, c"a" + (leading >= 2) + (leading >= 5))
        self.put_formatted(b"f", "@#:#", sign, power, leading)
        self.put_formatted(b"f", "@#:#", sign, power, 10 * leading + (cell[second] - 48 if second < size else 0))
        return True

    cdef int date(self, const uint8_t* cell, int64_t size) except -1 nogil:
        """Returns whether it is one."""
        if size != 10 and size != 16 or cell[4] != b"-" or cell[7] != b"-":
            return False
        cdef int century = two_digits(cell), year = two_digits(cell + 2)
        cdef int month = two_digits(cell + 5), day = two_digits(cell + 8)
        if century < 1 or year < 0 or not (1 <= month <= 12 and 1 <= day <= 31):
            return False
        year += 100 * century - (month < 3)
        self.put_formatted(b"s", "d")
        self.put_formatted(b"d", "w#", (year + year // 4 - year // 100 + year // 400 + MONTH_SHIFTS[month - 1] + day) % 7)
        self.put_formatted(b"d", "m=", month)
        self.put_formatted(b"d", "d=", day)
        if size == 16:
            self.put_formatted(b"d", "h=", two_digits(cell + 11))
        return True


def field_tokens(Texts documents, Bag words, const uint8_t[::1] wanted):
    """Each document's tokens, with spaces between them. `wanted` has the bits of the views for each field."""
    offsets = np.zeros(documents.size + 1, np.int64)
    cdef int64_t[::1] ends = offsets
    cdef Writer writer = Writer()
    cdef const uint8_t* data = &documents.data[0]
    cdef int64_t document, at, end, size
    cdef int field
    writer.words = words
    with nogil:
        for document in range(documents.size):
            at = documents.offsets[document]
            end = documents.offsets[document + 1]
            at += size_before_mark(data + at, end - at)
            for field in range(wanted.shape[0]):
                at += MARK_BYTES
                if at >= end:
                    break
                size = size_before_mark(data + at, end - at)
                if size:
                    writer.field = field
                    writer.cell(data + at, size, documents.data.shape[0] - at, wanted[field])
                at += size
            ends[document + 1] = writer.size
    return Texts((<char*>writer.output.data)[:writer.size] if writer.size else b"", offsets)


def text_sizes(Texts documents):
    """(2, documents): the bytes in each one's text, and those in its fields."""
    result = np.empty((2, documents.size), np.int64)
    cdef int64_t[:, ::1] sizes = result
    cdef int64_t document, size
    with nogil:
        for document in range(documents.size):
            size = documents.offsets[document + 1] - documents.offsets[document]
            sizes[0, document] = size_before_mark(&documents.data[0] + documents.offsets[document], size)
            sizes[1, document] = size - sizes[0, document]
    return result


def add_rows(
    double[:, ::1] scores, const int64_t[::1] texts, const int64_t[::1] rows, const double[::1] values,
    const int64_t[::1] starts, const uint32_t[::1] labels, const float[::1] terms,
):
    """Adds a multiple of a row of a sparse table to each text's scores. The caller has checked the table."""
    cdef int64_t i, cell
    with nogil:
        for i in range(rows.shape[0]):
            for cell in range(starts[rows[i]], starts[rows[i] + 1]):
                scores[texts[i], labels[cell]] += values[i] * terms[cell]
