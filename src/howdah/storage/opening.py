"""Gets a model file's content so that no answer ever comes from a file that has since been written over."""

import mmap
import os
import weakref
from collections.abc import Callable
from typing import IO

import numpy as np

from howdah.errors import HowdahError
from howdah.machine import available_memory
from howdah.output import PathLike
from howdah.storage.container import CHECKSUM_BYTES, SIGNATURE, Content

LARGEST_SHARE_TO_COPY = 1 / 4  # of the memory


def opened(path: PathLike, mapped: bool | None) -> tuple[Content, Callable[[], None] | None]:
    """A copy of the file; or a memory map of it, with a function that stops if the file has changed."""
    try:
        with open(path, "rb") as file:
            if file.read(8 + len(SIGNATURE))[8:] != SIGNATURE:
                return b"", None
            size = os.fstat(file.fileno()).st_size
            if mapped or (mapped is None and size > LARGEST_SHARE_TO_COPY * available_memory()):
                watch = _Watch(file, str(path))
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), watch.check
            copy = np.empty(size, np.uint8).data  # NumPy asks for huge pages
            file.seek(0)
            return copy[: file.readinto(copy)].toreadonly(), None
    except FileNotFoundError:
        raise HowdahError(f"There is no model {path}. Check the path, or make one with `howdah train`.") from None
    except OSError as error:
        if os.path.isdir(os.path.join(path, "trainer-tfIdf")):
            command = f"howdah mahout import {path} --type bayes|cbayes --analyzer CLASS -o MODEL"
            raise HowdahError(f"{path} is a Mahout model. Import it first: {command}") from None
        if os.path.exists(os.path.join(path, "naiveBayesModel.bin")):
            raise HowdahError(
                f"{path} is a model of Mahout's trainnb. Train again: howdah train FOLDER -o MODEL"
            ) from None
        raise HowdahError(f"Cannot read the model {path}: {error.strerror or error}.") from error


class _Watch:
    """Follows the file that was opened, and not its name. A file that takes over the name does no harm."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.descriptor, self.name = os.dup(file.fileno()), name
        weakref.finalize(self, os.close, self.descriptor)
        self.first_stamp = self._stamp()

    def check(self) -> None:
        if self._stamp() != self.first_stamp:
            raise HowdahError(f"{self.name} was written over while it was mapped into memory. Load it again.")

    def _stamp(self) -> tuple[int, int, bytes]:
        status = os.fstat(self.descriptor)
        checksum = os.pread(self.descriptor, CHECKSUM_BYTES, max(status.st_size - CHECKSUM_BYTES, 0))
        return status.st_size, status.st_mtime_ns, checksum
