import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from swecore.data.grid import Image
from swecore.support.cache import Cache
from swecore.support.errors import Cancelled
from swecore.support.progress import SILENT, Progress


def put(cache, key, size=100):
    return cache.get(key, lambda: np.zeros(size, np.uint8), SILENT)


def test_the_least_recently_used_result_goes_first():
    cache = Cache(250)
    first = put(cache, "a")
    put(cache, "b")
    assert put(cache, "a") is first
    put(cache, "c")
    assert [key in cache for key in "abc"] == [True, False, True]


def test_a_result_over_the_limit_stays_alone():
    cache = Cache(250)
    put(cache, "small")
    put(cache, "large", 1000)
    assert ("small" in cache, cache.size_bytes) == (False, 1000)


def test_arrays_are_counted_wherever_they_lie():
    cache = Cache(10**6)
    cache.get("a", lambda: ({"x": np.zeros(10)}, [Image(None, np.zeros(5))]), SILENT)
    assert cache.size_bytes == 120


def test_a_failure_is_not_kept():
    cache = Cache(250)
    with pytest.raises(ZeroDivisionError):
        cache.get("a", lambda: 1 / 0, SILENT)
    assert cache.get("a", lambda: 1, SILENT) == 1


def test_a_second_thread_waits_for_the_first_and_can_be_cancelled_meanwhile():
    cache, started, is_waiting = Cache(250), threading.Event(), threading.Event()

    def slow():
        started.set()
        assert is_waiting.wait(10)
        return "first"

    with ThreadPoolExecutor(1) as pool:
        pool.submit(cache.get, "a", slow, SILENT)
        assert started.wait(10)
        with pytest.raises(Cancelled):
            cache.get("a", lambda: "second", Progress(is_cancelled=lambda: True))
        assert cache.get("a", lambda: "second", Progress(is_cancelled=is_waiting.set)) == "first"
