"""Runs work on threads. The kernels, NumPy and Arrow release the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import chain, islice
from typing import Any, TypeVar

from howdah.errors import HowdahError
from howdah.limits import MAX_THREADS
from howdah.resources import available_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

# Once glibc has seen a block of this size freed, it keeps such blocks for reuse (see M_MMAP_THRESHOLD in mallopt(3)).
# Until then, it asks the system for fresh pages for every batch.
bytes(8 << 20)

_worker = threading.local()


def thread_count(wanted: int | None) -> int:
    if wanted is None:
        return available_cores()
    if not 1 <= wanted <= MAX_THREADS:
        raise HowdahError(f"--threads must be from 1 to {MAX_THREADS}, not {wanted}.")
    return wanted


def stop_if_unwanted() -> None:
    """Long work calls this now and then. It ends a thread whose result nobody waits for any more, as after Ctrl-C."""
    if getattr(_worker, "is_unwanted", bool)():
        raise CancelledError


class _Pool:
    """Threads that a generator keeps. It may be dropped half way, and is then closed wherever garbage is collected."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._has_ended = threading.Event()
        marking = _worker, "is_unwanted", self._has_ended.is_set
        self._executor = ThreadPoolExecutor(threads, initializer=setattr, initargs=marking)
        self.pending: deque[Future[Any]] = deque()

    def start(self, work: Callable[..., object], *arguments: object) -> None:
        try:
            self.pending.append(self._executor.submit(work, *arguments))
        except RuntimeError as error:
            raise HowdahError(
                f"Cannot run on {self._threads} threads: {error}. Give fewer with --threads; or if the command lacks "
                "that, fewer cores with taskset."
            ) from error

    def next_result(self) -> Any:
        while not self.pending[0].done():
            wait([self.pending[0]], 0.2)  # on Windows, Ctrl-C ends no wait
        return self.pending.popleft().result()

    def close(self) -> None:
        """Waits for the work, and not for the threads: joining one inside a thread that is starting would hang."""
        self._has_ended.set()
        self._executor.shutdown(wait=False, cancel_futures=True)
        if getattr(_worker, "is_unwanted", None) != self._has_ended.is_set:  # or a thread would wait for itself
            wait([future for future in self.pending if not future.cancelled()])


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, in order, and only a few items ahead of the consumer, so that memory stays bounded."""
    items = iter(items)
    first = list(islice(items, 2))
    if threads == 1 or len(first) < 2:
        for item in chain(first, items):
            stop_if_unwanted()
            yield work(item)
        return
    with closing(_Pool(threads)) as pool:
        for item in chain(first, items):
            pool.start(work, item)
            while pool.pending and (len(pool.pending) > 2 * threads or pool.pending[0].done()):
                yield pool.next_result()
        while pool.pending:
            yield pool.next_result()


def in_groups(items: Iterable[Item], size_of: Callable[[Item], int], size: int) -> Iterator[list[Item]]:
    """Lists of neighbouring items, each of about `size`. Every item counts for a little, even an empty one."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += size_of(item) + 64
        if total >= size:
            yield group
            group, total = [], 0
    if group:
        yield group


def interleaved(streams: Iterable[Iterator[Item]], threads: int) -> Iterator[Item]:
    """The items of all streams, of which `threads` run at once and take turns."""
    streams = iter(streams)
    end = object()
    running: deque[Iterator[Item]] = deque()
    with closing(_Pool(threads)) as pool:
        while True:
            for stream in islice(streams, threads - len(running)):
                running.append(stream)
                pool.start(next, stream, end)
            if not running:
                return
            stream = running.popleft()
            if (item := pool.next_result()) is not end:
                running.append(stream)
                pool.start(next, stream, end)
                yield item
