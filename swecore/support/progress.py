"""Progress, cancellation and the thread pool that long computations share, without Qt."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TypeVar

from swecore.support.errors import Cancelled

Item = TypeVar("Item")
Output = TypeVar("Output")


def _usable_cores() -> int:
    """Those that this process may run on, up to NUMBA_NUM_THREADS: a batch's share for it."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    share = os.environ.get("NUMBA_NUM_THREADS", "")
    return min(cores, max(int(share), 1)) if share.isdecimal() else cores


CORES = _usable_cores()
_threads = ContextVar("threads", default=CORES)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Size the pools that this thread starts, where other work has the rest of the cores."""
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def thread_pool() -> ThreadPoolExecutor:
    """Its threads start only as they are needed, and hand the limit on."""
    count = _threads.get()
    return ThreadPoolExecutor(count, "swecore", initializer=_threads.set, initargs=(count,))


@dataclass(frozen=True)
class Progress:
    """Handed to every long function, which calls `report` or `map` at least every 0.1 s.

    `on_report` receives the fraction done and what is being done. Once `is_cancelled` returns
    true, the next report raises `Cancelled`. Both may be called from any thread.
    """

    on_report: Callable[[float, str], None] = lambda fraction, label: None
    is_cancelled: Callable[[], bool] = lambda: False
    label: str = ""
    start: float = 0.0
    end: float = 1.0

    def check(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    def report(self, fraction: float) -> None:
        self.check()
        self.on_report(self._overall(fraction), self.label)

    def part(self, start: float, end: float, label: str = "") -> "Progress":
        """The handle for a step that takes this span of the work."""
        return replace(
            self, start=self._overall(start), end=self._overall(end), label=label or self.label
        )

    def unseen(self) -> "Progress":
        """For work that runs beside the one that reports. It can still be cancelled."""
        return Progress(is_cancelled=self.is_cancelled)

    def map(self, function: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
        """Apply a function that releases the GIL to every item, on all cores, keeping order."""

        def run(item: Item) -> Output:
            self.check()
            return function(item)

        outputs = []
        with thread_pool() as pool:
            for output in pool.map(run, items):
                outputs.append(output)
                self.report(len(outputs) / len(items))
        return outputs

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Progress()


def chunks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` items that cover `count` items, for `Progress.map`."""
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]
