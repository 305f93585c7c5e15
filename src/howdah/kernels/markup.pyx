"""The passes over HTML that come before and after its parser. Regular expressions took longer than the parser itself."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy

cdef enum:
    LONGEST_NAME = 10  # at six bits a letter, it fits a number
    PLACES = 1021

cdef bytes LINE_ENDS_AS_SPACES = bytes.maketrans(b"\r\n", b"  ")


@cython.final
cdef class TagNames:
    cdef uint64_t[PLACES] codes

    def __init__(self, names):
        cdef uint64_t code
        if len(names) > PLACES // 2:
            raise ValueError("There are too many names.")
        for name in names:
            tag = f"{name}>".encode()
            code = code_of(tag)
            self.codes[self.place_of(code)] = code

    cdef inline uint64_t place_of(self, uint64_t code) noexcept:
        cdef uint64_t place = code % PLACES
        while self.codes[place] and self.codes[place] != code:
            place = (place + 1) % PLACES
        return place

    cdef inline bint has(self, uint64_t code) noexcept:
        return self.codes[self.place_of(code)] != 0


cdef uint64_t code_of(const uint8_t* name) noexcept:
    """A number for a tag's name, in either case. It is 0 for what is no short name. A zero byte must end the text."""
    cdef uint64_t code = 0
    cdef uint8_t letter
    for letter in name[:LONGEST_NAME + 1]:
        if letter in b" \t\n\r\f\v/>":
            return code
        if c"a" <= letter <= c"z" or c"A" <= letter <= c"Z":
            code = code << 6 | letter % 32
        elif c"0" <= letter <= c"9":
            code = code << 6 | letter
        else:
            break
    return 0


def with_blocks_on_lines(bytes markup not None, TagNames blocks not None, TagNames renamed not None, bytes prefix not None):
    """Line ends stand just inside the tags of `blocks`, and nowhere else. The tags of `renamed` get the prefix."""
    cdef bytes flat = markup.translate(LINE_ENDS_AS_SPACES)
    cdef bytearray result = bytearray(len(flat) + (len(flat) // 3 + 1) * (1 + len(prefix)))  # <p> is the shortest tag
    cdef const uint8_t* copied = flat  # what stands before it is in the result
    cdef const uint8_t* end = copied + len(flat)
    cdef const uint8_t* tag = find(copied, end, c"<")
    cdef const uint8_t* next_tag
    cdef const uint8_t* name
    cdef const uint8_t* close
    cdef uint8_t* written = result
    cdef uint64_t code
    cdef bint is_end
    while tag < end:
        next_tag = find(tag + 1, end, c"<")
        is_end = tag[1] == c"/"
        name = tag + 1 + is_end
        code = code_of(name)
        if is_end and blocks.has(code):
            written, copied = copy_and_add(written, copied, tag, b"\n"), tag
        if renamed.has(code):
            written, copied = copy_and_add(written, copied, name, prefix), name
        if not is_end and blocks.has(code):
            close = find(name, next_tag, c">")
            if close < next_tag:
                written, copied = copy_and_add(written, copied, close + 1, b"\n"), close + 1
        tag = next_tag
    written = copy_and_add(written, copied, end, b"")
    return (<char*>result)[:written - <uint8_t*>result]


cdef inline const uint8_t* find(const uint8_t* start, const uint8_t* end, uint8_t letter) noexcept:
    """Its first place, or `end`."""
    cdef const uint8_t* found = <const uint8_t*>memchr(start, letter, end - start)
    return found if found else end


cdef inline uint8_t* copy_and_add(uint8_t* target, const uint8_t* start, const uint8_t* end, bytes more) noexcept:
    """Returns where what it wrote ends."""
    memcpy(target, start, end - start)
    memcpy(target + (end - start), <char*>more, len(more))
    return target + (end - start) + len(more)


def tidied(str text not None):
    """Without empty lines, and with single spaces between the words of each."""
    cdef bytearray result = bytearray(len(text) * sizeof(Py_UCS4))
    cdef Py_UCS4* letters = <Py_UCS4*><char*>result
    cdef Py_UCS4 letter, gap = 0
    cdef int64_t size = 0
    for letter in text:
        if letter.isspace():
            gap = "\n" if letter == "\n" or gap == "\n" else " "
            continue
        if gap != 0 and size:
            letters[size] = gap
            size += 1
        letters[size] = letter
        size += 1
        gap = 0
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, letters, size)
