"""All that differs between operating systems. What differs between processors is in kernels/machine.h."""

import errno
import io
import mmap
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

if sys.platform != "win32":
    import fcntl

    CAN_REPLACE_OPEN_FILES = True
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    END_OF_INPUT = "Ctrl-D"

    def physical_memory() -> int:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

    def release_pages(mapping: mmap.mmap) -> None:
        """Hands those that have been read back to the system's cache."""
        mapping.madvise(mmap.MADV_DONTNEED)

    def sync_folder(folder: str) -> None:
        """Makes the new names in it outlast a power cut."""
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)

    @contextmanager
    def trying_lock(path: Path) -> Iterator[bool]:
        """Whether this process got the lock, which ends with it. The file is there only while it is needed."""
        with open(path, "ab") as file:
            is_ours = False
            with suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_ours = os.path.samestat(os.fstat(file.fileno()), path.stat())  # its last owner may have removed it
            try:
                yield is_ours
            finally:
                if is_ours:
                    path.unlink(missing_ok=True)

    def prepare_streams() -> None:
        """The locale has set them up."""

else:
    import ctypes
    import msvcrt

    CAN_REPLACE_OPEN_FILES = False
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
    END_OF_INPUT = "Ctrl-Z and Enter"

    def physical_memory() -> int:
        status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX: its own size, and then that of the memory
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])

    def release_pages(mapping: mmap.mmap) -> None:
        """Windows takes them back when it needs them."""

    def sync_folder(folder: str) -> None:
        """Python cannot open a folder on Windows."""

    @contextmanager
    def trying_lock(path: Path) -> Iterator[bool]:
        handle, is_ours = None, False
        try:
            with suppress(PermissionError):  # from either call, where another process has it
                handle = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TEMPORARY)  # the last to close it removes it
                msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
                is_ours = True
            if not is_ours and path.name not in os.listdir(path.parent):
                path.touch()  # the folder may be what refuses, and this then says so
            yield is_ours
        finally:
            if handle is not None:
                os.close(handle)

    class _Pipe(io.FileIO):
        def write(self, data: Any) -> int:
            try:
                return super().write(data)
            except OSError as error:
                if error.errno == errno.EINVAL:  # what Windows says once the reader has gone
                    raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
                raise

    def prepare_streams() -> None:
        """A console takes any letter. A pipe or a file would get an old code page, and two kinds of line end."""
        encoding = sys.stdout.encoding if "PYTHONIOENCODING" in os.environ else "utf-8"
        if not sys.stdout.isatty():
            pipe = io.BufferedWriter(_Pipe(sys.stdout.fileno(), "w", closefd=False))
            sys.stdout = io.TextIOWrapper(pipe, encoding, newline="\n")
        if isinstance(sys.stderr, io.TextIOWrapper):
            sys.stderr.reconfigure(encoding=encoding, errors="backslashreplace")


def with_slashes(path: str) -> str:
    """Windows takes both separators. With one, ids and names are the same on every system."""
    return path.replace(os.sep, "/")


def command_line(words: list[str]) -> str:
    """To be shown to the user, with the quotes of this system's shell."""
    import shlex
    import subprocess

    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def has_a_screen() -> bool:
    """Without one, Python would start a browser inside the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
