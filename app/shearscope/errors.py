"""An unexpected error goes to a log file and a dialog, and the application carries on."""

import logging
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path
from traceback import format_exception
from types import TracebackType

import platformdirs
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from shearscope.widgets import prompts
from swecore import __version__

_LOG_BYTES = 2**20


def log_path() -> Path:
    return platformdirs.user_log_path("shearscope", appauthor=False) / "shearscope.log"


class ErrorReporter(QObject):
    """Install `report` as `sys.excepthook`. One dialog is open at a time, however many errors."""

    _raised = Signal(str, str)

    def __init__(self, window: QWidget, protect_work: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._protect_work = window, protect_work
        self._is_telling = False
        # Queued, since the error may have come from the middle of painting.
        self._raised.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = "".join(format_exception(kind, error, trace))
        where = _log(details)
        if not self._is_telling:
            self._is_telling = True
            text = f"ShearScope met an unexpected error: {kind.__name__}: {str(error)[:300]}"
            self._raised.emit(
                f"{text}\n\nYour study is still open and can be saved. {where}", details
            )

    def _tell(self, text: str, details: str) -> None:
        self._protect_work()
        prompts.tell(self._window, "Unexpected error", text, details).finished.connect(self._told)

    def _told(self) -> None:
        self._is_telling = False


def _log(details: str) -> str:
    """Append to the log, and say where the details are."""
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
    except OSError as error:
        return f"The log, {path}, could not be written: {error.strerror}."
    handler.setFormatter(logging.Formatter(f"%(asctime)s ShearScope {__version__}\n%(message)s"))
    handler.handle(logging.makeLogRecord({"msg": details}))
    handler.close()
    return f"The details are in {path}."
