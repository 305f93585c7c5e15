"""Strips MediaWiki markup in one pass, and collects the category links.

An opening mark notes where the output stood, and its closing mark cuts the output back to there. So a mark that is
never closed costs nothing and hides nothing, and time is linear whatever the nesting.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memcpy, strlen

from howdah.kernels.machine cimport Buffer, reserve

cdef enum Kind:
    TEMPLATE, HIDDEN_TAG, LINK, HIDDEN_LINK, FILE_LINK

cdef enum:
    LONGEST_TITLE = 300  # MediaWiki allows 255 bytes after the namespace

cdef struct Opening:
    Kind kind
    int64_t output

cdef const char* HIDDEN_TAGS = b"ref|math|chem|gallery|imagemap|timeline|score|graph|mapframe|templatedata|includeonly|"
cdef const char* LITERAL_TAGS = b"nowiki|pre|source|syntaxhighlight|"
cdef const char* INLINE_TAGS = b"b|i|u|s|em|strong|span|small|big|sub|sup|font|abbr|code|tt|"

cdef bint[256] IS_MARK = [byte in b"<{}[]|!'_=\n" for byte in range(256)]


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return <uint8_t>((byte | 32) - 97) < 26


cdef bint is_among(const uint8_t* name, int64_t size, const char* names) noexcept nogil:
    """Whether a name is in a list such as "a|b|", whatever the case of its ASCII letters."""
    cdef int64_t i = 0
    cdef bint same = True
    while names[0]:
        if names[0] == c'|':
            if same and i == size:
                return True
            i, same = 0, True
        else:
            same = same and i < size and <uint8_t>names[0] == (name[i] | 32 if is_letter(name[i]) else name[i])
            i += 1
        names += 1
    return False


def strip(bytes wikitext, bytes category_names, bytes file_names):
    """The visible text, and the page's categories in order. The names are lists such as b"file|image|"."""
    cdef Stripper stripper = Stripper(wikitext, category_names, file_names)
    with nogil:
        stripper.run()
    categories = stripper.categories.data[:stripper.categories_size] if stripper.categories_size else b""
    return stripper.output.data[:stripper.written], categories.splitlines()


