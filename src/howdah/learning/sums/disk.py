"""Arrays in temporary files, for tables that are larger than the memory that training may use.

The files have no names, so the system removes them however the process ends.
"""

import mmap
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO
from weakref import WeakSet

import numpy as np

from howdah import machine
from howdah.arrays import Array
from howdah.errors import HowdahError

_mappings: WeakSet[mmap.mmap] = WeakSet()


@contextmanager
def scratch_file() -> Iterator[IO[bytes]]:
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        raise HowdahError(
            f"Cannot write a temporary file in {tempfile.gettempdir()}: {error.strerror}. Set TMPDIR to a larger disk."
        ) from error


def mapped(file: IO[bytes]) -> mmap.mmap:
    """What was written to a file. It outlives the file object."""
    file.write(bytes(8))  # an empty file cannot be mapped
    file.flush()
    mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    _mappings.add(mapping)
    return mapping


def release_pages() -> None:
    """So that the pages that have been read do not pile up in this process."""
    for mapping in list(_mappings):
        machine.release_pages(mapping)


def joined(parts: Iterable[Sequence[Array]], on_disk: bool) -> list[Array]:
    """Lays the first arrays of all parts end to end, and the second, and so on."""
    if not on_disk:
        return list(map(np.concatenate, zip(*parts, strict=True)))
    with ExitStack() as stack:
        files: list[IO[bytes]] = []
        for arrays in parts:
            files = files or [stack.enter_context(scratch_file()) for _ in arrays]
            for file, array in zip(files, arrays, strict=True):
                file.write(np.ascontiguousarray(array).data)
            release_pages()
        sizes = [file.tell() // array.itemsize for file, array in zip(files, arrays, strict=True)]
        return [np.frombuffer(mapped(f), a.dtype, size) for f, a, size in zip(files, arrays, sizes, strict=True)]
