"""Documents as the kernels read them."""

import numpy as np

from libc.stdint cimport int64_t

from howdah.errors import HowdahError
from howdah.limits import MAX_DOCUMENT_BYTES


cdef class Texts:
    """UTF-8 documents that lie end to end, as in an Arrow array. The bytes are not copied."""

    def __init__(self, data, offsets):
        self.data = data
        self.offsets = offsets
        self.size = self.offsets.shape[0] - 1
        cdef int64_t i, shortest = 0, longest = 0
        for i in range(self.size):
            shortest = min(shortest, self.offsets[i + 1] - self.offsets[i])
            longest = max(longest, self.offsets[i + 1] - self.offsets[i])
        if self.size < 0 or shortest < 0 or self.offsets[0] < 0 or self.offsets[self.size] > self.data.shape[0]:
            raise ValueError("The offsets do not fit the data.")
        self.nbytes = self.offsets[self.size] - self.offsets[0]
        if longest > MAX_DOCUMENT_BYTES:
            raise HowdahError(
                f"A document has {longest:,} bytes, and the limit is {MAX_DOCUMENT_BYTES:,}. Cut it into parts."
            )

    def string(self, int64_t place):
        if not 0 <= place < self.size:
            raise IndexError(place)
        return (<const char*>&self.data[0])[self.offsets[place]:self.offsets[place + 1]].decode("utf-8", "replace")

    def contents(self):
        """Each one's bytes."""
        return [(<const char*>&self.data[0])[self.offsets[i]:self.offsets[i + 1]] for i in range(self.size)]

    def strings(self):
        return [self.string(place) for place in range(self.size)]

    @staticmethod
    def from_arrow(array):
        """Takes a string or large string array without nulls."""
        if len(array) == 0:
            return Texts.from_strings([])
        _, offsets, data = array.buffers()
        width = np.int64 if str(array.type) == "large_string" else np.int32
        offsets = np.frombuffer(offsets, width, array.offset + len(array) + 1)[array.offset:]
        return Texts(np.frombuffer(data or b"", np.uint8), offsets.astype(np.int64, copy=False))

    @staticmethod
    def from_strings(strings):
        cdef list encoded = [string.encode("utf-8", "replace") for string in strings]
        cdef bytearray starts = bytearray(8 * (len(encoded) + 1))
        cdef int64_t* offsets = <int64_t*><char*>starts
        cdef int64_t i
        for i in range(len(encoded)):
            offsets[i + 1] = offsets[i] + len(<bytes>encoded[i])
        return Texts(b"".join(encoded), memoryview(starts).cast("q"))
