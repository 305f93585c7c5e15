import threading
import time

import pytest

from howdah.parallel import map_in_threads, stop_if_unwanted


def test_long_work_ends_once_its_result_is_not_wanted():
    has_started, ran_to_its_end = threading.Event(), []

    def work(is_long):
        if not is_long:
            has_started.wait()
            raise KeyboardInterrupt
        has_started.set()
        for _ in range(3_000):
            stop_if_unwanted()
            time.sleep(0.01)
        ran_to_its_end.append(True)

    with pytest.raises(KeyboardInterrupt):
        list(map_in_threads(work, [False, True], 2))
    assert not ran_to_its_end


def test_work_that_was_dropped_can_be_closed_on_any_thread(monkeypatch):
    """The collector of garbage does that, even in one of its own threads, or in one that holds the lock for joining."""
    monkeypatch.setattr(threading.Thread, "join", lambda *_: pytest.fail("a thread was joined"))
    both_started, is_dropped, is_closed = threading.Barrier(2), threading.Event(), threading.Event()

    def work(item):
        both_started.wait(10)
        if item == 1:
            is_dropped.wait(10)
            results.close()
            is_closed.set()

    results = map_in_threads(work, range(2), 2)
    next(results)
    is_dropped.set()
    assert is_closed.wait(10)
    assert list(map_in_threads(abs, range(5), 2)) == list(range(5))
