"""Gets a model file's content so that no answer ever comes from a file that has since been written over."""

import mmap
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from typing import IO

import numpy as np

from howdah.errors import HowdahError
from howdah.machine import CAN_REPLACE_OPEN_FILES
from howdah.output import PathLike
from howdah.resources import available_memory
from howdah.storage.container import CHECKSUM_BYTES, SIGNATURE, Content

LARGEST_SHARE_TO_COPY = 1 / 4  # of the memory


def opened(path: PathLike, mapped: bool | None) -> tuple[Content, Callable[[], None] | None]:
    """A copy of the file; or a memory map of it, with a function that stops if the file has changed."""
    try:
        with open(path, "rb") as file:
            if file.read(8 + len(SIGNATURE))[8:] != SIGNATURE:
                return b"", None
            size = os.fstat(file.fileno()).st_size
            is_large = mapped is None and size > LARGEST_SHARE_TO_COPY * available_memory()
            if mapped or (is_large and CAN_REPLACE_OPEN_FILES):
                watch = _Watch(file, str(path))
                return watch.mapping, watch.check
            if is_large:
                return _mapped_copy(file), None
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


def _mapped(file: IO[bytes]) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _mapped_copy(file: IO[bytes]) -> mmap.mmap:
    """It leaves the file itself free to be replaced."""
    with tempfile.TemporaryFile() as copy:
        file.seek(0)
        shutil.copyfileobj(file, copy)
        copy.flush()
        return _mapped(copy)


class _Watch:
    """Follows the file that was opened, and not its name. A file that takes over the name does no harm."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.descriptor = os.dup(file.fileno())
        self.name = name
        weakref.finalize(self, os.close, self.descriptor)
        self.mapping = _mapped(file)
        self.first_stamp = self._stamp()

    def check(self) -> None:
        if self._stamp() != self.first_stamp:
            raise HowdahError(f"{self.name} was written over while it was mapped into memory. Load it again.")

    def _stamp(self) -> tuple[int, int, bytes]:
        status = os.fstat(self.descriptor)
        is_whole = status.st_size == len(self.mapping)  # reading past its end would kill the process
        return status.st_size, status.st_mtime_ns, self.mapping[-CHECKSUM_BYTES:] if is_whole else b""
