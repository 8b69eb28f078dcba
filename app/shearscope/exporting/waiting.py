"""Hold an export back until the maps that it needs are finished."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressDialog, QWidget

from shearscope.session import Session
from shearscope.widgets import prompts
from shearscope.widgets.controls import ProgressBar


class StillComputing(Exception):
    """A map that the export needs is on its way."""


class Waiting(QProgressDialog):
    """Calls `attempt` whenever a result changes, until it no longer raises `StillComputing`."""

    def __init__(self, session: Session, attempt: Callable[[], None], window: QWidget) -> None:
        count = session.scheduler.pending_count
        super().__init__("Waiting for the maps to be finished…", "Cancel", 0, count, window)
        self.setWindowTitle("Export")
        self._session, self._attempt = session, attempt
        self._bar = ProgressBar(maximum=count, value=0)
        self.setBar(self._bar)
        self.canceled.connect(self.reject)
        session.results_changed.connect(self._retry)
        prompts.show(self)

    def _retry(self) -> None:
        if not self.isVisible():
            return
        try:
            self._attempt()
        except StillComputing:
            # Unlike the dialog's own `setValue`, this runs no event loop inside a signal.
            self._bar.setValue(self.maximum() - self._session.scheduler.pending_count)
        else:
            self.accept()
