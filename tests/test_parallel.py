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
