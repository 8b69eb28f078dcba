"""Keep what a panel derives from the whole study's numbers up to date, while it is in view."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from shearscope.measuring import measuring, unfinished
from shearscope.session import Session
from swecore.study.outcomes import Measured
from swecore.support.progress import Progress

T = TypeVar("T")

# Measuring a large study at every step of a drag would slow the drag.
_SETTLE_S = 0.08


class StudyNumbers(QObject, Generic[T]):
    """There are numbers only for a complete set of results: part of an exam has no verdict.

    value: what `derive` gave, on a worker, or None with the reason in `status`.
    is_current: false while a newer value is on its way. Show the old one greyed.
    """

    changed = Signal()

    def __init__(self, session: Session, panel: QWidget, derive: Callable[[Measured], T]) -> None:
        super().__init__(panel)
        self._session, self._panel, self._derive = session, panel, derive
        self._lane = session.jobs.lane(self)
        self.value: T | None = None
        self.status, self.is_current = "", True
        session.study_changed.connect(self._refresh)
        session.results_changed.connect(self._refresh)
        panel.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._refresh()
        return False

    def _refresh(self) -> None:
        self.status = unfinished(self._session)
        if self.status or not self._panel.isVisible():
            self._lane.cancel()
            self._receive(None)
            return
        measure, derive = measuring(self._session), self._derive

        def work(progress: Progress) -> T:
            time.sleep(_SETTLE_S)
            return derive(measure(progress))

        self.is_current = False
        self.changed.emit()
        self._lane.run(work, self._receive, self._failed)

    def _failed(self, error: Exception) -> None:
        self.status = f"The study could not be summarised. {error}"
        self._receive(None)

    def _receive(self, value: T | None) -> None:
        self.value, self.is_current = value, True
        self.changed.emit()
