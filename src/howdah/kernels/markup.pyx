"""The passes over HTML that come before and after its parser. Regular expressions took longer than the parser itself."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int64_t, uint64_t

cdef enum:
    LONGEST_NAME = 10  # at six bits a letter, it fits a number
    PLACES = 1021


@cython.final
cdef class Letters:
    """A string that is written letter by letter, up to a known size."""

    cdef Py_UCS4* letters
    cdef int64_t size

    def __cinit__(self, int64_t most):
        self.letters = <Py_UCS4*>PyMem_Malloc((most + 1) * sizeof(Py_UCS4))
        if not self.letters:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.letters)

    cdef inline void add(self, Py_UCS4 letter) noexcept:
        self.letters[self.size] = letter
        self.size += 1

    cdef str string(self):
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.letters, self.size)


@cython.final
cdef class TagNames:
    cdef uint64_t[PLACES] codes

    def __init__(self, names):
        cdef uint64_t code
        if len(names) > PLACES // 2:
            raise ValueError("There are too many names.")
        for name in names:
            code = code_of(f"{name}>", 0)
            self.codes[self.place_of(code)] = code

    cdef inline uint64_t place_of(self, uint64_t code) noexcept:
        cdef uint64_t place = code % PLACES
        while self.codes[place] and self.codes[place] != code:
            place = (place + 1) % PLACES
        return place

    cdef inline bint has(self, uint64_t code) noexcept:
        return self.codes[self.place_of(code)] != 0


cdef uint64_t code_of(str markup, int64_t start) noexcept:
    """A number for the tag's name that starts there, in either case. It is 0 for what is no short name."""
    cdef uint64_t code = 0
    cdef Py_UCS4 letter
    cdef int64_t at
    for at in range(start, min(start + LONGEST_NAME + 1, len(markup))):
        letter = markup[at]
        if letter in " \t\n\r\f\v/>":
            return code
        if "a" <= letter <= "z" or "A" <= letter <= "Z":
            code = code << 6 | <uint64_t>letter % 32
        elif "0" <= letter <= "9":
            code = code << 6 | <uint64_t>letter
        else:
            break
    return 0


def with_blocks_on_lines(str markup not None, TagNames blocks not None, TagNames renamed not None, str prefix not None):
    """Line ends stand just inside the tags of `blocks`, and nowhere else. The tags of `renamed` get the prefix."""
    cdef Letters result = Letters(len(markup) + markup.count("<") * (1 + len(prefix)))
    cdef bint opens_block = False, is_end
    cdef Py_UCS4 letter
    cdef uint64_t code
    cdef int64_t at, name_start = -1
    for at in range(len(markup)):
        if at == name_start:
            for letter in prefix:
                result.add(letter)
        letter = markup[at]
        if letter == "<":
            is_end = at + 1 < len(markup) and markup[at + 1] == "/"
            code = code_of(markup, at + 1 + is_end)
            opens_block = blocks.has(code) and not is_end
            if blocks.has(code) and is_end:
                result.add("\n")
            if renamed.has(code):
                name_start = at + 1 + is_end
        result.add(" " if letter in "\r\n" else letter)
        if letter == ">" and opens_block:
            result.add("\n")
            opens_block = False
    return result.string()


def tidied(str text not None):
    """Without empty lines, and with single spaces between the words of each."""
    cdef Letters result = Letters(len(text))
    cdef Py_UCS4 letter, gap = 0
    for letter in text:
        if letter.isspace():
            gap = "\n" if letter == "\n" or gap == "\n" else " "
            continue
        if gap != 0 and result.size:
            result.add(gap)
        result.add(letter)
        gap = 0
    return result.string()
