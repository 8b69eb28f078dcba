"""Work in threads, with progress and cancellation, whose results arrive on the GUI thread.

A panel keeps one lane for each kind of work, and the latest request on a lane wins:

    self._lane = session.jobs.lane(self)
    self._lane.run(lambda progress: fit(maps, roi, progress), self._show_fit)

The work must capture data, never widgets, and import slow libraries inside itself.
"""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from swecore.support.errors import Cancelled, InputError
from swecore.support.progress import Progress

Value = TypeVar("Value")
Stream = Callable[[Progress], Iterable[Any]]

_MAX_THREADS = 16
_REPORT_INTERVAL_S = 0.03


@dataclass(frozen=True)
class _Request:
    generation: int
    work: Stream
    stop: threading.Event = field(default_factory=threading.Event)


class Lane(QObject):
    """Runs one request at a time. A new one cancels the last, whose results are then dropped.

    progressed: the fraction done, and what is being done.
    failed: the message of an `InputError`, when the request brought no handler of its own.
    """

    progressed = Signal(float, str)
    busy_changed = Signal(bool)
    failed = Signal(str)

    def __init__(self, jobs: "Jobs", parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._generation = 0
        self._latest: _Request | None = None
        self._running: _Request | None = None
        self._on_value: Callable[[Any], object] | None = None
        self._on_error: Callable[[Exception], object] | None = None

    @property
    def is_busy(self) -> bool:
        return self._latest is not None

    def run(
        self,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Call `work` in a thread, then `done` with its value or `failed` with its exception.

        Any exception but `InputError` is also raised on the GUI thread, to be logged and shown.
        """
        self.stream(lambda progress: [work(progress)], done, failed)

    def stream(
        self,
        work: Callable[[Progress], Iterable[Value]],
        each: Callable[[Value], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Like `run`, for a generator whose values are delivered as they come."""
        was_busy = self.is_busy
        self._supersede()
        self._latest = _Request(self._generation, work)
        self._on_value, self._on_error = each, failed
        self._start()
        if not was_busy:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Stop the work. Nothing more is delivered."""
        if self.is_busy:
            self._supersede()
            self.busy_changed.emit(False)

    def _supersede(self) -> None:
        self._generation += 1
        self._latest = self._on_value = self._on_error = None
        if self._running:
            self._running.stop.set()

    def _start(self) -> None:
        if self._latest and not self._running:
            self._running = self._latest
            self._jobs._submit(self, self._running)

    def _reported(self, generation: int, fraction: float, label: str) -> None:
        if generation == self._generation:
            self.progressed.emit(fraction, label)

    def _yielded(self, generation: int, value: object) -> None:
        if generation == self._generation and self._on_value:
            self._on_value(value)

    def _ended(self, generation: int, error: Exception | None) -> None:
        self._running = None
        if generation != self._generation:
            self._start()
            return
        on_error = self._on_error
        self.cancel()
        if error is None:
            return
        if on_error:
            on_error(error)
        elif isinstance(error, InputError):
            self.failed.emit(str(error))
        if not isinstance(error, InputError):
            raise error


class Jobs(QObject):
    """The threads behind every lane. They hold no Qt object but this one."""

    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix="shearscope")
        self._lanes: dict[threading.Event, Lane] = {}
        self._is_shut_down = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        return not self._lanes

    def lane(self, parent: QObject) -> Lane:
        """A new lane, whose work stops when `parent` is destroyed."""
        return Lane(self, parent)

    def shut_down(self) -> None:
        """Cancel everything and wait for the threads. Later requests are ignored."""
        self._is_shut_down = True
        for stop in self._lanes:
            stop.set()
        self._lanes.clear()
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, lane: Lane, request: _Request) -> None:
        if not self._is_shut_down:
            self._lanes[request.stop] = lane
            self._pool.submit(_execute, request, partial(self._posted.emit, request))

    def _deliver(self, request: _Request, message: tuple[Any, ...]) -> None:
        receive, *arguments = message
        lane = self._lanes.get(request.stop)
        if lane is None:
            return
        if receive is Lane._ended:
            del self._lanes[request.stop]
        if shiboken6.isValid(lane):
            receive(lane, request.generation, *arguments)
        else:
            request.stop.set()


def _execute(request: _Request, post: Callable[[tuple[Any, ...]], None]) -> None:
    last_report = 0.0, ""

    def report(fraction: float, label: str) -> None:
        nonlocal last_report
        now = time.monotonic()
        if now - last_report[0] > _REPORT_INTERVAL_S or label != last_report[1]:
            last_report = now, label
            post((Lane._reported, fraction, label))

    progress = Progress(report, request.stop.is_set)
    try:
        for value in request.work(progress):
            progress.check()
            post((Lane._yielded, value))
    except Cancelled:
        post((Lane._ended, None))
    except Exception as error:
        post((Lane._ended, error))
    else:
        post((Lane._ended, None))
