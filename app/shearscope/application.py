"""Start Qt, show the window, and run until it closes."""

import gc
import signal
import sys
from pathlib import Path
from traceback import format_exception

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from shearscope import theme
from shearscope.errors import ErrorReporter
from shearscope.first_run import FirstRun
from shearscope.panels.algorithm import AlgorithmPanel
from shearscope.session import Session
from shearscope.window import DEFAULT_SIZE, MainWindow
from swecore.support.compiling.background import Compilation
from swecore.support.errors import InputError
from swecore.support.files import replacing

# Imports in a worker hold the GIL, so they wait until the window has been drawn.
_FIRST_PAINT_MS = 50
_POLL_MS = 100
# Many Qt calls give up the GIL, and by default each may then wait 5 ms for a worker to return it.
_SWITCH_INTERVAL_S = 0.0005


def run(paths: list[str], screenshot: Path | None) -> bool:
    """Says whether all went well."""
    application = QApplication(["shearscope"])
    application.setDesktopFileName("shearscope")
    # Collected on a worker, a discarded widget would be destroyed there and crash the process.
    collector = GarbageCollector()
    theme.apply(application)
    session = Session()
    window = MainWindow(session)
    if screenshot:
        photographer = _Photographer(window, screenshot)
        sys.excepthook = lambda *error: photographer.fail(["".join(format_exception(*error))])
    else:
        sys.excepthook = ErrorReporter(window, window.recovery.write_now).report
        QTimer.singleShot(0, window.offer_recovery)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    QTimer.singleShot(_FIRST_PAINT_MS, lambda: start_work(window, paths))
    status = application.exec()
    collector.timer.stop()
    session.close()
    return status == 0 and not (screenshot and photographer.has_failed)


def start_work(window: MainWindow, paths: list[str]) -> None:
    session = window.session
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    if compilation := Compilation.if_needed():
        FirstRun(window, compilation)
    # Libraries make a million objects that never die. Walking them would stall a drag.
    session.jobs.lane(window).run(lambda _: session.pipeline, lambda _: gc.freeze())
    window.workspace.panel(AlgorithmPanel).prepare()
    window.open(paths)


class _Photographer:
    """Saves the window once nothing is left to compute. Nobody is there to answer a dialog."""

    def __init__(self, window: MainWindow, path: Path) -> None:
        self._window, self._path = window, path
        self._was_idle = self.has_failed = False
        window.opener.can_ask = False
        window.on_refusal = self.fail
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(DEFAULT_SIZE)
        self._timer = QTimer(window, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def _poll(self) -> None:
        """Two idle polls in a row leave time for the layout to settle."""
        was_idle, self._was_idle = self._was_idle, self._window.session.jobs.is_idle
        if not (was_idle and self._was_idle):
            return
        self._timer.stop()
        try:
            if not self.has_failed:
                self._save()
        except InputError as error:
            self.fail([str(error)])
        finally:
            self._window.recovery.close()
            QApplication.exit()

    def _save(self) -> None:
        if first_run := self._window.findChild(FirstRun):
            first_run.notice.hide()
        with replacing(self._path) as temporary:
            if not self._window.grab().save(str(temporary)):
                raise InputError(
                    f"{self._path} could not be written. Give a .png in a writable folder."
                )

    def fail(self, problems: list[str]) -> None:
        print(*problems, sep="\n", file=sys.stderr)
        self.has_failed = True