@cython.final
@cython.internal
cdef class Stripper:
    cdef const uint8_t* text  # ends with a NUL, as all bytes objects do, so looking one byte ahead is safe
    cdef const char* category_names
    cdef const char* file_names
    cdef Buffer output, categories, stack
    cdef int64_t size, at, written, categories_size, depth, tables, cell
    cdef int64_t[5] open_counts
    cdef bint in_heading, in_web_link, literals_close

    def __cinit__(self, bytes text, bytes category_names, bytes file_names):
        self.text = text
        self.size = len(text)
        self.category_names = category_names
        self.file_names = file_names
        self.literals_close = True
        reserve(&self.output, self.size + 1)

    def __dealloc__(self):
        free(self.output.data)
        free(self.categories.data)
        free(self.stack.data)

    cdef int run(self) except -1 nogil:
        cdef int64_t end
        self.line_start()
        while self.at < self.size:
            end = self.at
            while end < self.size and not IS_MARK[self.text[end]]:
                end += 1
            self.copy(end)
            if end < self.size and not self.mark(self.text[end], self.text[end + 1]):
                self.copy(end + 1)
        return 0

    cdef int mark(self, uint8_t byte, uint8_t following) except -1 nogil:
        """Acts on the mark at hand. Returns false where it is plain text."""
        cdef bint doubled = byte == following
        if byte == c'\n':
            self.copy(self.at + 1)
            self.line_start()
        elif byte == c'<':
            return self.tag()
        elif byte == c'{' and doubled:
            self.push(TEMPLATE)
            self.at += 2
        elif byte == c'}' and doubled:
            self.close(TEMPLATE)
            self.at += 3 if self.text[self.at + 2] == c'}' and self.text[self.at + 3] != c'}' else 2
        elif byte == c'[':
            return self.link() if doubled else self.web_link()
        elif byte == c']' and self.in_web_link and not (doubled and self.inside(LINK)):
            self.in_web_link = False
            self.at += 1
        elif byte == c']' and doubled:
            if self.inside(LINK) or self.inside(HIDDEN_LINK) or self.inside(FILE_LINK):
                self.close(self.top().kind)
            self.at += 2
        elif byte == c'|' and self.inside(FILE_LINK):  # only the last part, the caption, is shown
            self.written = self.top().output
            self.at += 1
        elif self.tables and not self.depth and (byte == c'|' or byte == c'!' and doubled):
            if not doubled and self.written > self.cell and memchr(self.output.data + self.cell, c'=', self.written - self.cell):
                self.written = self.cell  # those were the cell's attributes
            self.space(1 + doubled)
            self.cell = self.written
        elif byte == c"'" and doubled:
            if self.ahead(b"''''") and not self.ahead(b"'''''"):  # an apostrophe, and then bold
                self.copy(self.at + 1)
            self.skip_any(b"'")
        elif byte == c'=' and self.in_heading:
            self.skip_any(b"=")
        elif byte == c'_' and doubled:
            return self.switch()
        else:
            return False
        return True

    cdef void line_start(self) noexcept nogil:
        self.in_web_link, self.in_heading = False, self.text[self.at] == c'='
        self.skip_any(b"*#:; \t")
        self.cell = self.written
        if self.ahead(b"{|"):
            self.tables += 1
            self.skip_to(b"\n{<", 2)
        elif self.tables and self.ahead(b"|}") and not self.ahead(b"|}}"):
            self.tables -= 1
            self.at += 2
        elif self.tables and self.ahead(b"|-"):
            self.skip_to(b"\n{}<", 2)
        elif self.tables and (self.ahead(b"|+") or self.ahead(b"!")):
            self.skip_any(b"|+!")
        elif self.ahead(b"----"):
            self.skip_any(b"-")

    cdef int tag(self) except -1 nogil:
        cdef int64_t start = self.at, name, end
        if self.ahead(b"<!--"):
            self.at = min(self.find(b"-->", 3, start + 4) + 3, self.size)
            return True
        cdef bint closing = self.text[start + 1] == c'/'
        name = end = start + 1 + closing
        while is_letter(self.text[end]):
            end += 1
        cdef int64_t name_size = end - name
        while end < self.size and self.text[end] != c'>' and self.text[end] != c'<':
            end += 1
        if name_size == 0 or self.text[end] != c'>' or not (end == name + name_size or closing or self.is_tag_end(name + name_size, end)):
            return False
        self.at = end + 1
        cdef bint opening = not closing and self.text[end - 1] != c'/'
        if is_among(self.text + name, name_size, HIDDEN_TAGS):
            if opening:
                self.push(HIDDEN_TAG)
            elif closing:
                self.close(HIDDEN_TAG)
        elif opening and self.literals_close and is_among(self.text + name, name_size, LITERAL_TAGS):
            self.literal(name, name_size)
        elif not is_among(self.text + name, name_size, INLINE_TAGS):
            self.space(0)
        return True

    cdef bint is_tag_end(self, int64_t start, int64_t end) noexcept nogil:
        """Tells `<br />`, `<h2>` and `<p class=x>` from `a<b and c>d`."""
        return end - start <= 2 or memchr(self.text + start, c'=', end - start) != NULL

    cdef void literal(self, int64_t name, int64_t name_size) noexcept nogil:
        cdef char[20] closer
        memcpy(closer, b"</", 2)
        memcpy(&closer[2], self.text + name, name_size)
        cdef int64_t end = self.find(closer, name_size + 2, self.at)
        self.literals_close = end < self.size  # one search that fails is enough
        if self.literals_close:
            self.copy(end)

    cdef int link(self) except -1 nogil:
        self.at += 2
        self.skip_any(b" _")
        cdef bint escaped = self.text[self.at] == c':'  # a link to a category, not a membership
        self.skip_any(b": ")
        cdef int64_t start = self.at, colon, prefix, end
        self.skip_to(b"|[]{}<\n", 0)
        end, self.at = self.at, start
        cdef const uint8_t* found = <const uint8_t*>memchr(self.text + start, c':', end - start)
        colon = prefix = found - self.text if found else start
        while prefix > start and self.text[prefix - 1] == c' ':
            prefix -= 1
        if is_among(self.text + start, prefix - start, self.category_names):
            if not escaped and end - colon < LONGEST_TITLE and not self.open_counts[<int>HIDDEN_TAG]:
                self.keep_category(colon + 1, end)
            self.push(HIDDEN_LINK)
            self.at = end
        elif is_among(self.text + start, prefix - start, self.file_names):
            self.push(FILE_LINK)
            self.at = end
        elif 2 <= colon - start <= 3 and self.text[end] == c']' and 97 <= self.text[start] <= 122:
            self.push(HIDDEN_LINK)  # the same article in another language
        else:
            self.push(LINK)
            if self.text[end] == c'|' and self.text[end + 1] != c']':
                self.at = end + 1
        return True

    cdef int keep_category(self, int64_t start, int64_t end) except -1 nogil:
        cdef uint8_t* kept = reserve(&self.categories, self.categories_size + end - start + 1) + self.categories_size
        memcpy(kept, self.text + start, end - start)
        kept[end - start] = c'\n'
        self.categories_size += end - start + 1
        return 0

    cdef bint web_link(self) noexcept nogil:
        if not (self.ahead(b"[http") or self.ahead(b"[//") or self.ahead(b"[ftp:")):
            return False
        self.skip_to(b" ]{}<\n", 1)
        self.in_web_link = True
        return True

    cdef bint switch(self) noexcept nogil:
        """Such as __NOTOC__."""
        cdef int64_t end = self.at + 2
        while 65 <= self.text[end] <= 90:
            end += 1
        if end == self.at + 2 or self.text[end] != c'_' or self.text[end + 1] != c'_':
            return False
        self.at = end + 2
        return True

    cdef int push(self, Kind kind) except -1 nogil:
        (<Opening*>reserve(&self.stack, (self.depth + 1) * sizeof(Opening)))[self.depth] = Opening(kind, self.written)
        self.depth += 1
        self.open_counts[<int>kind] += 1
        return 0

    cdef void close(self, Kind kind) noexcept nogil:
        """Closes the innermost opening of a kind, and all that was left open inside it."""
        cdef Opening opening
        while self.open_counts[<int>kind]:
            opening = self.top()
            self.depth -= 1
            self.open_counts[<int>opening.kind] -= 1
            if opening.kind == kind:
                if kind != LINK and not (kind == FILE_LINK and self.has_caption(opening.output)):
                    self.written = opening.output
                elif kind == FILE_LINK:
                    self.space(0)
                return

    cdef bint has_caption(self, int64_t start) noexcept nogil:
        """Options such as `thumb` and `200px` are one short word."""
        return self.written - start > 24 or memchr(self.output.data + start, c' ', self.written - start) != NULL

    cdef inline Opening top(self) noexcept nogil:
        return (<Opening*>self.stack.data)[self.depth - 1]

    cdef inline bint inside(self, Kind kind) noexcept nogil:
        return self.depth and self.top().kind == kind

    cdef inline void copy(self, int64_t end) noexcept nogil:
        memcpy(self.output.data + self.written, self.text + self.at, end - self.at)
        self.written += end - self.at
        self.at = end

    cdef inline void space(self, int64_t in_place_of) noexcept nogil:
        self.output.data[self.written] = c' '
        self.written += 1
        self.at += in_place_of

    cdef inline bint ahead(self, const char* text) noexcept nogil:
        cdef int64_t size = strlen(text)
        return self.at + size <= self.size and memcmp(self.text + self.at, text, size) == 0

    cdef inline void skip_any(self, const char* marks) noexcept nogil:
        while memchr(marks, self.text[self.at], strlen(marks)):
            self.at += 1

    cdef inline void skip_to(self, const char* marks, int64_t at_least) noexcept nogil:
        self.at += at_least
        while self.at < self.size and not memchr(marks, self.text[self.at], strlen(marks)):
            self.at += 1

    cdef int64_t find(self, const char* text, int64_t size, int64_t start) noexcept nogil:
        while start + size <= self.size:
            if self.text[start] == <uint8_t>text[0] and memcmp(self.text + start, text, size) == 0:
                return start
            start += 1
        return self.size
