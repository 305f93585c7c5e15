"""Runs work on threads. The kernels, NumPy and Arrow release the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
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


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, in order, and only a few items ahead of the consumer, so that memory stays bounded."""
    items = iter(items)
    first = list(islice(items, 2))
    if threads == 1 or len(first) < 2:
        for item in chain(first, items):
            stop_if_unwanted()
            yield work(item)
        return
    has_ended = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "is_unwanted", has_ended.is_set))
    try:
        pending: deque[Future[Result]] = deque()
        for item in chain(first, items):
            try:
                pending.append(pool.submit(work, item))
            except RuntimeError as error:
                raise HowdahError(
                    f"Cannot run on {threads} threads: {error}. Give fewer with --threads; or if the command lacks "
                    "that, fewer cores with taskset."
                ) from error
            while pending and (len(pending) > 2 * threads or pending[0].done()):
                yield _result_of(pending.popleft())
        while pending:
            yield _result_of(pending.popleft())
    finally:
        has_ended.set()
        pool.shutdown(cancel_futures=True)


def _result_of(future: Future[Result]) -> Result:
    while not future.done():
        wait([future], 0.2)  # on Windows, Ctrl-C ends no wait
    return future.result()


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
    with ThreadPoolExecutor(threads) as pool:
        running: deque[tuple[Iterator[Item], Future[Any]]] = deque()
        while True:
            running += ((new, pool.submit(next, new, end)) for new in islice(streams, threads - len(running)))
            if not running:
                return
            stream, future = running.popleft()
            if (item := _result_of(future)) is not end:
                running.append((stream, pool.submit(next, stream, end)))
                yield item
